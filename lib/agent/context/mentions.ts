// Finds what a prompt mentions.

import { existsSync } from 'node:fs';
import { absolutePath, displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { typedName } from '../../mcp/names.ts';

export type Mentioned =
  { name: string } | { server: string; uri: string } | { path: string; startLine?: number; endLine?: number };

// A word, with spaces in quotes or after backslashes, as a terminal writes a file that is dropped on it.
const WORD = /(?<=^|[\s(])(@?)(?:"([^"\n]+)"|'([^'\n]+)'|((?:\\ |\S)+))(:\d+(?:-\d+)?)?/g;
const IMAGE = /\.(png|jpe?g|gif|webp)$/i;
const CODE = /```[\s\S]*?```/g;

/** As a prompt would mention these lines. */
export const mentionOf = (dirs: ProjectDirs, path: string, first: number, last = first): string =>
  `@${displayPath(dirs, path).replace(/^.*\s.*$/, '"$&"')}:${first}${last > first ? `-${last}` : ''}`;

/** `names` win over files of the same name, which `@./name` reaches. What names no file is only text. */
export function findMentions(
  prompt: string,
  dirs: ProjectDirs,
  names: string[],
  unsaved: string[] = [],
  servers: string[] = [],
): Mentioned[] {
  const exists = (typed: string): boolean => {
    const path = absolutePath(dirs, typed);
    return typed !== '' && (existsSync(path) || unsaved.includes(path));
  };
  const resolve = (word: string, marked: boolean): Mentioned | undefined => {
    if (!marked) return IMAGE.test(word) && exists(word) ? { path: word } : undefined;
    if (names.includes(word)) return { name: word };
    if (exists(word)) return { path: word };
    const server = servers.find((name) => word.startsWith(`${typedName(name)}:`));
    // A resource's address has a scheme. The sentence's own punctuation is no part of it.
    const uri = server && /:([a-z][\w+.-]*:.+?)[.,;:!?)\]`'"]{0,4}$/i.exec(word)?.[1];
    if (server && uri) return { server, uri };
    const [, path = '', start, end = start] = /^(.+):(\d+)(?:-(\d+))?$/.exec(word) ?? [];
    return exists(path) ? { path, startLine: Number(start), endLine: Number(end) } : undefined;
  };

  const found = new Map<string, Mentioned>();
  const scan = (text: string): void => {
    for (const [, at, doubled, single, bare = '', range = ''] of text.matchAll(WORD)) {
      const quoted = doubled ?? single;
      const word = (quoted ?? bare.replaceAll('\\ ', ' ')) + range;
      if (word.length > 4096) continue;
      const mention =
        resolve(word, at === '@') ?? resolve(word.replace(/(?:'s)?[.,;:!?)\]`'"]{0,4}$/, ''), at === '@');
      if (mention) found.set(JSON.stringify(mention), mention);
      else if (quoted && !at) scan(quoted);
    }
  };
  scan(prompt.replace(CODE, ' '));
  return [...found.values()];
}
