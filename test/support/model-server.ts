// A scripted, strict Messages API on loopback. It needs no test runner, so the demo and benchmark share it.
import { randomUUID } from 'node:crypto';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { requestFault, signatures } from './model-rules.ts';
import { type Body, nextStep, type Script, type Step } from './model-script.ts';

export const TEST_KEY = 'sk-ant-test-0123456789abcdef';

function sendError(
  response: ServerResponse,
  { status, type, message, code, headers }: NonNullable<Step['error']>,
) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  const details = code ? { error_code: code } : undefined;
  response.end(JSON.stringify({ type: 'error', error: { type, message, details }, request_id: 'req_test' }));
}

async function stream(response: ServerResponse, step: Step, body: Body, tokens: number) {
  const send = (type: string, data: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  let index = 0;
  const block = async (start: object, deltas: object[]) => {
    send('content_block_start', { index, content_block: start });
    for (const delta of deltas) {
      send('content_block_delta', { index, delta });
      if (step.pace) await sleep(step.pace);
    }
    send('content_block_stop', { index: index++ });
  };
  const words = (text: string) => text.match(/\s*\S+|\s+/g) ?? [];

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const cached = body.messages.length > 1 ? Math.floor(tokens * 0.9) : 0;
  const usage = {
    input_tokens: tokens - cached,
    cache_read_input_tokens: cached,
    cache_creation_input_tokens: null,
  };
  const message = { id: 'msg_test', type: 'message', role: 'assistant', model: body.model, content: [] };
  send('message_start', { message: { ...message, usage: { ...usage, output_tokens: 1 } } });
  send('ping');
  if (step.thinking !== undefined)
    await block({ type: 'thinking', thinking: '', signature: '' }, [
      ...words(step.thinking).map((thinking) => ({ type: 'thinking_delta', thinking })),
      { type: 'signature_delta', signature: signatures(body).at(-1) },
    ]);
  if (step.text !== undefined)
    await block(
      { type: 'text', text: '' },
      words(step.text).map((text) => ({ type: 'text_delta', text })),
    );
  for (const { name, input, json = JSON.stringify(input ?? {}) } of step.calls ?? [])
    await block(
      { type: 'tool_use', id: `toolu_${randomUUID()}`, name, input: {} },
      [json.slice(0, 5), json.slice(5)].map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    );
  await step.until;
  if (step.fault === 'silent') return;
  if (step.fault === 'overloaded')
    send('error', { error: { type: 'overloaded_error', message: 'Overloaded' } });
  if (!step.fault) {
    const stop_reason = step.stop ?? (step.calls?.length ? 'tool_use' : 'end_turn');
    const stop_details =
      stop_reason === 'refusal' ? { category: 'cyber', explanation: 'Scripted refusal.' } : null;
    send('message_delta', { delta: { stop_reason, stop_details }, usage: { output_tokens: 40 } });
    send('message_stop');
  }
  response.end();
}

export interface ModelOptions {
  /** Longer requests, at four bytes a token, are refused as too long. */
  window?: number;
  /** False keeps only the last request, for long runs. */
  keepRequests?: boolean;
}

export async function serveModel(script: Script, { window = 1e6, keepRequests = true }: ModelOptions = {}) {
  const requests: Body[] = [];
  const rejections: string[] = [];
  let paused = false;
  const server = createServer({ noDelay: true }, async (request, response) => {
    const raw = await readText(request).catch(() => undefined);
    if (raw === undefined) return;
    const refuse = (status: number, type: string, message: string) =>
      sendError(response, { status, type, message });
    if (request.headers.authorization !== `Bearer ${TEST_KEY}` && request.headers['x-api-key'] !== TEST_KEY)
      return refuse(401, 'authentication_error', 'invalid API key');
    if (request.url?.startsWith('/v1/models')) {
      const data = ['claude-sonnet-5-6', 'claude-opus-5-6', 'claude-haiku-5-5'].map((id) => ({
        id,
        type: 'model',
      }));
      return response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ data, has_more: false }));
    }
    if (!request.url?.startsWith('/v1/messages')) return refuse(404, 'not_found_error', 'Not found');
    const body = JSON.parse(raw);
    const fault = requestFault({ ...body, paused }, raw);
    if (fault) {
      rejections.push(fault);
      return refuse(400, 'invalid_request_error', fault);
    }
    const tokens = Math.ceil(raw.length / 4);
    if (tokens > window)
      return refuse(400, 'invalid_request_error', `prompt is too long: ${tokens} tokens > ${window} maximum`);
    if (!keepRequests) requests.length = 0;
    requests.push(body);
    const step = await nextStep(script, body);
    paused = step.stop === 'pause_turn';
    if (step.error) return sendError(response, step.error);
    await stream(response, step, body, step.inputTokens ?? tokens);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: TEST_KEY },
    /** The bodies of accepted requests. */
    requests,
    /** Why requests were answered with 400, as the real service would. */
    rejections,
    /** The tool results in the last request, oldest first. */
    results: () => resultsOf(requests.at(-1)),
    /** All the user's text in the last request, with Kiwi's notes. */
    userText: () => userTextOf(requests.at(-1)),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

const textOf = (blocks: Body[]): string =>
  blocks
    .filter((block) => block.type === 'text')
    .map((block) => block.text)
    .join('\n');
const userBlocks = (request: Body): Body[] =>
  (request?.messages ?? []).flatMap((message: Body) => (message.role === 'user' ? message.content : []));

export const userTextOf = (request: Body): string => textOf(userBlocks(request));

export const resultsOf = (request: Body): { text: string; isError: boolean; content: Body[] }[] =>
  userBlocks(request)
    .filter((block) => block.type === 'tool_result')
    .map(({ content, is_error }) => ({ text: textOf(content), isError: Boolean(is_error), content }));
