// The socket through which frontends join a conversation.

import type { Socket } from 'node:net';
import { messageOf } from '../base/errors.ts';
import { socketPath } from '../base/folders.ts';
import { oneLine } from '../base/text/clip.ts';
import { showControls } from '../base/text/controls.ts';
import type { TmuxAddress } from '../tmux/tmux.ts';
import { EventBatcher, plain } from './batch.ts';
import { parseCommand, parseHello } from './commands.ts';
import type { Command, Event, Request, Status } from './messages.ts';
import { type Methods, Rpc } from './rpc.ts';
import { listenPrivately } from './sockets.ts';

/** How far a frontend may fall behind before it gets no more events, but a snapshot when it reads again. */
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;

/** What a running conversation says of itself. */
export interface Listing {
  version: number;
  pid: number;
  status: Status;
  /** Its title, which is the start of the first prompt until the user renames it. */
  topic: string;
  /** `since` is in milliseconds of the wall clock. */
  request?: { id: number; kind: Request['kind']; title: string; since: number };
  /** The first of `panes`. */
  tmux?: TmuxAddress;
  // An older core leaves out the rest.
  /** The tmux panes that show it. */
  panes?: TmuxAddress[];
  /** The main checkout, which a worktree shares. */
  repository?: string;
  branch?: string;
  /** Only for its starter, if it could not listen where others look. */
  socket?: string;
  /** How many frontends show it. */
  attached?: number;
  /** Whether it has a turn, an agent or a job at work. */
  busy?: boolean;
  /** Its last frontend closed on it, and did not switch away. */
  leftOpen?: boolean;
  /** What the user should hear of, and since when. */
  news?: { kind: 'waits' | 'done' | 'failed'; at: number };
}

export const repositoryOf = (listing: Listing): string => listing.repository ?? listing.status.project;

export function newsOf({ topic, status, request, news }: Listing): string {
  const what = request ? `asks: ${request.title}` : news?.kind === 'failed' ? 'failed' : 'is done';
  return showControls(`"${oneLine(topic, 24) || status.conversation}" ${what}`);
}

/** What a frontend says of itself as it joins. */
export interface Hello {
  tmux?: TmuxAddress;
}

export interface ServedLink {
  /** Resolves once the core has the command. */
  send(command: Command): unknown;
  /** `switching`: the frontend goes on with another conversation. Resolves once the core has ended, if it does. */
  close(switching?: boolean): unknown;
}

export interface Shared {
  /** Without `hello` the link only delivers commands, and is no reason for the core to live on. */
  connect(receive: (event: Event) => void, hello?: Hello): ServedLink;
  describe(): Listing | Promise<Listing | undefined>;
  /** `hear` gets the listing now, and whenever its gist changes. Returns how to stop. */
  watch(hear: (listing: Listing) => void): () => void;
  /** A frontend in Neovim names that Neovim's socket. */
  offerEditor(socket: string): void;
}

export const conversationSocket = (pid: number): string => socketPath(`${pid}.sock`);

/** The function that it returns ends the sharing. */
export function share(conversation: Shared, path = conversationSocket(process.pid)): Promise<() => void> {
  return listenPrivately(path, (socket) => serve(socket, conversation));
}

function serve(socket: Socket, conversation: Shared): void {
  let link: ServedLink | undefined;
  let stopWatching: (() => void) | undefined;
  let joined = false;
  const batcher = new EventBatcher((events) => {
    const behind = socket.writableLength > MAX_BACKLOG_BYTES;
    if (!behind) return rpc.notify('events', events);
    if (joined) socket.once('drain', join);
    joined = false;
  });
  const receive = (event: Event): void => {
    if (joined) batcher.add(event);
  };
  let hello: Hello = {};
  const join = (): void => {
    const before = link;
    joined = true;
    link = conversation.connect(receive, hello);
    before?.close();
  };
  const methods: Methods = {
    describe: async () => plain(await conversation.describe()),
    watch() {
      stopWatching ??= conversation.watch((listing) => rpc.notify('listing', plain(listing)));
    },
    join(value) {
      hello = parseHello(value);
      join();
    },
    leave: async (switching) => void (await link?.close(switching === true)),
    async command(value) {
      const command = parseCommand(value);
      link ??= conversation.connect(receive);
      await link.send(command);
    },
    editor: (path) => typeof path === 'string' && conversation.offerEditor(path),
  };
  const rpc: Rpc = new Rpc(socket, methods, (error) =>
    batcher.add({ type: 'error', message: messageOf(error) }),
  );
  void rpc.closed.then(() => {
    stopWatching?.();
    link?.close();
  });
}
