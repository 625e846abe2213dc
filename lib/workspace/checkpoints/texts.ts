import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { KiwiError } from '../../base/errors.ts';
import { bytesOf } from '../../base/files.ts';
import { withoutBom } from '../../base/text/codec.ts';
import { digest } from '../digest.ts';
import { fileError } from '../paths.ts';

/** A stored content that is not there, or is not what was stored. The message completes "PATH: ...". */
export class LostText extends KiwiError {}

/** A folder that holds each content once, under its digest. */
export class Texts {
  constructor(private readonly folder: string) {}

  keep(content: string | Buffer): string {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    const name = digest(content, bytes);
    if (!this.stored(name)?.equals(bytes)) writeWhole(join(this.folder, name), bytes);
    return name;
  }

  /** Throws a LostText, rather than give anything but what was kept. */
  bytes(name: string): Buffer {
    const bytes = this.stored(name);
    if (!bytes) throw new LostText("Kiwi's copy of it is gone");
    if (digest(bytes) !== name) throw new LostText("Kiwi's copy of it is damaged");
    return bytes;
  }

  text(name: string): string {
    return withoutBom(this.bytes(name).toString());
  }

  /** Shares the bytes on disk where it can. One that is gone here is gone there. */
  copyTo(other: Texts, name: string): void {
    try {
      fs.mkdirSync(other.folder, { recursive: true, mode: 0o700 });
      fs.linkSync(join(this.folder, name), join(other.folder, name));
    } catch {
      const bytes = this.stored(name);
      if (bytes) writeWhole(join(other.folder, name), bytes);
    }
  }

  private stored(name: string): Buffer | undefined {
    return bytesOf(join(this.folder, name));
  }
}

export function writeWhole(path: string, content: string | Buffer): void {
  const partial = `${path}.partial`;
  try {
    fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    fs.writeFileSync(partial, content, { mode: 0o600 });
    fs.renameSync(partial, path);
  } catch (error) {
    if (fs.existsSync(partial)) fs.rmSync(partial);
    throw fileError('write a checkpoint in', dirname(path), error);
  }
}
