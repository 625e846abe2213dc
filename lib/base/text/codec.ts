// The one place where bytes become text, and text becomes bytes again.
import { isUtf8 } from 'node:buffer';

export interface Encoding {
  /** As chardet and iconv-lite spell it: UTF-8, UTF-16LE, windows-1252, Shift_JIS. */
  name: string;
  bom: boolean;
}

export interface Decoded {
  /** Without the BOM. Bytes that mean nothing in the encoding have become U+FFFD. */
  text: string;
  encoding: Encoding;
  /** Whether it holds zero characters, which no text does. */
  binary: boolean;
}

export const UTF8: Encoding = { name: 'UTF-8', bom: false };

const BOM = '\ufeff';
const SAMPLE_BYTES = 32 * 1024;

export function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text;
}

/** `declared` is a charset that came with the bytes. It counts when they are not UTF-8. */
export async function decode(bytes: Buffer, declared?: string): Promise<Decoded> {
  const { name, raw } = isUtf8(bytes)
    ? { name: UTF8.name, raw: bytes.toString() }
    : await decodeOther(bytes, declared);
  return { text: withoutBom(raw), encoding: { name, bom: raw.startsWith(BOM) }, binary: raw.includes('\0') };
}

async function decodeOther(bytes: Buffer, declared?: string): Promise<{ name: string; raw: string }> {
  const { iconv, analyse } = await import('./other-encodings.ts');
  // Detection is slow, and ASCII tells it nothing.
  const start = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 1024);
  const guesses = analyse(bytes.subarray(start, start + SAMPLE_BYTES)).map((guess) => guess.name);
  const name = [declared ?? '', ...guesses].find((guess) => iconv.encodingExists(guess)) ?? UTF8.name;
  return { name, raw: iconv.decode(bytes, name, { stripBOM: false }) };
}

/** Undefined when the encoding cannot hold the text. */
export async function encode(text: string, { name, bom }: Encoding): Promise<Buffer | undefined> {
  if (!text.isWellFormed()) return undefined;
  const raw = bom ? BOM + text : text;
  if (name === UTF8.name) return Buffer.from(raw);
  const { iconv } = await import('./other-encodings.ts');
  const bytes = iconv.encode(raw, name);
  return iconv.decode(bytes, name, { stripBOM: false }) === raw ? bytes : undefined;
}

/** Whether encoding the text gives the same bytes back, so that an edit would change nothing else. */
export async function isExact(bytes: Buffer, { text, encoding }: Decoded): Promise<boolean> {
  if (encoding.name === UTF8.name) return isUtf8(bytes);
  return (await encode(text, encoding))?.equals(bytes) ?? false;
}

/** For a file too large to hold: the text of its `chunks`, without the BOM. */
export async function* decodeChunks(
  chunks: AsyncIterable<Buffer>,
  { name }: Encoding,
): AsyncGenerator<string> {
  const { iconv } = await import('./other-encodings.ts');
  const decoder = iconv.getDecoder(name);
  for await (const chunk of chunks) yield decoder.write(chunk);
  yield decoder.end() ?? '';
}
