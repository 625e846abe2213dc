import { parseCommand } from '../protocol/commands.ts';
import type { Event, Link, Request } from '../protocol/messages.ts';
import type { NvimConnection } from './connection.ts';

/** A Neovim without the plugin shows nothing. */
const callGuest = (name: string): string => `
  local has_plugin, guest = pcall(require, "kiwi.guest")
  if has_plugin then guest.${name}(...) end`;

export const canShowRequests = (connection: NvimConnection): Promise<boolean> =>
  connection.lua<boolean>('return (pcall(require, "kiwi.guest"))').catch(() => false);

export interface Showing {
  isWanted(): boolean;
  /** The conversation has no frontend of its own, so it is shown even in a Neovim that has another. */
  insists?: boolean;
}

/**
 * Shows approvals and reviews in the Neovim whose buffers are in use, though it has not joined the conversation,
 * and takes its answers. That does not make it a frontend, which would keep the conversation running.
 */
export async function showRequests(
  connection: NvimConnection,
  connect: (receive: (event: Event) => void) => Link,
  { isWanted, insists = false }: Showing,
): Promise<void> {
  const channel = await connection.channel();
  let conversation = '';
  let shown = false;
  /** An answer from this Neovim leads to the next question: a reason, or a rule to keep. */
  let asksMore = false;
  const show = (request: Request | undefined): void => {
    const { kind } = request ?? {};
    const shows = (kind === 'approve' || kind === 'review' || (kind === 'input' && asksMore)) && isWanted();
    if (kind && kind !== 'input') asksMore = false;
    if (shows) connection.post(callGuest('show'), channel, conversation, request, insists);
    else if (shown) connection.post(callGuest('show'), channel, conversation);
    shown = shows;
  };
  const link = connect((event) => {
    if (event.type === 'snapshot') conversation = event.status.conversation;
    if (event.type === 'snapshot' || event.type === 'request') show(event.request);
    else if (event.type === 'settled') show(undefined);
    else if (event.type === 'checked' && shown) connection.post(callGuest('annotate'), channel, event.check);
    else if (event.type === 'turn_end') asksMore = false;
  });
  connection.onNotification('kiwi', (value) => {
    try {
      const command = parseCommand(value);
      if (command.type === 'answer') asksMore ||= ['always', 'reason'].includes(command.answer.choice);
      link.send(command);
    } catch {
      // From a plugin of another version. The request stays open in the frontend.
    }
  });
  await connection.closed;
  link.close();
}
