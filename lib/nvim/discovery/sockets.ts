import { execFile } from 'node:child_process';
import { readdir, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { findProjectDirs } from '../../base/project-dirs.ts';
import { programOutside } from '../../process/environment.ts';
import { Rpc } from '../../protocol/rpc.ts';
import { dial } from '../../protocol/sockets.ts';
import { paneFolder, type TmuxAddress, type TmuxPane, tmuxAddress } from '../../tmux/tmux.ts';

/** `nvim.PID.0`, where $NVIM_APPNAME may stand for `nvim`. */
export const NVIM_SOCKET = /\.(\d+)\.0$/;
/** A program called nvim, and all that follows its `--listen`. */
const LISTENING = /^(?:\S*\/)?nvim\S* (?:.* )?--listen (.+)$/gm;

/** Empty when no process matches. */
const ps = (...args: string[]): Promise<string> =>
  promisify(execFile)(programOutside('ps'), ['-ww', ...args]).then(
    ({ stdout }) => stdout.trim(),
    () => '',
  );

async function inside(folder: string, pattern = /./): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => pattern.test(name)).map((name) => join(folder, name));
}

/** The sockets in the places where Neovim listens by itself. Many may be stale. The newest come first. */
export async function nvimSockets(): Promise<string[]> {
  const temporary = await Promise.all((await inside(tmpdir(), /^nvim\./)).map((folder) => inside(folder)));
  const folders = [process.env.XDG_RUNTIME_DIR ?? [], ...temporary].flat();
  const paths = await Promise.all(folders.map((folder) => inside(folder, NVIM_SOCKET)));
  return ownSockets([process.env.NVIM_LISTEN_ADDRESS ?? [], ...paths].flat());
}

/** The sockets that Neovims in this pane were given with `--listen`. Those make none in the usual places. */
export async function listenSockets(address: TmuxAddress, pane: TmuxPane): Promise<string[]> {
  const commands = await ps('-o', 'args=', '-t', pane.tty);
  // ps does not show where an argument ends, and a path may hold spaces.
  const names = [...commands.matchAll(LISTENING)].flatMap(([, rest = '']) =>
    rest.split(' ', 20).map((_, index, words) => words.slice(0, index + 1).join(' ')),
  );
  if (names.length === 0) return [];
  const folder = await paneFolder(address, pane.id);
  return ownSockets(names.map((name) => resolve(folder, name)));
}

/** Whether this is the socket of the Neovim in `pane`, found out without asking that Neovim. */
export async function listensIn(address: TmuxAddress, pane: TmuxPane, socket: string): Promise<boolean> {
  if (!pane.command.startsWith('nvim')) return false;
  if ((await listenSockets(address, pane)).includes(socket)) return true;
  // The name holds the pid of the editor proper, whose parent draws it in the terminal.
  const pid = NVIM_SOCKET.exec(socket)?.[1];
  const parent = pid && (await ps('-o', 'ppid=', '-p', pid));
  return (await ps('-o', 'pid=', '-t', pane.tty)).split(/\s+/).some((other) => parent && other === parent);
}

async function ownSockets(paths: string[]): Promise<string[]> {
  const found = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
  // In a shared /tmp, anyone can make a socket with such a name.
  return found
    .flatMap((stats, at) =>
      stats?.isSocket() && stats.uid === process.getuid?.()
        ? { path: paths[at] as string, made: stats.mtimeMs }
        : [],
    )
    .sort((a, b) => b.made - a.made)
    .map(({ path }) => path);
}

export interface NvimFacts {
  address: TmuxAddress | undefined;
  project: string;
  headless: boolean;
}

/** Undefined for a stale socket. Waits while Neovim is at a prompt. */
export async function askNvim(socket: string, signal: AbortSignal): Promise<NvimFacts | undefined> {
  let rpc: Rpc | undefined;
  const hangUp = (): void => rpc?.close();
  signal.addEventListener('abort', hangUp);
  try {
    rpc = new Rpc(await dial(socket));
    const question = '[$TMUX, $TMUX_PANE, getcwd(), v:argv]';
    const [server, pane, cwd, argv] = await rpc.request<[string, string, string, string[]]>(
      'nvim_eval',
      question,
    );
    const { project } = findProjectDirs(cwd);
    return { address: tmuxAddress(server, pane), project, headless: argv.includes('--headless') };
  } catch {
    return undefined;
  } finally {
    signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}
