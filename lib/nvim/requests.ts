import { parseCommand } from '../protocol/commands.ts';
import type { Event, Link, Request } from '../protocol/messages.ts';
import type { NvimConnection } from './connection.ts';

/** A Neovim without the plugin shows nothing. */
const SHOW = `
  local has_plugin, guest = pcall(require, "kiwi.guest")
  if has_plugin then guest.show(...) end`;

/**
 * Shows approvals and reviews in the Neovim whose buffers are in use, though it has not joined the conversation,
 * and takes its answers. That does not make it a frontend, which would keep the conversation running.
 */
export async function showRequests(
  connection: NvimConnection,
  connect: (receive: (event: Event) => void) => Link,
  isAttended: () => boolean,
): Promise<void> {
  const channel = await connection.channel();
  let conversation = '';
  let shown = false;
  const show = (request: Request | undefined): void => {
    const isWanted = (request?.kind === 'approve' || request?.kind === 'review') && isAttended();
    if (isWanted) connection.post(SHOW, channel, conversation, request);
    else if (shown) connection.post(SHOW, channel, conversation);
    shown = isWanted;
  };
  const link = connect((event) => {
    if (event.type === 'snapshot') conversation = event.status.conversation;
    if (event.type === 'snapshot' || event.type === 'request') show(event.request);
    else if (event.type === 'settled') show(undefined);
  });
  connection.onNotification('kiwi', (command) => {
    try {
      link.send(parseCommand(command));
    } catch {
      // From a plugin of another version. The request stays open in the frontend.
    }
  });
  await connection.closed;
  link.close();
}
