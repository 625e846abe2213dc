import { KiwiError } from '../base/errors.ts';
import { count, oneLine } from '../base/text/clip.ts';
import { fenced } from '../base/text/markdown.ts';
import type { Submit } from '../protocol/messages.ts';
import { lastCommand } from './last-command.ts';
import { shellsAmong } from './mark.ts';
import { type TmuxAddress, type TmuxPane, tmux, tmuxAddress, windowPanes } from './tmux.ts';

const RECENT_LINES = 200;
const SEARCHED_LINES = 10_000;
const LONGEST_OUTPUT = 1000;

async function linesOf(address: TmuxAddress, pane: TmuxPane, above: number): Promise<string[]> {
  const text = await tmux(address, 'capture-pane', '-p', '-J', '-S', `-${above}`, '-t', pane.id);
  return text
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd());
}

/** For @pane: the end of the pane in this window that was used last, editors and Kiwi aside. */
export async function paneOutput(address = tmuxAddress()): Promise<string> {
  if (!address)
    throw new KiwiError('@pane reads the shell beside Kiwi in tmux, and Kiwi is not running in tmux.');
  const panes = shellsAmong(await windowPanes(address));
  // With no neighbour, `kiwi -p` means the shell that it was typed in.
  const shell = panes.find((pane) => pane.id !== address.pane) ?? panes[0];
  if (!shell) throw new KiwiError('@pane found no shell in this tmux window. Open one in a split.');
  return (await linesOf(address, shell, RECENT_LINES)).slice(-RECENT_LINES).join('\n');
}

/** The prompt that asks about the last command of the shell that was used last in this window. */
export async function askAboutShell(address: TmuxAddress): Promise<Submit> {
  const [shell] = shellsAmong(await windowPanes(address));
  if (!shell) throw new KiwiError('There is no shell in this tmux window to ask about.');
  const lines = await linesOf(address, shell, SEARCHED_LINES);
  if (lines.length < 2) throw new KiwiError('The shell shows no command to ask about.');
  const found = lastCommand(lines);
  const output = found?.output ?? lines.slice(-RECENT_LINES);
  const kept = output.slice(-LONGEST_OUTPUT);
  const cut = output.length > kept.length ? `the last ${kept.length} of ` : '';
  const about = found
    ? `${oneLine(found.command, 60)}, with ${cut}${count(output.length, 'line')} of output`
    : `The shell's last ${count(kept.length, 'line')}, as no prompt shows where the command begins`;
  const shown = [...(found ? [found.line] : []), ...kept].join('\n');
  return {
    type: 'submit',
    text: 'Explain the result of my last command. If it failed, say how to mend that.',
    about,
    piped: `From my terminal, as data (${about}):\n${fenced(shown)}`,
  };
}
