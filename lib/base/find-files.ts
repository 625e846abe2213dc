import { join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { entriesIn } from './files.ts';
import { exists, isFolder, realPath } from './real-path.ts';

/** A link to / in a folder of rules must not hold up the start. */
const MAX_FOLDERS = 2000;

function filesBelow(root: string, depth: number, visited: Set<string>, below = ''): string[] {
  const folder = join(root, below);
  if (visited.size >= MAX_FOLDERS || visited.size === visited.add(realPath(folder)).size) return [];
  const entries = entriesIn(folder).sort((a, b) => (a.name < b.name ? -1 : 1));
  return entries.flatMap((entry) => {
    const name = join(below, entry.name);
    if (!entry.isDirectory() && !(entry.isSymbolicLink() && isFolder(join(root, name)))) return name;
    return depth > 1 && !/^(\.git|node_modules)$/.test(entry.name)
      ? filesBelow(root, depth - 1, visited, name)
      : [];
  });
}

/** The files that `glob` names from `folder`, in order. Ignored files count, and links are followed. */
export function findFiles(folder: string, glob: string): string[] {
  const names = glob.split('/');
  const firstWild = names.findIndex((name) => /[*?[{]/.test(name));
  const start = resolve(
    folder,
    firstWild < 0
      ? glob
      : names
          .slice(0, firstWild)
          .map((name) => `${name}/`)
          .join(''),
  );
  if (!exists(start)) return [];
  if (firstWild < 0) return [start];
  const rest = names.slice(firstWild);
  // The usual glob needs no compiling, which would cost each start a millisecond or two.
  const ending = /^\*\*\/\*([\w.]+)$/.exec(rest.join('/'))?.[1];
  const matches = ending ? (name: string) => name.endsWith(ending) : picomatch(rest.join('/'), { dot: true });
  return filesBelow(start, rest.includes('**') ? Number.POSITIVE_INFINITY : rest.length, new Set())
    .filter((name) => matches(name))
    .map((name) => join(start, name));
}
