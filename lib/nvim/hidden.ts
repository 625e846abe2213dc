import { KiwiError, messageOf } from '../base/errors.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { childEnvironment, startChild } from '../process/child.ts';
import { programOutside } from '../process/environment.ts';
import type { Language } from '../workspace/language.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { NvimConnection } from './connection.ts';
import { NvimGone } from './gone.ts';

const START_TIMEOUT_MS = 30_000;

// No swap files and no ShaDa, which belong to the Neovim that the user sees.
const ARGUMENTS = ['--embed', '--headless', '-n', '-i', 'NONE', '--cmd', 'let g:kiwi_hidden = v:true'];

const ONCE_STARTED = `
  vim.wait(${START_TIMEOUT_MS}, function() return vim.v.vim_did_enter == 1 end)
  -- Nobody may take it for the user's editor.
  pcall(vim.fn.serverstop, vim.v.servername)
  -- A session plugin would save this empty session over the project's.
  vim.opt.eventignore:append({ "ExitPre", "VimLeavePre", "VimLeave" })
  vim.cmd("noautocmd cd " .. vim.fn.fnameescape(...))
  -- Plugin managers put off some plugins until there is a screen.
  vim.cmd("silent! doautocmd <nomodeline> UIEnter")`;

/** Starts a headless Neovim with the user's configuration. It follows the disk, and ends with Kiwi. */
export async function startHiddenNvim(
  dirs: ProjectDirs,
): Promise<{ language: Language; workspace: Workspace; closed: Promise<void>; close(): void }> {
  const { NVIM, NVIM_LISTEN_ADDRESS, TMUX, TMUX_PANE, ...env } = childEnvironment();
  // Not started in the project, where 'exrc' would run its .nvim.lua or ask whether to.
  const child = startChild(programOutside('nvim', dirs.project), ARGUMENTS, { cwd: '/', env });
  child.process.stderr.resume();
  const connection = NvimConnection.overStreams(child.process.stdout, child.process.stdin);
  void child.exited.then(() => connection.close());
  void connection.closed.then(() => child.end());

  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    connection.close();
  }, START_TIMEOUT_MS);
  try {
    await connection.channel();
    await connection.lua(ONCE_STARTED, dirs.cwd);
    const { watchedDisk: workspace } = await connection.workspace();
    return {
      language: workspace.language,
      workspace,
      closed: connection.closed,
      close: () => connection.close(),
    };
  } catch (error) {
    connection.close();
    const notFound = (await child.exited).error;
    const cause = timedOut
      ? 'It did not finish starting. Its configuration can test vim.g.kiwi_hidden to skip what waits for input.'
      : (notFound?.message ?? (error instanceof NvimGone ? 'It exited while starting.' : messageOf(error)));
    throw new KiwiError(
      `Without an editor, lsp needs a Neovim of its own. ${cause} Use grep or code instead.`,
    );
  } finally {
    clearTimeout(timer);
  }
}
