// The other end of share.ts: finding running conversations, and joining one.
import { readdir, rm } from 'node:fs/promises';
import { hasCode, KiwiError } from '../base/errors.ts';
import { socketPath } from '../base/folders.ts';
import { plain } from './batch.ts';
import { type Command, type Event, type Link, PROTOCOL_VERSION } from './messages.ts';
import { type Methods, Rpc } from './rpc.ts';
import { conversationSocket, type Listing } from './share.ts';
import { dial, isRunning, within } from './sockets.ts';

/** A host that is suspended accepts connections and never answers. */
const DESCRIBE_TIMEOUT_MS = 2000;

/** Every conversation of this user that answers, in any project. */
export async function listConversations(): Promise<Listing[]> {
  const names = await readdir(socketPath()).catch(() => []);
  const pids = names.flatMap((name) => name.match(/^\d+(?=\.sock$)/) ?? []).map(Number);
  const listings = await Promise.all(pids.sort((a, b) => a - b).map(describe));
  return listings.filter((listing) => listing !== undefined);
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
    throw new KiwiError(`${name} runs in another version of Kiwi. Restart it with \`kiwi --continue\`.`);
  const socket = await dial(conversationSocket(listing.pid)).catch(() => {
    throw new KiwiError(`${name} has just ended. \`kiwi --continue\` resumes it.`);
  });
  return new Rpc(socket, methods);
}

/** Hands over one command without joining. */
export async function deliver(listing: Listing, command: Command): Promise<void> {
  const rpc = await reach(listing);
  await rpc.request('command', plain(command)).finally(() => rpc.close());
}

export interface RemoteLink extends Link {
  /** Resolves when either side has hung up. */
  closed: Promise<void>;
  offerEditor(socket: string): void;
}

export async function joinConversation(
  listing: Listing,
  receive: (event: Event) => void,
): Promise<RemoteLink> {
  const rpc = await reach(listing, { events: (events) => (events as Event[]).forEach(receive) });
  rpc.notify('join');
  return {
    closed: rpc.closed,
    send: (command) => rpc.notify('command', plain(command)),
    offerEditor: (socket) => rpc.notify('editor', socket),
    close: () => rpc.close(),
  };
}
