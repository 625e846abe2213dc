// Between a buffer's lines and options, and the text that its file would hold.
import { isUtf8 } from 'node:buffer';
import { KiwiError } from '../base/errors.ts';
import { decode, type Encoding, isExact } from '../base/text/codec.ts';
import { diffLines } from '../workspace/lines/diff.ts';
import { checkStorable, encodeFor } from '../workspace/text-file.ts';

/** As lua/kiwi/editor/snapshot.lua sends it. */
export interface Snapshot {
  buf: number;
  uri: string;
  version: string;
  modified: boolean;
  exists: boolean;
  borrowed: boolean;
  fileformat: FileFormat;
  fileencoding: string;
  eol: boolean;
  too_large: boolean;
  /** Pieces in base64. */
  body?: string[];
}

type FileFormat = keyof typeof ENDINGS;

const ENDINGS = { unix: '\n', dos: '\r\n', mac: '\r' };

export interface BufferText {
  /** Each line as the buffer has it, followed by "\n". */
  body: string;
  text: string;
  /** The file's real encoding, where Neovim fell back to Latin-1, which shows each byte as one character. */
  recoded?: Encoding;
}

export interface BufferEdit {
  hunks: { first: number; count: number; lines: string[] }[];
  fileformat: FileFormat;
  eol: boolean;
}

/** A KiwiError names why the buffer is not text that can be edited. */
export async function textOf(path: string, snapshot: Snapshot): Promise<BufferText> {
  if (snapshot.too_large) throw new KiwiError(`${path} is over 20 MB, the limit for a file to edit.`);
  const bytes = Buffer.concat((snapshot.body ?? []).map((piece) => Buffer.from(piece, 'base64')));
  if (bytes.includes(0))
    throw new KiwiError(`${path} is a binary file: it holds zero bytes, so it is not text.`);
  if (!isUtf8(bytes)) {
    throw new KiwiError(
      `The buffer of ${path} has bytes that are not valid in its encoding, and an edit would damage them. Convert the file to UTF-8 first.`,
    );
  }
  const body = bytes.toString();
  const shown = withEndings(body, snapshot);
  if (snapshot.fileencoding !== 'latin1' || /[^\0-\xff]/.test(shown)) return { body, text: shown };

  const stored = Buffer.from(shown, 'latin1');
  const decoded = isUtf8(stored) ? undefined : await decode(stored);
  if (!decoded || !(await isExact(stored, decoded))) return { body, text: shown };
  return { body, text: decoded.text, recoded: decoded.encoding };
}

/** The text of the buffer's file, were the buffer to hold `body`. */
export async function storedText(body: string, snapshot: Snapshot, { recoded }: BufferText): Promise<string> {
  const shown = withEndings(body, snapshot);
  if (!recoded) return shown;
  if (/[^\0-\xff]/.test(shown))
    throw new KiwiError(`The encoding ${recoded.name} cannot represent the new text.`);
  return (await decode(Buffer.from(shown, 'latin1'), recoded.name)).text;
}

function withEndings(body: string, { fileformat, eol }: Snapshot): string {
  const ended = eol ? body : body.slice(0, -1);
  return fileformat === 'unix' ? ended : ended.replaceAll('\n', ENDINGS[fileformat]);
}

/** What makes the buffer's file hold `after`. A KiwiError names what its encoding cannot hold. */
export async function editFor(
  path: string,
  snapshot: Snapshot,
  current: BufferText,
  after: string,
): Promise<{ edit: BufferEdit; result: BufferText }> {
  if (!current.recoded) await checkStorable(path, after);
  const shown = current.recoded ? (await encodeFor(path, after, current.recoded)).toString('latin1') : after;
  const fileformat = formatFor(shown, snapshot.fileformat, current.body);
  const lines = fileformat === 'unix' ? shown : shown.replaceAll(ENDINGS[fileformat], '\n');
  const ended = lines === '' || lines.endsWith('\n');
  const body = ended ? lines : `${lines}\n`;
  const hunks = diffLines(current.body, body).map(({ oldLine, removed, added }) => ({
    first: oldLine,
    count: removed.length,
    lines: added.map((line) => line.slice(0, -1)),
  }));
  return {
    edit: { hunks, fileformat, eol: lines === '' ? snapshot.eol : ended },
    result: { ...current, body, text: after },
  };
}

/** Mixed endings only fit "unix", which keeps a carriage return as part of the line. */
function formatFor(text: string, present: FileFormat, body: string): FileFormat {
  if (!text.includes('\n')) return present;
  const allCrlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
  return allCrlf && (present === 'dos' || !body.includes('\r\n')) ? 'dos' : 'unix';
}
