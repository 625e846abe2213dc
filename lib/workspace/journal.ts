// Files are written in place, which keeps their mode, owner, attributes and links. That is not atomic, so each
// write is first noted here with the old and the new bytes, and a torn file can be put back.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { hostname, uptime } from 'node:os';
import { dirname, join } from 'node:path';
import { hasCode, messageOf } from '../base/errors.ts';
import { namesIn } from '../base/files.ts';
import { dataPath } from '../base/folders.ts';
import { digest } from './digest.ts';
import { fileError, statOf } from './paths.ts';

const FORMAT = 1;
/** A process on another host cannot be looked for, but no write takes this long. */
const REMOTE_WRITE_MS = 10 * 60 * 1000;

/** The first line of an entry. The old bytes and the new bytes follow it. */
interface Header {
  format: number;
  pid: number;
  host: string;
  path: string;
  /** Absent for a new file. */
  oldSize?: number;
  newSize: number;
  /** Of the old bytes. */
  oldDigest?: string;
}

/** Makes `path` hold `after`, or leaves it as it was. Without `before` the file is new, and must not exist. */
export function writeInPlace(path: string, before: Buffer | undefined, after: Buffer, mode?: number): void {
  const entry = note(path, before, after);
  let file: number;
  try {
    file = fs.openSync(path, before ? 'r+' : 'wx', mode);
  } catch (error) {
    fs.rmSync(entry);
    throw fileError('write', path, error);
  }
  try {
    overwrite(file, after);
    fs.rmSync(entry);
  } catch (error) {
    // If this fails too the entry stays, and the next start tries again.
    putBack(path, before);
    fs.rmSync(entry);
    throw fileError('write', path, error);
  } finally {
    fs.closeSync(file);
  }
}

function note(path: string, before: Buffer | undefined, after: Buffer): string {
  const entry = dataPath('writing', randomUUID());
  const header: Header = {
    format: FORMAT,
    pid: process.pid,
    host: hostname(),
    path,
    oldSize: before?.length,
    newSize: after.length,
    oldDigest: before && digest(before),
  };
  fs.mkdirSync(dirname(entry), { recursive: true, mode: 0o700 });
  try {
    for (const part of [`${JSON.stringify(header)}\n`, before ?? '', after]) {
      fs.appendFileSync(entry, part, { mode: 0o600 });
    }
  } catch (error) {
    fs.rmSync(entry, { force: true });
    throw fileError(`keep a copy of ${path} in`, dirname(entry), error);
  }
  return entry;
}

/** Never truncates first: the blocks that the file has are all that putting it back on a full disk needs. */
function overwrite(file: number, bytes: Buffer): void {
  for (let done = 0; done < bytes.length; )
    done += fs.writeSync(file, bytes, done, bytes.length - done, done);
  fs.ftruncateSync(file, bytes.length);
}

function putBack(path: string, before: Buffer | undefined): void {
  if (!before) {
    fs.rmSync(path);
    return;
  }
  const file = fs.openSync(path, 'r+');
  try {
    overwrite(file, before);
  } finally {
    fs.closeSync(file);
  }
}

/** Puts back the files that a Kiwi which has ended left torn, and returns what to tell the user. */
export function recoverWrites(): string[] {
  const folder = dataPath('writing');
  return namesIn(folder).flatMap((name) => {
    try {
      return recover(join(folder, name)) ?? [];
    } catch (error) {
      // Its writer, or another Kiwi that is starting, has just removed it.
      if (hasCode(error, 'ENOENT')) return [];
      return `Could not check the interrupted write in ${join(folder, name)}: ${messageOf(error)}`;
    }
  });
}

function recover(entry: string): string | undefined {
  const age = Date.now() - fs.statSync(entry).mtimeMs;
  const content = fs.readFileSync(entry);
  const start = content.indexOf('\n') + 1;
  if (start === 0) {
    if (age > REMOTE_WRITE_MS) fs.rmSync(entry);
    return undefined;
  }
  const header: Header = JSON.parse(content.toString('utf8', 0, start));
  if (header.format > FORMAT)
    throw new Error(`it has format ${header.format}, from a newer Kiwi. Update Kiwi.`);
  if (isBeingWritten(header, age)) return undefined;

  const middle = start + (header.oldSize ?? 0);
  const before = header.oldSize === undefined ? undefined : content.subarray(start, middle);
  // An entry that is not whole was cut short before the file was touched.
  const whole = content.length === middle + header.newSize;
  if (whole && before && header.oldDigest && digest(before) !== header.oldDigest) {
    fs.rmSync(entry);
    return `Kiwi was stopped while writing ${header.path}, and its copy of the old text is damaged. Check that file.`;
  }
  const news = whole ? mend(header.path, before, content.subarray(middle), entry) : undefined;
  fs.rmSync(entry);
  return news;
}

function isBeingWritten({ pid, host }: Header, age: number): boolean {
  if (host !== hostname()) return age < REMOTE_WRITE_MS;
  // Writes are synchronous, so none of this process's own is under way; nor is one from before the boot.
  if (pid === process.pid || age > uptime() * 1000) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, 'ESRCH');
  }
}

function mend(path: string, before: Buffer | undefined, after: Buffer, entry: string): string | undefined {
  if (!statOf(path)?.isFile()) return undefined;
  const now = fs.readFileSync(path);
  if (now.equals(after) || before?.equals(now)) return undefined;
  if (isTorn(now, before ?? Buffer.alloc(0), after)) {
    putBack(path, before);
    return `Kiwi was stopped while writing ${path}. ${before ? 'It is restored to what it held before.' : 'The unfinished new file is removed.'}`;
  }
  if (!before) return undefined;
  const copy = entry.replace(/writing(?=\/[^/]+$)/, 'recovered');
  fs.mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
  fs.writeFileSync(copy, before, { mode: 0o600 });
  return `Kiwi was stopped while writing ${path}. It has been changed since, so it is left alone; what it held before is in ${copy}.`;
}

/** Whether `now` is the start of `after` followed by the rest of `before`, and so holds nobody else's work. */
function isTorn(now: Buffer, before: Buffer, after: Buffer): boolean {
  let written = 0;
  while (written < now.length && now[written] === after[written]) written++;
  return now.subarray(written).equals(before.subarray(written));
}
