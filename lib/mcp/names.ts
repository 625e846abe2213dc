import { createHash } from 'node:crypto';

const MAX_LENGTH = 64;
const legal = (text: string): string => text.replace(/[^\w-]/g, '_');
const shortPrefix = (server: string): string => `${legal(server).slice(0, 20)}__`;

/**
 * A name that providers accept. It depends on nothing but the two names, so it is the same in a resumed
 * conversation, whichever servers have connected.
 */
export function wireNameOf(server: string, tool: string): string {
  const plain = `${server}__${tool}`;
  const splitsOneWay = plain.indexOf('__') === server.length;
  if (splitsOneWay && plain === legal(plain) && plain.length <= MAX_LENGTH) return plain;
  const hash = createHash('sha256').update(`${server}/${tool}`).digest('hex').slice(0, 8);
  return `${(shortPrefix(server) + legal(tool)).slice(0, MAX_LENGTH - hash.length - 1)}_${hash}`;
}

/** A tool's own name, then its aliases. */
export function spellingsOf(server: string, tool: string): [string, ...string[]] {
  return [`@${server}/${tool}`, `${server}::${tool}`, wireNameOf(server, tool)];
}

/** Whether `name`, in any of its spellings, could be a tool of `server`. */
export function mayBelongTo(server: string, name: string): boolean {
  return [`@${server}/`, `${server}::`, `${server}__`, shortPrefix(server)].some((start) =>
    name.startsWith(start),
  );
}

/** A name as it is typed in a command or a mention, where a space would end it. */
export const typedName = (name: string): string => name.replace(/[^\w.-]+/g, '-');
