// A request's JSON. Every step sends the whole history again, so the bytes of its settled part are kept.
import type { Message, ModelRequest } from './model.ts';

/** How many of the last messages may look different in the next request, as cache marks move. */
const UNSETTLED = 3;

interface Kept {
  head: string;
  messages: Message[];
  bytes: Buffer;
  /** Of `head` and `messages`. What lies beyond is the rest of the last request. */
  length: number;
}

/** By a history's first message, which a new segment replaces. */
const kept = new WeakMap<Message, Kept>();

/** No wire form of a message depends on what came before such a one. */
const beginsAfresh = ({ role, content }: Message): boolean =>
  role === 'assistant' &&
  content.some((block) => block.type === 'call' || (block.type === 'text' && block.text));

function write(into: Kept, at: number, items: unknown[], end = ''): number {
  const comma = items.length && into.bytes[at - 1] !== '['.charCodeAt(0) ? ',' : '';
  const text = comma + JSON.stringify(items).slice(1, -1) + end;
  const needed = at + Buffer.byteLength(text);
  if (needed > into.bytes.length) into.bytes = Buffer.concat([into.bytes.subarray(0, at)], 2 * needed);
  return at + into.bytes.write(text, at);
}

/**
 * The arguments for an SDK's `create` that send `build(request)`, whose field `list` has the history. The bytes are
 * good until the next request of that history.
 */
export function sdkArguments<List extends string, Params extends { [key in List]?: unknown }>(
  request: ModelRequest,
  list: List,
  build: (request: ModelRequest) => Params,
  signal: AbortSignal,
): [Params, { signal: AbortSignal; fetchOptions: object }] {
  const { messages } = request;
  const params = build({ ...request, messages: [] });
  const { [list]: lead, ...rest } = params;
  const head = JSON.stringify({ ...rest, [list]: lead }).slice(0, -']}'.length);
  const settled = Math.max(
    0,
    messages.findLastIndex((message, index) => index <= messages.length - UNSETTLED && beginsAfresh(message)),
  );

  let known = messages[0] && kept.get(messages[0]);
  if (
    known?.head !== head ||
    known.messages.length > settled ||
    known.messages.some((message, index) => message !== messages[index]) ||
    !beginsAfresh(messages[known.messages.length] as Message)
  ) {
    const bytes = Buffer.from(head);
    known = { head, messages: [], bytes, length: bytes.length };
    if (messages[0]) kept.set(messages[0], known);
  }
  const itemsOf = (part: Message[]) =>
    (build({ ...request, messages: part })[list] as unknown[]).slice((lead as unknown[]).length);
  const fresh = itemsOf(messages.slice(known.messages.length));
  const tail = fresh.splice(fresh.length - itemsOf(messages.slice(settled)).length);
  known.length = write(known, known.length, fresh);
  for (const message of messages.slice(known.messages.length, settled)) known.messages.push(message);
  const end = write(known, known.length, tail, ']}');
  return [params, { signal, fetchOptions: { body: known.bytes.subarray(0, end) } }];
}
