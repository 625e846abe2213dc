import { execFile } from 'node:child_process';
import { hasCode, KiwiError } from '../errors.ts';

export interface TmuxPlace {
  /** The server's socket. */
  server: string;
  pane: string;
}

/** The pane of a process with these values of $TMUX and $TMUX_PANE. */
export function tmuxPlace(variable = process.env.TMUX, pane = process.env.TMUX_PANE): TmuxPlace | undefined {
  const server = variable?.replace(/,\d+,-?\d+$/, '');
  return server && pane ? { server, pane } : undefined;
}

/** Runs one tmux command and returns what it prints. */
export function tmux(place: TmuxPlace, ...args: string[]): Promise<string> {
  // tmux takes a semicolon at the end of any argument as the end of the command.
  const literal = args.map((arg) => arg.replace(/;$/, '\\;'));
  return new Promise((resolve, reject) => {
    const limits = { timeout: 5000, maxBuffer: 16 * 1024 * 1024 };
    execFile('tmux', ['-u', '-S', place.server, ...literal], limits, (error, stdout, stderr) => {
      if (!error) resolve(stdout.replace(/\n$/, ''));
      else if (hasCode(error, 'ENOENT')) reject(new KiwiError('tmux is not on the PATH.'));
      else reject(new KiwiError(`tmux ${args[0]} failed: ${stderr.trim() || 'it did not answer'}.`));
    });
  });
}

/** Text for a place where tmux would read `#` as the start of a format or a style. */
export const tmuxText = (text: string): string => text.replaceAll('#', '##');

export interface TmuxPane {
  id: string;
  /** The name of the program in its foreground. */
  command: string;
  /** What a Kiwi pane has put in the option `@kiwi_pane`. */
  mark: string;
  tty: string;
}

/** The panes of the window that `place` is in: the active one, the one before it, then the rest. */
export async function windowPanes(place: TmuxPlace): Promise<TmuxPane[]> {
  const format = '#{pane_active}#{pane_last} #{pane_id} #{pane_tty} #{@kiwi_pane} #{pane_current_command}';
  const lines = (await tmux(place, 'list-panes', '-t', place.pane, '-F', format)).split('\n');
  return lines
    .map((line) => line.split(' '))
    .sort(([a], [b]) => Number(b) - Number(a))
    .map(([, id = '', tty = '', mark = '', ...command]) => ({ id, tty, mark, command: command.join(' ') }));
}

/** The folder of the program in a pane's foreground. Empty if there is no such pane. */
export const paneFolder = (place: TmuxPlace, pane: string): Promise<string> =>
  tmux(place, 'display-message', '-p', '-t', pane, '#{pane_current_path}');

/** Sets an option of the pane, or unsets it. A server that has gone is no failure. */
export async function setPaneOption(
  place: TmuxPlace,
  name: string,
  value: string | undefined,
): Promise<void> {
  const change = value === undefined ? ['-u', name] : [name, value];
  await tmux(place, 'set-option', '-p', '-t', place.pane, ...change).catch(() => {});
}
