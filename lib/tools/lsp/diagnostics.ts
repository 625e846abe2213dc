import { extname } from 'node:path';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath, isInside } from '../../base/project-dirs.ts';
import { count } from '../../base/text/clip.ts';
import type { Diagnostic } from '../../workspace/diagnostics.ts';
import { statOf } from '../../workspace/paths.ts';
import type { Editor } from '../../workspace/workspace.ts';
import type { ToolOutput } from '../tool.ts';
import { byPlace, type Hit, listHits } from './hits.ts';
import { type Inquiry, noServer, openFile, shown } from './inquiry.ts';

const MAX_FILES = 200;

export async function diagnostics(inquiry: Inquiry): Promise<ToolOutput> {
  const all = await find(inquiry);
  const found = all.filter(({ severity }) => inquiry.input.hints || severity !== 'hint');
  if (found.length < all.length)
    inquiry.notes.add(`[${count(all.length - found.length, 'hint')} left out; \`hints\` shows them]`);
  const hits = found.map(({ path, line, severity, message, source }): Hit => {
    return {
      path,
      line,
      label: `${severity}: ${message.replace(/\s+/g, ' ')}${source ? ` (${source})` : ''}`,
    };
  });
  return listHits(inquiry, hits.sort(byPlace), 'diagnostic');
}

function find(inquiry: Inquiry): Promise<Diagnostic[]> {
  const { dirs, workspace } = inquiry.context;
  const { editor } = workspace.source;
  if (editor && !inquiry.input.path) return ofOpenFiles(inquiry, editor);
  const path = absolutePath(dirs, inquiry.input.path ?? dirs.project);
  return statOf(path)?.isDirectory() ? ofFolder(inquiry, path) : ofFile(inquiry);
}

async function ofFile(inquiry: Inquiry): Promise<Diagnostic[]> {
  const { session } = inquiry;
  const { path } = await openFile(inquiry);
  if ((await session.servers(path, 'textDocument/diagnostic')).length === 0) throw noServer(inquiry, path);
  const [result] = await session.diagnostics([path]);
  const unconfirmed = `Unconfirmed: not every server reported on ${shown(inquiry, path)} in time.`;
  if (!result?.confirmed && !result?.diagnostics.length)
    throw new KiwiError(`${unconfirmed} Try again, or build it.`);
  if (!result.confirmed) inquiry.notes.add(unconfirmed);
  return result.diagnostics;
}

/** The first file of each kind shows whether that kind has a server. */
async function servedIn({ context, session }: Inquiry, folder: string): Promise<string[]> {
  const { paths } = await context.workspace.files(folder, { signal: context.signal });
  const served = new Map<string, boolean>();
  for (const path of paths) {
    if (served.has(extname(path))) continue;
    const isText = await session.read(path).catch(() => undefined);
    if (isText) await session.open([path]);
    served.set(extname(path), Boolean(isText) && (await session.isServed(path)));
  }
  return paths.filter((path) => served.get(extname(path)));
}

async function ofFolder(inquiry: Inquiry, folder: string): Promise<Diagnostic[]> {
  const paths = await servedIn(inquiry, folder);
  if (paths.length === 0) throw noServer(inquiry, folder);
  const results = await inquiry.session.diagnostics(paths.slice(0, MAX_FILES));
  const checked = results.filter(({ confirmed }) => confirmed).length;
  const found = results.flatMap((result) => result.diagnostics);
  if (checked === 0 && found.length === 0)
    throw new KiwiError('Unconfirmed: no server reported in time. Try again, or build it.');
  inquiry.notes.add(
    checked === paths.length
      ? `Checked ${count(checked, 'file')}: all that have a language server.`
      : `Checked only ${checked} of ${paths.length} files (at most ${MAX_FILES}, within lsp.timeout). Give a smaller folder, or build it.`,
  );
  return found;
}

async function ofOpenFiles(inquiry: Inquiry, editor: Editor): Promise<Diagnostic[]> {
  const fresh = (await inquiry.session.diagnostics()).filter((each) => each.confirmed);
  // What Neovim holds for the rest comes from linters, or from servers that check the whole project.
  const held = (await editor.diagnostics()).filter(({ path }) => !fresh.some((each) => each.path === path));
  inquiry.notes.add(
    'This covers what the editor has checked, mostly its open files. Give a file or folder as `path` to check that.',
  );
  const { project } = inquiry.context.dirs;
  return [...fresh.flatMap((each) => each.diagnostics), ...held].filter(({ path }) =>
    isInside(project, path),
  );
}
