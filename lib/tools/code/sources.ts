import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath, displayPath } from '../../base/project-dirs.ts';
import { realPath } from '../../base/real-path.ts';
import { decode } from '../../base/text/codec.ts';
import { statOf } from '../../workspace/paths.ts';
import { MAX_EDIT_BYTES } from '../../workspace/text-file.ts';
import { notFound } from '../files/missing.ts';
import type { ToolContext } from '../tool.ts';
import type { CodeInput } from './index.ts';
import { findLanguage, globFor, languageNames, languageOf } from './languages.ts';

export interface Source {
  path: string;
  language: string;
  /** When ast-grep cannot take it from the file as that is. */
  text?: string;
}

/** The files that a call covers, with the text of staged changes and unsaved buffers. */
export async function findSources(input: CodeInput, context: ToolContext): Promise<Source[]> {
  const { dirs, workspace, draft, signal } = context;
  const root = absolutePath(dirs, input.path ?? '.');
  const wanted = input.language ? findLanguage(input.language) : undefined;
  const pattern = globFor(wanted);
  const scope = await workspace.scope(root, pattern);

  const texts = new Map<string, string | undefined>();
  for (const { path, text } of await scope.unsaved(workspace.source)) texts.set(realPath(path), text);
  const paths = new Set((await workspace.files(root, { pattern, signal })).paths);
  for (const change of draft.changes()) {
    const path = change.kind === 'rename' ? change.to : change.path;
    texts.set(realPath(change.path), undefined);
    if (change.kind !== 'delete') texts.set(realPath(path), change.after);
    if (scope.covers(path)) paths.add(path);
  }
  if (paths.size === 0 && !statOf(root)) throw await notFound(context, root);

  const sources: Source[] = [];
  for (const path of paths) {
    signal.throwIfAborted();
    const language = scope.isFolder ? languageOf(path) : (wanted ?? languageOf(path));
    if (!language) {
      throw new KiwiError(
        `The language of ${displayPath(dirs, path)} is unknown. Set language to one of: ${languageNames}.`,
      );
    }
    const real = texts.size > 0 ? realPath(path) : path;
    const text = texts.get(real);
    if (text !== undefined) sources.push({ path, language, text });
    else if (!texts.has(real)) sources.push(...(await fromDisk(path, language)));
  }
  return sources;
}

/** ast-grep silently passes over a file that is not UTF-8, or whose extension is not the language's. */
async function fromDisk(path: string, language: string): Promise<Source[]> {
  if ((statOf(path)?.size ?? 0) > MAX_EDIT_BYTES) return [];
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes) return [];
  if (isUtf8(bytes) && languageOf(path) === language && !path.endsWith('.h')) return [{ path, language }];
  const { text, binary } = await decode(bytes);
  return binary ? [] : [{ path, language, text }];
}
