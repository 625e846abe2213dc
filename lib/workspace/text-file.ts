// What makes a file on disk one that Kiwi may edit.
import { readFileSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { KiwiError } from '../base/errors.ts';
import { mayWrite } from '../base/files.ts';
import { realPath } from '../base/real-path.ts';
import { decode, type Encoding, encode, isExact, UTF8 } from '../base/text/codec.ts';
import { fileError, statOf } from './paths.ts';

export const MAX_EDIT_BYTES = 20 * 1024 * 1024;

export interface TextFile {
  bytes: Buffer;
  text: string;
  encoding: Encoding;
}

/** An edit reads its file to stage, to check and to apply. It is decoded once. */
let lastRead: TextFile | undefined;

/** Undefined if there is no such file. A KiwiError names why it is not text that can be edited. */
export async function readTextFile(path: string): Promise<TextFile | undefined> {
  const stats = statOf(path);
  if (!stats) return undefined;
  checkRegular(path, stats);
  checkSize(path, stats.size);
  const bytes = readBytes(path);
  if (lastRead?.bytes.equals(bytes)) return lastRead;
  const decoded = await decode(bytes);
  if (decoded.binary)
    throw new KiwiError(`${path} is a binary file: it holds zero bytes, so it is not text.`);
  if (!(await isExact(bytes, decoded))) {
    throw new KiwiError(
      `${path} has bytes that are not valid in its encoding (${decoded.encoding.name}), and an edit would damage them. Convert the file to UTF-8 first.`,
    );
  }
  lastRead = { bytes, text: decoded.text, encoding: decoded.encoding };
  return lastRead;
}

export function readBytes(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw fileError('read', path, error);
  }
}

/** Opening a FIFO or a device could wait, or read, for ever. */
export function checkRegular(path: string, stats: Stats): void {
  if (stats.isDirectory()) throw new KiwiError(`${path} is a folder, not a file.`);
  if (!stats.isFile()) throw new KiwiError(`${path} is a FIFO, socket or device, not a regular file.`);
}

function checkSize(path: string, size: number): void {
  if (size > MAX_EDIT_BYTES) throw new KiwiError(`${path} is over 20 MB, the limit for a file to edit.`);
}

/** Throws what `encodeFor` would for UTF-8, and spares the encoding of a text that is fine. */
export async function checkStorable(path: string, text: string): Promise<void> {
  const isFine = text.length * 3 <= MAX_EDIT_BYTES && !text.includes('\0') && text.isWellFormed();
  if (!isFine) await encodeFor(path, text, UTF8);
}

/** The bytes that `path` would hold. A KiwiError names what cannot be stored. */
export async function encodeFor(path: string, text: string, encoding: Encoding): Promise<Buffer> {
  if (text.includes('\0')) {
    throw new KiwiError(
      `The new text for ${path} holds a zero character, which would make it a binary file.`,
    );
  }
  const bytes = await encode(text, encoding);
  if (!bytes) {
    throw new KiwiError(
      `The encoding of ${path} (${encoding.name}) cannot represent ${await firstUnencodable(text, encoding)}. Use an escape or other characters, or convert the file to UTF-8 first.`,
    );
  }
  checkSize(path, bytes.length);
  return bytes;
}

async function firstUnencodable(text: string, encoding: Encoding): Promise<string> {
  for (const character of new Set(text.match(/\P{ASCII}/gu))) {
    if (await encode(character, encoding)) continue;
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    return `"${character.toWellFormed()}" (U+${code})`;
  }
  return 'the new text';
}

/** Throws unless the file can be written or, if there is none, made along with its folders. */
export function checkWritable(path: string): void {
  const stats = statOf(path);
  // Root may write any file, but one without write bits was still meant to stay as it is.
  if (stats && !(stats.mode & 0o222 && mayWrite(path))) {
    throw new KiwiError(`${path} is read-only. Ask the user before making it writable.`);
  }
  if (!stats) checkFolderWritable(realPath(path));
}

/** Throws unless `path` can be added to its folder, or taken out of it. */
export function checkFolderWritable(path: string): void {
  const folder = dirname(path);
  const stats = statOf(folder);
  if (!stats) checkFolderWritable(folder);
  else if (!stats.isDirectory()) throw new KiwiError(`${folder} is a file, so nothing can be put below it.`);
  else if (!mayWrite(folder)) throw new KiwiError(`The folder ${folder} is read-only.`);
}
