import { KiwiError } from '../base/errors.ts';
import { showsKiwi } from './mark.ts';
import { tmux, tmuxAddress, windowPanes } from './tmux.ts';

const RECENT_LINES = 200;
/** Also as `nvim-0.11`, `nvim.appimage` or `vim.basic`. */
const EDITOR = /^(n?vim?|view)([-.]|$)/;

/** For @pane: the end of the pane in this window that was used last, editors and Kiwi aside. */
export async function paneOutput(address = tmuxAddress()): Promise<string> {
  if (!address)
    throw new KiwiError('@pane reads the shell beside Kiwi in tmux, and Kiwi is not running in tmux.');
  const panes = (await windowPanes(address)).filter((pane) => !showsKiwi(pane) && !EDITOR.test(pane.command));
  // With no neighbour, `kiwi -p` means the shell that it was typed in.
  const shell = panes.find((pane) => pane.id !== address.pane) ?? panes[0];
  if (!shell) throw new KiwiError('@pane found no shell in this tmux window. Open one in a split.');
  const text = await tmux(address, 'capture-pane', '-p', '-J', '-S', `-${RECENT_LINES}`, '-t', shell.id);
  const lines = text.trimEnd().split('\n').slice(-RECENT_LINES);
  return lines.map((line) => line.trimEnd()).join('\n');
}
