// A scripted, strict chat-completions server. A script sees requests in the shape of the Messages API, so
// the same one plays on both.
import type { ServerResponse } from 'node:http';
import { onTestFinished } from 'vitest';
import { type ChatService, localServer, words } from './chat-services.ts';
import { sendJson, startHttp } from './http.ts';
import { type Body, nextStep, type Script, type Step } from './model-script.ts';
import { resultsOf, userTextOf } from './model-server.ts';

export const CHAT_KEY = 'sk-test-chat-0123456789';

type Call = { id: string; name: string; json: string };
const opening = ({ id, name }: Call, index: number) => ({
  index,
  id,
  type: 'function',
  function: { name, arguments: '' },
});
const halves = ({ json }: Call) =>
  [json.slice(0, 5), json.slice(5)].map((part) => ({ function: { arguments: part } }));
const standard = (calls: Call[]): Body[] =>
  calls.flatMap((call, index) => [opening(call, index), ...halves(call).map((half) => ({ index, ...half }))]);
const whole = ({ name, json }: Call) => ({ function: { name, arguments: json } });

/** The ways in which servers and proxies have been reported to stream tool calls. */
export const DIALECTS = {
  standard,
  'whole calls': (calls) => calls.map((call, index) => ({ index, id: call.id, ...whole(call) })),
  'no ids': (calls) => standard(calls).map(({ id, ...delta }) => delta),
  'no index': (calls) => standard(calls).map(({ index, ...delta }) => delta),
  'neither id nor index': (calls) => standard(calls).map(({ id, index, ...delta }) => delta),
  'index always 0': (calls) => standard(calls).map((delta) => ({ ...delta, index: 0 })),
  'index from 1': (calls) => standard(calls).map((delta) => ({ ...delta, index: delta.index + 1 })),
  'id and name repeated': (calls) =>
    standard(calls).map(({ index, function: part }) => ({
      index,
      id: calls[index].id,
      function: { ...part, name: calls[index].name },
    })),
  'empty and null fields': (calls) =>
    standard(calls).map((delta) => ({ id: '', ...delta, function: { name: null, ...delta.function } })),
  'one id for all': (calls) => calls.map((call) => ({ index: 0, id: 'functions.tool:0', ...whole(call) })),
  interleaved: (calls) => [
    ...calls.map(opening),
    ...[0, 1].flatMap((half) => calls.map((call, index) => ({ index, ...halves(call)[half] }))),
  ],
  'object arguments': (calls) =>
    calls.map(({ id, name, json }, index) => ({
      index,
      id,
      function: { name, arguments: JSON.parse(json) },
    })),
} satisfies Record<string, (calls: Call[]) => Body[]>;

const FINISH: Record<string, string> = { max_tokens: 'length', refusal: 'content_filter', end_turn: 'stop' };
const NAME = /^[\w-]{1,64}$/;

function requestFault(body: Body, raw: string, service: ChatService): string | undefined {
  if (!body.model || !body.stream) return 'model and stream are required';
  if (/(?<!\\)(\\\\)*\\ud[89a-f]/i.test(raw)) return 'lone surrogate';
  if (body.tools?.length === 0) return 'tools: [] is too short';
  if (
    body.tools?.some(
      (tool: Body) => !NAME.test(tool.function.name) || tool.function.parameters.type !== 'object',
    )
  )
    return 'tools: invalid function';
  const [refused] = service.refusedInTools?.exec(JSON.stringify(body.tools ?? [])) ?? [];
  if (refused) return `tools: cannot have ${refused}`;
  let open: string[] = [];
  for (const [
    index,
    { role, content, tool_calls: calls, tool_call_id: id, ...rest },
  ] of body.messages.entries()) {
    const at = `messages[${index}]`;
    const unknown = Object.keys(rest).find(
      (field) => role !== 'assistant' || !service.fields.includes(field),
    );
    if (unknown) return `${at}: unknown field ${unknown}`;
    if (!content?.length && !calls?.length) return `${at}: content is required`;
    if (role === 'system' && index) return `${at}: the system message must come first`;
    if (role === 'tool' && (!open.includes(id) || typeof content !== 'string'))
      return `${at}: a tool message must be text that answers a call`;
    if (role !== 'tool' && open.length) return `${at}: a call was not answered`;
    open = role === 'tool' ? open.filter((each) => each !== id) : (calls ?? []).map((call: Body) => call.id);
    if (open.some((each) => each.length > 40) || new Set(open).size < open.length)
      return `${at}: invalid call id`;
    if (
      calls?.some(
        (call: Body) => typeof call.function.arguments !== 'string' || !NAME.test(call.function.name),
      )
    )
      return `${at}: invalid call`;
  }
  return open.length ? 'a call was not answered' : service.fault?.(body.messages);
}

function asMessagesRequest(body: Body): Body {
  const blocks = (content: Body) =>
    typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
  const messages: Body[] = [];
  for (const { role, content, tool_calls = [], tool_call_id } of body.messages) {
    if (role === 'system') continue;
    const side = role === 'tool' ? 'user' : role;
    if (messages.at(-1)?.role !== side) messages.push({ role: side, content: [] });
    const result = { type: 'tool_result', tool_use_id: tool_call_id, content: blocks(content) };
    messages.at(-1).content.push(
      ...(role === 'tool' ? [{ ...result, is_error: content.startsWith('Error: ') }] : blocks(content)),
      ...tool_calls.map(({ id, function: call }: Body) => ({
        type: 'tool_use',
        id,
        name: call.name,
        input: JSON.parse(call.arguments),
      })),
    );
  }
  return {
    model: body.model,
    system: blocks(body.messages[0].content),
    tools: body.tools?.map((tool: Body) => tool.function),
    messages,
  };
}

async function stream(
  response: ServerResponse,
  step: Step,
  dialect: keyof typeof DIALECTS,
  service: ChatService,
  tokens: number,
) {
  const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  const delta = (delta: object, finish_reason: string | null = null) =>
    send({ choices: [{ index: 0, delta, finish_reason }] });
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': OPENROUTER PROCESSING\n\n');
  delta({ role: 'assistant', content: '' });
  const calls = (step.calls ?? []).map(({ name, input, json }, index) => ({
    id: service.callId(index),
    name,
    json: json ?? JSON.stringify(input ?? {}),
  }));
  for (const part of service.thinking(
    step,
    calls.map(({ id }) => id),
  ))
    delta(part);
  for (const content of words(step.text)) delta({ content });
  for (const [at, part] of DIALECTS[dialect](calls).entries())
    delta({ content: null, tool_calls: [{ ...part, ...(at === 0 && service.sign?.()) }] });
  await step.until;
  if (step.fault === 'silent') return;
  if (step.fault === 'overloaded')
    send({ error: { code: 502, message: 'Overloaded' }, choices: [{ finish_reason: 'error' }] });
  if (step.fault) return response.end();
  delta({}, FINISH[step.stop ?? ''] ?? (calls.length && dialect === 'standard' ? 'tool_calls' : 'stop'));
  send({
    choices: [],
    usage: { prompt_tokens: tokens, completion_tokens: 40, prompt_tokens_details: { cached_tokens: 10 } },
  });
  response.end('data: [DONE]\n\n');
}

/** For one test, which fails if Kiwi sent anything that OpenAI would reject. */
export async function startChatModel(
  script: Script,
  dialect: keyof typeof DIALECTS = 'standard',
  service = localServer(dialect === 'standard' ? 'reasoning_content' : 'reasoning'),
) {
  const requests: Body[] = [];
  const bodies: Body[] = [];
  const rejections: string[] = [];
  const { url, received } = await startHttp(async ({ url, headers, body: raw }, response) => {
    const refuse = (status: number, message: string) => sendJson(response, { error: { message } }, status);
    if (headers.authorization && headers.authorization !== `Bearer ${CHAT_KEY}`)
      return refuse(401, 'Incorrect API key');
    if (url === '/v1/models') return sendJson(response, { data: [{ id: 'qwen3' }, { id: 'gpt-test' }] });
    if (url !== '/v1/chat/completions') return refuse(404, 'Not found');
    const body = JSON.parse(raw);
    const fault = requestFault(body, raw, service);
    if (fault) {
      rejections.push(fault);
      return refuse(400, fault);
    }
    bodies.push(body);
    requests.push(asMessagesRequest(body));
    const step = await nextStep(script, requests.at(-1));
    if (!step.error)
      return stream(response, step, dialect, service, step.inputTokens ?? Math.ceil(raw.length / 4));
    const { status, headers: extra, ...error } = step.error;
    sendJson(response, service.errorBody?.(error, status) ?? { error }, status, extra);
  });
  onTestFinished(() => {
    if (rejections.length) throw new Error(`The chat server rejected: ${rejections.join('; ')}`);
  });
  return {
    url,
    env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: CHAT_KEY },
    /** As they came over the wire. */
    received,
    bodies,
    requests,
    results: () => resultsOf(requests.at(-1)),
    userText: () => userTextOf(requests.at(-1)),
  };
}
