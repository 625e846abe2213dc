// A scripted model in the three protocols that the outside agents speak. It checks nothing: the requests are theirs.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import type { Body, Step } from '../support/model-script.ts';

function messages({ text, calls: [call] = [] }: Step, id: number) {
  const usage = { input_tokens: 100, output_tokens: 10 };
  const [block, delta] = call
    ? [
        { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ];
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'm', content: [], usage };
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

function responses({ text, calls: [call] = [] }: Step, id: number) {
  const [name, namespace] = call?.name.split(' in ') ?? [];
  const called = { call_id: `call_${id}`, name, namespace };
  const item = !call
    ? { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] }
    : typeof call.input === 'string'
      ? { type: 'custom_tool_call', ...called, input: call.input }
      : { type: 'function_call', ...called, arguments: JSON.stringify(call.input) };
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  return [
    { type: 'response.created', response: { id: `resp_${id}` } },
    ...(call
      ? []
      : [
          { type: 'response.output_item.added', item: { ...item, content: [] } },
          { type: 'response.output_text.delta', delta: text },
        ]),
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: `resp_${id}`, usage } },
  ];
}

function gemini({ text, calls: [call] = [] }: Step) {
  const parts = [call ? { functionCall: { name: call.name, args: call.input } } : { text }];
  const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 };
  return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata }];
}

/** Plays `script`, to which a test may add. A request on the side, as for a title, takes no step of it. */
export async function serveAgentsModel(script: Step[]) {
  const requests: Body[] = [];
  let id = 0;
  const server = createServer(async (request, response) => {
    const { url = '' } = request;
    const body = JSON.parse((await readText(request)) || '{}');
    const speak = /\/messages(\?|$)/.test(url)
      ? messages
      : url.endsWith('/responses')
        ? responses
        : /generateContent/i.test(url) && gemini;
    if (!speak) return response.writeHead(404).end('{}');
    const isMain = body.input
      ? !body.text?.format && !/compaction/.test(request.headers['x-codex-turn-metadata'] as string)
      : body.tools?.length > 0;
    if (isMain) requests.push(body);
    const step = (isMain && script.shift()) || { text: isMain ? 'The script has ended.' : 'Aside' };
    await step.until;
    const events: Body[] = speak(step, ++id);
    if (url.includes(':generateContent'))
      return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(events[0]));
    const frame = (event: Body) =>
      `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.map(frame).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    /** The last request, as JSON. */
    heard: () => JSON.stringify(requests.at(-1)),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
