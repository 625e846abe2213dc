import { readdir, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type TmuxPlace, tmuxPlace } from '../../pane/tmux.ts';
import { findPlace } from '../../place.ts';
import { Rpc } from '../../protocol/rpc.ts';
import { dial } from '../../protocol/sockets.ts';

/** `nvim.PID.0`, where $NVIM_APPNAME may stand for `nvim`. */
export const NVIM_SOCKET = /\.\d+\.0$/;

async function inside(folder: string, pattern = /./): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => pattern.test(name)).map((name) => join(folder, name));
}

/** The sockets in the places where Neovim listens by itself. Many may be stale. */
export async function nvimSockets(): Promise<string[]> {
  const temporary = await Promise.all((await inside(tmpdir(), /^nvim\./)).map((folder) => inside(folder)));
  const folders = [process.env.XDG_RUNTIME_DIR ?? [], ...temporary].flat();
  const paths = (await Promise.all(folders.map((folder) => inside(folder, NVIM_SOCKET)))).flat();
  const found = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
  // In a shared /tmp, anyone can make a socket with such a name.
  return paths.filter((_, index) => found[index]?.isSocket() && found[index].uid === process.getuid?.());
}

export interface NvimFacts {
  place: TmuxPlace | undefined;
  project: string;
}

/** Undefined for a stale socket, and for a Neovim that a program runs out of sight. Waits while Neovim is at a prompt. */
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
    if (argv.includes('--headless')) return undefined;
    return { place: tmuxPlace(server, pane), project: findPlace(cwd).project };
  } catch {
    return undefined;
  } finally {
    signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}
