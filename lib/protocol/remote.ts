// The other end of share.ts: finding running conversations, and joining one.
import { readdir, rm } from 'node:fs/promises';
import { within } from '../base/abort.ts';
import { hasCode, KiwiError } from '../base/errors.ts';
import { socketPath } from '../base/folders.ts';
import { plain } from './batch.ts';
import { type Command, type Event, PROTOCOL_VERSION } from './messages.ts';
import { type Methods, Rpc } from './rpc.ts';
import { conversationSocket, type Hello, type Listing } from './share.ts';
import { dial, isRunning } from './sockets.ts';

/** A core that is suspended accepts connections and never answers. */
const DESCRIBE_TIMEOUT_MS = 2000;
/** How long a frontend that closes waits for its core to stop what it runs. */
const LEAVE_TIMEOUT_MS = 10_000;

/** The cores that have a socket. Some may have been killed. */
export async function runningPids(): Promise<number[]> {
  const names = await readdir(socketPath()).catch(() => []);
  return names
    .flatMap((name) => name.match(/^\d+(?=\.sock$)/) ?? [])
    .map(Number)
    .sort((a, b) => a - b);
}

/** Every conversation of this user that answers, in any project. */
export async function listConversations(): Promise<Listing[]> {
  const listings = await Promise.all((await runningPids()).map(describe));
  return listings.filter((listing) => listing !== undefined);
}

/** `ended` resolves when the core has gone or `stop` was called. */
export function watchConversation(
  pid: number,
  hear: (listing: Listing) => void,
): { ended: Promise<void>; stop(): void } {
  const reached = dial(conversationSocket(pid)).then(
    (socket) => new Rpc(socket, { listing: (listing) => hear(listing as Listing) }),
    () => undefined,
  );
  // A request, since an older core would hang up on a notification that it does not know.
  void reached.then((rpc) => rpc?.request('watch')).catch(() => {});
  return { ended: reached.then((rpc) => rpc?.closed), stop: () => void reached.then((rpc) => rpc?.close()) };
}

async function describe(pid: number): Promise<Listing | undefined> {
  let rpc: Rpc | undefined;
  try {
    rpc = new Rpc(await dial(conversationSocket(pid)));
    const listing = await within(DESCRIBE_TIMEOUT_MS, rpc.request<Listing>('describe'));
    return typeof listing?.status?.conversation === 'string' ? listing : undefined;
  } catch (error) {
    if (hasCode(error, 'ECONNREFUSED') && !isRunning(pid)) await rm(conversationSocket(pid)).catch(() => {});
    return undefined;
  } finally {
    rpc?.close();
  }
}

async function reach(listing: Listing, methods?: Methods): Promise<Rpc> {
  const name = `Conversation ${listing.status.conversation}`;
  if (listing.version !== PROTOCOL_VERSION)
    throw new KiwiError(
      `${name} runs in another version of Kiwi. End it with \`kill ${listing.pid}\`, and resume it with \`kiwi --resume ${listing.status.conversation}\`.`,
    );
  const socket = await dial(listing.socket ?? conversationSocket(listing.pid)).catch(() => {
    throw new KiwiError(`${name} has just ended. \`kiwi --continue\` resumes it.`);
  });
  return new Rpc(socket, methods);
}

/** Hands over one command without joining. */
export async function deliver(listing: Listing, command: Command): Promise<void> {
  const rpc = await reach(listing);
  await rpc.request('command', plain(command)).finally(() => rpc.close());
}

export interface RemoteLink {
  /** Resolves when the snapshot has come, or the core has gone. */
  greeted: Promise<void>;
  /** Resolves when either side has hung up. */
  closed: Promise<void>;
  send(command: Command): void;
  offerEditor(socket: string): void;
  /** Whether the core has no work and no other frontend. */
  isSpare(): Promise<boolean>;
  leave(switching: boolean): Promise<void>;
}

export async function joinConversation(
  listing: Listing,
  hello: Hello,
  receive: (event: Event) => void,
): Promise<RemoteLink> {
  let greet = (): void => {};
  const rpc = await reach(listing, {
    events(events) {
      for (const event of events as Event[]) receive(event);
      greet();
    },
  });
  rpc.notify('join', plain(hello));
  return {
    greeted: new Promise((resolve) => {
      greet = resolve;
      void rpc.closed.then(resolve);
    }),
    closed: rpc.closed,
    send(command) {
      rpc.notify('command', plain(command));
      const isOlderCore = listing.attached === undefined;
      if (isOlderCore && command.type === 'submit' && command.id)
        receive({ type: 'accepted', id: command.id });
    },
    offerEditor: (socket) => rpc.notify('editor', socket),
    async isSpare() {
      const now = await describe(listing.pid);
      return now?.attached === 1 && !now.busy && now.status.state === 'idle';
    },
    async leave(switching) {
      await within(LEAVE_TIMEOUT_MS, rpc.request('leave', switching)).catch(() => {});
      rpc.close();
    },
  };
}
