import { setMaxListeners } from 'node:events';
import { watch } from 'node:fs';
import { within } from '../../base/abort.ts';
import { messageOf, UsageError } from '../../base/errors.ts';
import { findProjectDirs } from '../../base/project-dirs.ts';
import { showsEditor } from '../../tmux/mark.ts';
import { paneFolder, type TmuxAddress, type TmuxPane, windowPanes } from '../../tmux/tmux.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { NvimConnection } from '../connection.ts';
import { askNvim, listenSockets, listensIn, NVIM_SOCKET, type NvimFacts, nvimSockets } from './sockets.ts';

/** How long a Neovim may take to say where it is. One that takes longer is taken up when it answers. */
const PATIENCE_MS = 1000;

/** The core, as far as it cares about editors. */
interface EditorUser {
  useWorkspace(workspace: Workspace | undefined): void;
  setActivity(activity: string | undefined): void;
}

export interface Whereabouts {
  project: string;
  /** The one socket to use, or false for none. */
  only: string | false | undefined;
  /** The tmux pane that shows the conversation. */
  address(): TmuxAddress | undefined;
  /** Failing that window, takes a Neovim of the project wherever it is: other agents may hide tmux's variables. */
  anywhere?: boolean;
}

/** Finds a Neovim for a conversation, and finds another when that one exits. */
export class NvimFinder {
  private readonly ending = new AbortController();
  /** Sockets that were named, and so need no checking. */
  private readonly named: string[];
  private readonly unanswered = new Set<string>();
  private connection: NvimConnection | undefined;
  private search = Promise.resolve();

  constructor(
    private readonly core: EditorUser,
    private readonly where: Whereabouts,
    private readonly onFound: (connection: NvimConnection) => void = () => {},
  ) {
    const { only } = where;
    this.named = [only || process.env.NVIM || []].flat();
    setMaxListeners(0, this.ending.signal);
    if (only === false) this.ending.abort();
  }

  /** With `offered`, a frontend is about to name its own Neovim, which no other may get ahead of. */
  async start(offered = false): Promise<void> {
    const { only } = this.where;
    if (only)
      await this.use(only).catch((error: unknown) => {
        throw new UsageError(`--nvim: ${messageOf(error)}`);
      });
    else if (only === undefined && !offered) this.watch();
  }

  async ready(): Promise<void> {
    this.search = this.search.then(() => this.look()).catch(() => {});
    await within(5 * PATIENCE_MS, this.search);
  }

  offer(socket: string): void {
    if (this.where.only === undefined) this.named.unshift(socket);
    void this.ready();
  }

  close(): void {
    this.ending.abort();
    this.connection?.close();
  }

  private watch(): void {
    void this.ready();
    const folder = process.env.XDG_RUNTIME_DIR;
    if (!folder || !this.where.address()) return;
    const changed = (_: string, name: string | null): unknown => NVIM_SOCKET.test(name ?? '') && this.ready();
    try {
      watch(folder, { signal: this.ending.signal }, changed).on('error', () => {});
    } catch {
      // Watching only brings the status line up to date sooner: each prompt looks anyway.
    }
  }

  private async look(): Promise<void> {
    if (this.connection || this.ending.signal.aborted) return;
    const useFirst = async (sockets: string[]): Promise<void> => {
      for (const socket of sockets) if (!this.connection) await this.use(socket).catch(() => {});
    };
    await useFirst([...this.named]);
    if (this.where.only !== undefined) return;
    if (!this.connection) await useFirst(await this.inWindow());
    if (!this.connection && this.where.anywhere) await useFirst(await this.inProject());
  }

  /** The sockets of this project's Neovims that have a screen, the last started first. */
  private async inProject(): Promise<string[]> {
    const sockets = await nvimSockets();
    const facts = await Promise.all(sockets.map((socket) => this.ask(socket)));
    return sockets.filter((_, at) => facts[at]?.project === this.where.project && !facts[at].headless);
  }

  /** The sockets of this project's Neovims in the other panes of this window, the last used first. */
  private async inWindow(): Promise<string[]> {
    const address = this.where.address();
    if (!address) return [];
    // A Neovim in Kiwi's own pane is its $EDITOR. One under Kiwi's popup is the user's.
    const panes = (await windowPanes(address)).filter(
      (pane) => pane.id !== address.pane || showsEditor(pane),
    );
    if (panes.length === 0) return [];
    const given = (await Promise.all(panes.map((pane) => listenSockets(address, pane)))).flat();
    const sockets = [...new Set([...given, ...(await nvimSockets())])];
    const facts = await Promise.all(sockets.map((socket) => this.ask(socket)));
    const isIn = (pane: string, socket: string, nvim: NvimFacts | undefined): boolean =>
      nvim?.project === this.where.project &&
      nvim.address?.server === address.server &&
      nvim.address.pane === pane &&
      // One that a program runs out of sight has that program's pane in its environment.
      (!nvim.headless || given.includes(socket));
    const found = panes.flatMap((pane) =>
      sockets.filter((socket, index) => isIn(pane.id, socket, facts[index])),
    );
    return found.length > 0 ? found : this.atPrompt(address, panes);
  }

  /** A Neovim at a prompt answers nothing, yet its unsaved text counts. It is judged by its pane. */
  private async atPrompt(address: TmuxAddress, panes: TmuxPane[]): Promise<string[]> {
    for (const pane of panes)
      for (const socket of [...this.unanswered]) {
        if (!(await listensIn(address, pane, socket))) continue;
        if (findProjectDirs(await paneFolder(address, pane.id)).project === this.where.project)
          return [socket];
      }
    return [];
  }

  private async ask(socket: string): Promise<NvimFacts | undefined> {
    if (this.unanswered.has(socket)) return undefined;
    this.unanswered.add(socket);
    const answer = askNvim(socket, this.ending.signal).finally(() => this.unanswered.delete(socket));
    const facts = await within(PATIENCE_MS, answer);
    if (this.unanswered.has(socket)) void answer.then((late) => late && this.ready());
    return facts;
  }

  private async use(socket: string): Promise<void> {
    const { NvimConnection } = await import('../connection.ts');
    const connection = await NvimConnection.toSocket(socket, {
      onBlocked: (blocked) => this.core.setActivity(blocked ? 'waiting for the editor' : undefined),
    });
    try {
      const workspace = await connection.workspace();
      this.ending.signal.throwIfAborted();
      this.core.useWorkspace(workspace);
    } catch (error) {
      connection.close();
      throw error;
    }
    this.connection = connection;
    this.onFound(connection);
    void connection.closed.then(() => {
      if (this.ending.signal.aborted) return;
      this.connection = undefined;
      this.core.useWorkspace(undefined);
      this.core.setActivity(undefined);
      void this.ready();
    });
  }
}
