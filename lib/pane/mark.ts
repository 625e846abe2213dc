// How a tmux pane is known to show Kiwi.
import { isRunning } from '../protocol/sockets.ts';
import { projectKey } from '../store/folders.ts';
import { setPaneOption, type TmuxPane, type TmuxPlace } from './tmux.ts';

export function markPane(place: TmuxPlace, project: string | undefined): Promise<void> {
  return setPaneOption(place, '@kiwi_pane', project && `${process.pid}:${projectKey(project)}`);
}

/** The mark outlives a Kiwi that was killed, so it holds the process id too. */
export function showsKiwi(pane: TmuxPane, project?: string): boolean {
  const [pid, key] = pane.mark.split(':');
  return isRunning(Number(pid)) && (project === undefined || key === projectKey(project));
}
