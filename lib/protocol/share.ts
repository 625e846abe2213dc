// The socket through which other frontends join a conversation.
import type { Socket } from 'node:net';
import { socketPath } from '../base/folders.ts';
import { EventBatcher, plain } from './batch.ts';
import { parseCommand } from './commands.ts';
import type { Event, Link, Request, Status } from './messages.ts';
import { Rpc } from './rpc.ts';
import { listenPrivately } from './sockets.ts';

/** How far a frontend may fall behind before it gets no more events, but a snapshot when it reads again. */
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;

/** What a running conversation says of itself. */
export interface Listing {
  version: number;
  pid: number;
  status: Status;
  /** The start of the first prompt. */
  topic: string;
  /** `since` is in milliseconds of the wall clock. */
  request?: { id: number; kind: Request['kind']; title: string; since: number };
  /** The server's socket, and the pane of the frontend that hosts it. */
  tmux?: { server: string; pane: string };
}

export interface Shared {
  connect(receive: (event: Event) => void): Link;
  describe(): Listing;
  /** A frontend in Neovim names that Neovim's socket. */
  offerEditor(socket: string): void;
}

export const conversationSocket = (pid: number): string => socketPath(`${pid}.sock`);

/** The function that it returns ends the sharing. */
export function share(conversation: Shared): Promise<() => void> {
  return listenPrivately(conversationSocket(process.pid), (socket) => serve(socket, conversation));
}

function serve(socket: Socket, conversation: Shared): void {
  let link: Link | undefined;
  let watching = false;
  const batcher = new EventBatcher((events) => {
    const behind = socket.writableLength > MAX_BACKLOG_BYTES;
    if (!behind) return rpc.notify('events', events);
    if (watching) socket.once('drain', join);
    watching = false;
  });
  const connect = (): Link => conversation.connect((event) => watching && batcher.add(event));
  const join = (): void => {
    link?.close();
    watching = true;
    link = connect();
  };
  const rpc: Rpc = new Rpc(socket, {
    describe: () => plain(conversation.describe()),
    join,
    command(value) {
      const command = parseCommand(value);
      link ??= connect();
      link.send(command);
    },
    editor: (path) => typeof path === 'string' && conversation.offerEditor(path),
  });
  void rpc.closed.then(() => link?.close());
}
