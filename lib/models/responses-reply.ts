// Puts a reply together from the events of a Responses stream.
import { APIError } from 'openai';
import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import type { Reply, StreamOptions } from './model.ts';
import { callBlock } from './openai-calls.ts';
import type { Kept } from './responses-request.ts';

const keeping = (kept: Kept): { opaque: { responses: Kept } } => ({ opaque: { responses: kept } });

export class ResponsesReply {
  private readonly items: ResponseOutputItem[] = [];
  private response?: Response;

  constructor(private readonly onText: StreamOptions['onText']) {}

  add(event: ResponseStreamEvent): void {
    switch (event.type) {
      case 'response.output_text.delta':
        this.onText('text', event.delta);
        break;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        this.onText('thinking', event.delta);
        break;
      case 'response.reasoning_summary_part.added':
        if (event.summary_index) this.onText('thinking', '\n\n');
        break;
      case 'response.output_item.done':
        this.items.push(event.item);
        break;
      case 'response.completed':
      case 'response.incomplete':
        this.response = event.response;
        break;
      case 'response.failed':
        throw new APIError(
          undefined,
          event.response.error ?? { message: 'It failed.' },
          undefined,
          undefined,
        );
      case 'error':
        throw new APIError(undefined, event, undefined, undefined);
    }
  }

  /** Undefined if the stream ended before the reply did. */
  finish(): Reply | undefined {
    if (!this.response) return undefined;
    const { usage, incomplete_details, output } = this.response;
    const cacheRead = usage?.input_tokens_details?.cached_tokens ?? 0;
    const cacheWrite = usage?.input_tokens_details?.cache_write_tokens ?? 0;
    const input = (usage?.input_tokens ?? 0) - cacheRead - cacheWrite;
    const cut = this.response.status === 'incomplete';
    const reply: Reply = {
      content: [],
      stop: cut ? 'cut' : 'end',
      unfinished: [],
      usage: { input, output: usage?.output_tokens ?? 0, cacheRead, cacheWrite },
    };
    // Some servers list the items only at the end, and some only on the way.
    for (const item of output?.length > this.items.length ? output : this.items) take(item, reply, cut);
    if (incomplete_details?.reason === 'content_filter')
      reply.detail ??= "The server's content filter stopped it.";
    return reply.detail ? { ...reply, stop: 'refusal' } : reply;
  }
}

function take(item: ResponseOutputItem, reply: Reply, cut: boolean): void {
  if (item.type === 'reasoning') {
    const text = [...(item.summary ?? []), ...(item.content ?? [])].map((part) => part.text).join('\n\n');
    // With neither, the item is only an id, of something that the server did not store.
    const stands = item.encrypted_content || item.content?.length;
    reply.content.push({ type: 'thinking', text, ...(stands && { opaque: { responses: item } }) });
  } else if (item.type === 'message') {
    let text = '';
    for (const part of item.content)
      if (part.type === 'refusal') reply.detail = part.refusal;
      else text += part.text;
    if (text.trim())
      reply.content.push({ type: 'text', text, ...keeping({ id: item.id, phase: item.phase }) });
  } else if (item.type === 'function_call') {
    const { call, whole } = callBlock(item.name, item.status === 'incomplete' ? '' : item.arguments, cut);
    if (!whole) reply.unfinished.push(call.id);
    if (!cut) reply.stop = 'tools';
    reply.content.push({ ...call, ...keeping({ id: item.id, callId: item.call_id }) });
  }
}
