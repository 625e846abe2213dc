// A scripted, strict Responses API that stores nothing. From OpenAI's reference and its users' reports.
import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { onTestFinished } from 'vitest';
import { CHAT_KEY } from './chat-server.ts';
import { words } from './chat-services.ts';
import { sendJson, startHttp } from './http.ts';
import { type Body, nextStep, type Script, type Step } from './model-script.ts';

const newId = (prefix: string) => `${prefix}_${randomBytes(12).toString('hex')}`;

function inputFault(input: Body[], issued: Map<string, Body[]>): string | undefined {
  const open = new Set<string>();
  for (const [at, item] of input.entries()) {
    const siblings = issued.get(item.id) ?? [];
    const original = siblings.find(({ id }) => id === item.id);
    if (item.id && !original) return `Item with id '${item.id}' not found.`;
    if (item.type === 'reasoning') {
      if (!item.encrypted_content) return 'Items are not persisted when `store` is set to false.';
      if (!isDeepStrictEqual(item, original)) return 'The encrypted content could not be verified.';
      if (!siblings.some(({ id }) => id === input[at + 1]?.id))
        return `Item '${item.id}' of type 'reasoning' was provided without its required following item.`;
    } else if (siblings[0]?.type === 'reasoning' && !input.some(({ id }) => id === siblings[0].id))
      return `Item '${item.id}' was provided without its required 'reasoning' item.`;
    if (item.type === 'function_call') open.add(item.call_id);
    if (item.call_id?.length > 64) return 'call_id: string too long';
    if (item.type === 'function_call_output' && !open.delete(item.call_id))
      return `No tool call found for function call output with call_id ${item.call_id}.`;
    const kinds = item.role === 'assistant' ? /^(output_text|refusal)$/ : /^input_(text|image|file)$/;
    const parts = [item.role ? item.content : [], item.output ?? []].flat().filter((part) => part.type);
    if (parts.some(({ type }) => !kinds.test(type))) return `input[${at}].content: invalid value`;
  }
  if (open.size) return `No tool output found for function call ${[...open][0]}.`;
}

function requestFault(body: Body, issued: Map<string, Body[]>): string | undefined {
  const unknown = ['messages', 'max_tokens', 'reasoning_effort', 'stream_options'].find((key) => key in body);
  if (unknown) return `Unknown parameter: '${unknown}'.`;
  if (body.max_output_tokens < 16) return 'max_output_tokens: integer below minimum value';
  if (body.tools?.some((tool: Body) => !/^[\w-]{1,64}$/.test(tool.name ?? '')))
    return "Missing required parameter: 'tools[0].name'.";
  if (/^gpt-4/.test(body.model) && (body.reasoning || body.include))
    return 'Reasoning and encrypted content are not supported with this model.';
  return inputFault(body.input, issued);
}

function itemsOf({ thinking, text, calls = [], stop }: Step, body: Body): Body[] {
  const encrypted = body.include?.includes('reasoning.encrypted_content');
  return [
    thinking !== undefined && {
      type: 'reasoning',
      id: newId('rs'),
      summary: body.reasoning?.summary ? [{ type: 'summary_text', text: thinking }] : [],
      encrypted_content: encrypted ? newId('gAAAA') : null,
    },
    text !== undefined && {
      type: 'message',
      id: newId('msg'),
      role: 'assistant',
      status: 'completed',
      phase: calls.length ? 'commentary' : 'final_answer',
      content: [
        stop === 'refusal'
          ? { type: 'refusal', refusal: text }
          : { type: 'output_text', text, annotations: [] },
      ],
    },
    ...calls.map(({ name, input, json }) => ({
      type: 'function_call',
      id: newId('fc'),
      call_id: newId('call'),
      status: json && stop === 'max_tokens' ? 'incomplete' : 'completed',
      name,
      arguments: json ?? JSON.stringify(input ?? {}),
    })),
  ].filter(Boolean);
}

function stream(response: ServerResponse, step: Step, output: Body[], tokens: number) {
  let sequence_number = 0;
  const send = (name: string, data: object) => {
    const type = `response.${name}`;
    response.write(
      `event: ${type}\ndata: ${JSON.stringify({ type, sequence_number: sequence_number++, ...data })}\n\n`,
    );
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('created', { response: { status: 'in_progress', output: [] } });
  for (const [output_index, item] of output.entries()) {
    const at = { output_index, item_id: item.id };
    send('output_item.added', { output_index, item: { type: item.type, id: item.id } });
    for (const delta of words(item.summary?.[0]?.text))
      send('reasoning_summary_text.delta', { ...at, delta });
    for (const delta of words(item.content?.[0].text)) send('output_text.delta', { ...at, delta });
    for (const delta of words(item.arguments)) send('function_call_arguments.delta', { ...at, delta });
    send('output_item.done', { output_index, item });
  }
  const usage = { input_tokens: tokens, input_tokens_details: { cached_tokens: 10 }, output_tokens: 40 };
  const incomplete_details = step.stop === 'max_tokens' ? { reason: 'max_output_tokens' } : null;
  const status = incomplete_details ? 'incomplete' : 'completed';
  if (step.fault === 'overloaded')
    send('failed', {
      response: { status: 'failed', error: { code: 'server_error', message: 'Overloaded' } },
    });
  if (!step.fault) send(status, { response: { status, output, usage, incomplete_details, error: null } });
  response.end();
}

/** For one test, which fails if Kiwi sent anything that OpenAI would reject. */
export async function startResponsesModel(script: Script) {
  const requests: Body[] = [];
  const rejections: string[] = [];
  /** The items of each reply, under the id of every one of them. */
  const issued = new Map<string, Body[]>();
  const { url } = await startHttp(async ({ url, headers, body: raw }, response) => {
    const refuse = (status: number, message: string) => sendJson(response, { error: { message } }, status);
    if (headers.authorization !== `Bearer ${CHAT_KEY}`) return refuse(401, 'Incorrect API key');
    if (url !== '/v1/responses') return refuse(404, 'Not found');
    const body = JSON.parse(raw);
    const fault = requestFault(body, issued);
    if (fault) {
      rejections.push(fault);
      return refuse(400, fault);
    }
    requests.push(body);
    const step = await nextStep(script, body);
    if (step.error) {
      const { status, headers: extra, ...error } = step.error;
      return sendJson(response, { error }, status, extra);
    }
    const output = itemsOf(step, body);
    for (const { id } of output) issued.set(id, output);
    stream(response, step, output, step.inputTokens ?? Math.ceil(raw.length / 4));
  });
  onTestFinished(() => {
    if (rejections.length) throw new Error(`The Responses server rejected: ${rejections.join('; ')}`);
  });
  return { url, env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: CHAT_KEY }, requests };
}
