import { createHash } from 'node:crypto';

/** One edit asks about its old and its new text several times, and comparing is far quicker than hashing. */
let recent: { text: string; name: string }[] = [];

const hash = (content: string | Buffer): string =>
  createHash('sha256').update(content).digest('hex').slice(0, 32);

/** A short name for some content. `bytes` spares encoding a text whose UTF-8 the caller has at hand. */
export function digest(content: string | Buffer, bytes = content): string {
  if (typeof content !== 'string') return hash(content);
  const entry = recent.find(({ text }) => text === content) ?? { text: content, name: hash(bytes) };
  recent = [entry, ...recent.filter((other) => other !== entry).slice(0, 1)];
  return entry.name;
}
