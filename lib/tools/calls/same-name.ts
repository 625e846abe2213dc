// A path that is not there, where a person would call exactly one that is by the same name.
import { basename, dirname, join } from 'node:path';
import { entriesIn } from '../../base/files.ts';
import { absolutePath, displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { exists } from '../../base/real-path.ts';
import { unquote } from '../../base/text/clip.ts';
import type { MeantCall } from './read-call.ts';

/** What no eye tells apart: Unicode form, kinds of space, and curly quotes. */
const looks = (name: string): string =>
  name.normalize('NFC').replace(/\s/gu, ' ').replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

/** Also letter case, and how a path is marked in prose or in a shell. */
const reads = (name: string): string => looks(name).trim().replaceAll('\\ ', ' ').toLowerCase();

/** `path` with each missing name replaced by its only likeness, where it has one. */
function respelled(path: string, spell: (name: string) => string): string {
  if (exists(path)) return path;
  const folder = respelled(dirname(path), spell);
  const same = entriesIn(folder).filter(({ name }) => spell(name) === spell(basename(path)));
  return join(folder, (same.length === 1 && same[0]?.name) || basename(path));
}

const PATH_KEYS = ['path', 'base_path', 'cwd'];
/** To create `Readme.md` beside `README.md`, or to delete it, is not to mean the other. */
const EXACT_TOOLS = ['write_file', 'delete_file'];

/** `isComing` knows the files that are only in the editor, or in a draft. */
export async function withSameNames(
  call: MeantCall,
  dirs: ProjectDirs,
  isComing: (path: string) => Promise<boolean> | boolean = () => false,
): Promise<MeantCall> {
  if (call.tool.jsonSchema) return call;
  const [input, notes] = [{ ...(call.input as Record<string, unknown>) }, [...call.notes]];
  const isExact = EXACT_TOOLS.includes(call.tool.name);
  for (const key of PATH_KEYS) {
    const typed = input[key];
    if (typeof typed !== 'string' || (typed.endsWith('/') && isExact)) continue;
    const path = absolutePath(dirs, typed);
    if (exists(path)) continue;
    const unmarked = absolutePath(dirs, unquote(typed.trim()).replace(/^@|^file:\/\//, ''));
    const meant = isExact
      ? respelled(path, looks)
      : [path, unmarked].map((each) => respelled(each, reads)).find(exists);
    if (!meant || meant === path || (await isComing(path))) continue;
    input[key] = displayPath(dirs, meant);
    notes.push(`There is no ${displayPath(dirs, path)}, so ${input[key]} was taken.`);
  }
  return { ...call, input, notes };
}
