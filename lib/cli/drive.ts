// `kiwi --detach`, `send`, `answer` and `status`: one exchange with a running conversation.

import { KiwiError, UsageError } from '../base/errors.ts';
import { findProjectDirs } from '../base/project-dirs.ts';
import { showControls } from '../base/text/controls.ts';
import {
  chooseConversation,
  inWindow,
  listingLine,
  ofRepository,
  refuseKiwiCommand,
  waiting,
  withId,
} from '../client/choose.ts';
import { withNewCore } from '../client/launch.ts';
import { FRESH_MS } from '../protocol/messages.ts';
import { deliver, listConversations } from '../protocol/remote.ts';
import type { Listing } from '../protocol/share.ts';
import { type Caller, callerOf, onBehalfOf } from '../tmux/caller.ts';
import { isInStatusLine } from '../tmux/segment.ts';
import type { TmuxAddress } from '../tmux/tmux.ts';
import type { Options } from './options.ts';

function meant(caller: Caller, id: string | undefined, usage: string): Promise<Listing> {
  return chooseConversation({
    id,
    project: findProjectDirs(caller.cwd).project,
    near: caller.address,
    usage,
  });
}

export async function runDetached(prompt: string, options: Options): Promise<number> {
  refuseKiwiCommand('--detach');
  if (!prompt.trim())
    throw new UsageError('--detach needs a prompt, as in: kiwi --detach "fix the failing test"');
  return withNewCore(process.cwd(), { options, detached: true }, async (listing) => {
    await deliver(listing, { type: 'submit', text: prompt });
    console.log(listing.status.conversation);
    return 0;
  });
}

export async function runSend(text: string, flags: { id?: string }): Promise<number> {
  refuseKiwiCommand('send');
  if (!text.trim()) throw new UsageError('There is nothing to send. Usage: kiwi send TEXT');
  await deliver(await meant(await callerOf(), flags.id, 'kiwi send --id ID TEXT'), { type: 'submit', text });
  return 0;
}

/** None while this window has a conversation at work: then a key was meant for that one, if too late. */
async function waitingElsewhere(address: TmuxAddress): Promise<Listing[]> {
  const running = await listConversations();
  const here = await inWindow(running, address);
  return here.some(({ status }) => status.state !== 'idle') ? [] : waiting(running);
}

export async function runAnswer(choice: string, flags: { id?: string; from?: string }): Promise<number> {
  refuseKiwiCommand('answer');
  if (choice !== 'yes' && choice !== 'no' && choice !== 'all')
    throw new UsageError(`"${showControls(choice)}" is no answer. Usage: kiwi answer yes|no|all`);
  return onBehalfOf(flags.from, async (caller) => {
    const { cwd, address } = caller;
    const elsewhere = flags.from && !flags.id && address ? await waitingElsewhere(address) : [];
    const [first] = elsewhere;
    // A key answers only what the user can read. Otherwise it shows it.
    if (first && address && (elsewhere.length > 1 || !(await isInStatusLine(address, first))))
      return (await import('./pane.ts')).showInPopup({ cwd, address }, { id: first.status.conversation }, {});
    const listing = first ?? (await meant(caller, flags.id, `kiwi answer --id ID ${choice}`));
    const { request } = listing;
    if (!request) throw new KiwiError('No approval is waiting.');
    const title = showControls(request.title);
    if (request.kind !== 'approve')
      throw new KiwiError(`"${title}" is not an approval. Answer it in the pane or in Neovim.`);
    // The second press of a binding must not answer the request that the first one brought on.
    if (request.since + (flags.from === undefined ? 0 : FRESH_MS) > performance.timeOrigin)
      throw new KiwiError(`"${title}" has only just been asked. Read it, then answer again.`);
    await deliver(listing, { type: 'answer', id: request.id, answer: { choice } });
    return `${choice === 'no' ? 'Refused' : 'Approved'}: ${title}`;
  });
}

export async function runStatus(id: string | undefined, options: Options): Promise<number> {
  const dirs = findProjectDirs(process.cwd());
  const running = await listConversations();
  const listings = id ? withId(running, id) : ofRepository(running, dirs);
  if (options.output === 'json') console.log(JSON.stringify(listings.map(record)));
  else if (options.output === 'jsonl')
    for (const listing of listings) console.log(JSON.stringify(record(listing)));
  else if (listings.length > 0) console.log(listings.map(report).join('\n'));
  if (listings.length > 0) return 0;
  throw new KiwiError(
    id ? `No running conversation has the id ${id}.` : `No conversation is running in ${dirs.project}.`,
  );
}

function record({ status, pid, topic, request, branch, attached }: Listing): object {
  const { meters: _meters, canBackground: _canBackground, ...facts } = status;
  return {
    id: status.conversation,
    ...facts,
    pid,
    topic,
    branch,
    attached,
    request: request && { kind: request.kind, title: request.title },
  };
}

function report(listing: Listing): string {
  const { status, request } = listing;
  const unseen = listing.attached === 0 && 'detached';
  const facts = [
    `${status.mode} mode`,
    status.model,
    listing.branch,
    unseen,
    status.editor,
    ...status.meters,
    status.activity,
  ];
  const lines = [listingLine(listing), `  ${facts.filter(Boolean).join(', ')}`];
  if (request) lines.push(`  asks: ${request.title}`);
  return showControls(lines.join('\n'));
}
