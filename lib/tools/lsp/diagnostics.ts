import { KiwiError } from '../../base/errors.ts';
import { absolutePath, isInside } from '../../base/project-dirs.ts';
import { statOf } from '../../workspace/paths.ts';
import type { Diagnostic } from '../../workspace/workspace.ts';
import type { ToolOutput } from '../tool.ts';
import { byPlace, type Hit, listHits } from './hits.ts';
import { type Inquiry, noServer, openFile, shown } from './inquiry.ts';

export async function diagnostics(inquiry: Inquiry): Promise<ToolOutput> {
  const { input, context } = inquiry;
  const path = absolutePath(context.dirs, input.path ?? context.dirs.project);
  const found = statOf(path)?.isDirectory() ? await ofOpenFiles(inquiry, path) : await ofFile(inquiry);
  const hits = found.map(({ path, line, severity, message, source }): Hit => {
    return {
      path,
      line,
      label: `${severity}: ${message.replace(/\s+/g, ' ')}${source ? ` (${source})` : ''}`,
    };
  });
  return listHits(inquiry, hits.sort(byPlace), 'diagnostic');
}

async function ofFile(inquiry: Inquiry): Promise<Diagnostic[]> {
  const { session } = inquiry;
  const { path } = await openFile(inquiry);
  if ((await session.servers(path, 'textDocument/diagnostic')).length === 0) throw noServer(inquiry, path);
  const [result] = await session.diagnostics(path);
  const unconfirmed = `Unconfirmed: not every server reported on ${shown(inquiry, path)} in time.`;
  if (!result?.confirmed && !result?.diagnostics.length)
    throw new KiwiError(`${unconfirmed} Try again, or build it.`);
  if (!result.confirmed) inquiry.notes.add(unconfirmed);
  return result.diagnostics;
}

/** Servers only check the files that are open. */
async function ofOpenFiles(inquiry: Inquiry, folder: string): Promise<Diagnostic[]> {
  const { editor } = inquiry.context.workspace.source;
  if (!editor)
    throw new KiwiError('Without an editor no file is open, so diagnostics needs the `path` of one file.');
  const fresh = (await inquiry.session.diagnostics()).filter((each) => each.confirmed);
  // What Neovim holds for the rest comes from linters, or from servers that check the whole project.
  const held = (await editor.diagnostics()).filter(({ path }) => !fresh.some((each) => each.path === path));
  inquiry.notes.add(
    'This covers what the editor has checked, mostly its open files. Give `path` to check another.',
  );
  return [...fresh.flatMap((each) => each.diagnostics), ...held].filter(({ path }) => isInside(folder, path));
}
