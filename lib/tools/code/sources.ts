import { isUtf8 } from 'node:buffer';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { KiwiError } from '../../base/errors.ts';
import { bytesOf } from '../../base/files.ts';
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

/** Reading this many takes a few milliseconds. */
const FILES_AT_ONCE = 250;

/**
 * The files that a call covers, in order, with the text of staged changes and unsaved buffers. They come in batches
 * of growing size, so that a caller who has enough need not read the rest. Those without `containing` may be left out.
 */
export async function* sourceBatches(
  input: CodeInput,
  context: ToolContext,
  containing?: string,
): AsyncGenerator<Source[]> {
  const { dirs, workspace, draft, signal } = context;
  const root = absolutePath(dirs, input.path ?? '.');
  const wanted = input.language ? findLanguage(input.language) : undefined;
  const pattern = globFor(wanted);
  const scope = await workspace.scope(root, pattern);

  const texts = new Map<string, string | undefined>();
  const query = { pattern, containing: scope.isFolder ? containing : undefined, signal };
  const paths = new Set((await workspace.files(root, query)).paths);
  for (const { path, text } of await scope.unsaved(workspace.source)) {
    texts.set(realPath(path), text);
    paths.add(path);
  }
  for (const change of draft.changes()) {
    const path = change.kind === 'rename' ? change.to : change.path;
    texts.set(realPath(change.path), undefined);
    if (change.kind !== 'delete') texts.set(realPath(path), change.after);
    if (scope.covers(path)) paths.add(path);
  }
  if (paths.size === 0 && !statOf(root)) throw await notFound(context, root);

  let sources: Source[] = [];
  let size = FILES_AT_ONCE;
  for (const [index, path] of [...paths].sort().entries()) {
    if ((index + 1) % FILES_AT_ONCE === 0) await letOthersRun();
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
    if (sources.length < size) continue;
    yield sources;
    [sources, size] = [[], size * 2];
  }
  if (sources.length > 0) yield sources;
}

export async function findSources(input: CodeInput, context: ToolContext): Promise<Source[]> {
  const batches: Source[][] = [];
  for await (const batch of sourceBatches(input, context)) batches.push(batch);
  return batches.flat();
}

/** ast-grep silently passes over a file that is not UTF-8, or whose extension is not the language's. */
async function fromDisk(path: string, language: string): Promise<Source[]> {
  if ((statOf(path)?.size ?? 0) > MAX_EDIT_BYTES) return [];
  // Many times faster than an asynchronous read, for small files.
  const bytes = bytesOf(path);
  if (!bytes) return [];
  if (isUtf8(bytes) && languageOf(path) === language && !path.endsWith('.h')) return [{ path, language }];
  const { text, binary } = await decode(bytes);
  return binary ? [] : [{ path, language, text }];
}
