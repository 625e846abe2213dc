import { createHash } from 'node:crypto';

/** A short name for some content. */
export function digest(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}
