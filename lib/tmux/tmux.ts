import { execFile } from 'node:child_process';
import { hasCode, KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { programOutside } from '../process/environment.ts';

export interface TmuxAddress {
  /** The server's socket. */
  server: string;
  pane: string;
}

/** The pane of a process with these values of $TMUX and $TMUX_PANE. */
export function tmuxAddress(
  variable = process.env.TMUX,
  pane = process.env.TMUX_PANE,
): TmuxAddress | undefined {
  const server = variable?.replace(/,\d+,-?\d+$/, '');
  return server && pane ? { server, pane } : undefined;
}

/** Runs one tmux command and returns what it prints. */
export const tmux = (address: TmuxAddress, ...args: string[]): Promise<string> => runTmux(address, args);

/** The same, with text for its stdin, or another timeout. 0 is none. */
export function runTmux(
  address: TmuxAddress,
  args: string[],
  { input, timeout = 5000 }: { input?: string; timeout?: number } = {},
): Promise<string> {
  // tmux takes a semicolon at the end of any argument as the end of the command.
  const literal = args.map((arg) => arg.replace(/;$/, '\\;'));
  return new Promise((resolve, reject) => {
    const limits = { timeout, maxBuffer: 16 * 1024 * 1024 };
    execFile(
      programOutside('tmux'),
      ['-u', '-S', address.server, ...literal],
      limits,
      (error, stdout, stderr) => {
        if (!error) resolve(stdout.replace(/\n$/, ''));
        else if (hasCode(error, 'ENOENT')) reject(new KiwiError('tmux is not on the PATH.'));
        else reject(new KiwiError(`tmux ${args[0]} failed: ${stderr.trim() || 'it did not answer'}.`));
      },
    )
      // A tmux that has failed reads nothing, and says why itself.
      .stdin?.on('error', () => {})
      .end(input);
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
  columns: number;
  rows: number;
}

/** The panes of the window that `address` is in: the active one, the one before it, then the rest. */
export async function windowPanes(address: TmuxAddress): Promise<TmuxPane[]> {
  const format =
    '#{pane_active}#{pane_last} #{pane_id} #{pane_tty} #{pane_width} #{pane_height} #{@kiwi_pane} #{pane_current_command}';
  const lines = (await tmux(address, 'list-panes', '-t', address.pane, '-F', format)).split('\n');
  return lines
    .map((line) => line.split(' '))
    .sort(([a], [b]) => Number(b) - Number(a))
    .map(([, id = '', tty = '', columns, rows, mark = '', ...command]) => ({
      id,
      tty,
      mark,
      columns: Number(columns),
      rows: Number(rows),
      command: command.join(' '),
    }));
}

/** The folder of the program in a pane's foreground. Empty if there is no such pane. */
export const paneFolder = (address: TmuxAddress, pane: string): Promise<string> =>
  tmux(address, 'display-message', '-p', '-t', pane, '#{pane_current_path}');

/** Makes a pane the active one, and its window too. */
export async function focusPane(address: TmuxAddress): Promise<void> {
  for (const command of ['select-window', 'select-pane']) await tmux(address, command, '-t', address.pane);
}

/** Sets an option of the pane, or unsets it. A server that has gone is no failure. */
export async function setPaneOption(
  address: TmuxAddress,
  name: string,
  value: string | undefined,
): Promise<void> {
  const change = value === undefined ? ['-u', name] : [name, value];
  await tmux(address, 'set-option', '-p', '-t', address.pane, ...change).catch(() => {});
}

/** Shows `text` in the status line for a moment: of the client that has `pane`, or else of the latest. */
export async function announce(address: TmuxAddress, text: string, pane?: string): Promise<void> {
  // A message is expanded as a format and as a date. An option's value is neither.
  const target = pane ? ['-t', pane] : [];
  await tmux(address, 'set-option', '-g', '@kiwi_said', tmuxText(oneLine(text, 200)));
  await tmux(address, 'display-message', ...target, '-d', '3000', 'kiwi: #{@kiwi_said}');
}
