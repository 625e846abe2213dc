// How a tmux pane is known to show Kiwi, an editor or a shell.

import { projectKey } from '../base/folders.ts';
import { isRunning } from '../protocol/sockets.ts';
import { setPaneOption, type TmuxAddress, type TmuxPane } from './tmux.ts';

export function markPane(address: TmuxAddress, project: string | undefined): Promise<void> {
  return setPaneOption(address, '@kiwi_pane', project && `${process.pid}:${projectKey(project)}`);
}

/** The mark outlives a Kiwi that was killed, so it holds the process id too. */
export function showsKiwi(pane: TmuxPane, project?: string): boolean {
  const [pid, key] = pane.mark.split(':');
  return isRunning(Number(pid)) && (project === undefined || key === projectKey(project));
}

/** Also as `nvim-0.11`, `nvim.appimage` or `vim.basic`. */
export const showsEditor = (pane: TmuxPane): boolean =>
  /^(n?vim?|view)([-.]|$)/.test(pane.command) && !showsKiwi(pane);

export const shellsAmong = (panes: TmuxPane[]): TmuxPane[] =>
  panes.filter((pane) => !showsKiwi(pane) && !showsEditor(pane));
