import { extname } from 'node:path';
import { ripgrep } from './ripgrep.ts';

/** Extensions of files that can refer to each other. */
const FAMILIES = [
  ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'],
  ['.c', '.cc', '.cpp', '.cxx', '.h', '.hh', '.hpp'],
  ['.py', '.pyi'],
];

/** The other files below `root`, in the language of `path`, that hold one of `names` as a word on disk. */
export async function filesMentioning(
  root: string,
  path: string,
  names: string[],
  signal: AbortSignal,
): Promise<string[]> {
  const extension = extname(path);
  if (names.length === 0 || !/^\.\w+$/.test(extension)) return [];
  const family = FAMILIES.find((each) => each.includes(extension)) ?? [extension];
  const found: string[] = [];
  await ripgrep(
    [
      ...['--files-with-matches', '--null', '--word-regexp', '--fixed-strings', '--max-filesize=1M'],
      ...family.map((each) => `--type-add=kin:*${each}`),
      ...['--type=kin', '--no-require-git', '--glob=!node_modules'],
      ...names.map((name) => `--regexp=${name}`),
      ...['--', root],
    ],
    { separator: '\0', signal },
    (records) => {
      found.push(...records.toString().split('\0'));
      return true;
    },
  );
  return found.filter((each) => each && each !== path).sort();
}
