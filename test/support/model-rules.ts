// The requests that the Messages API answers with 400.
import { createHash } from 'node:crypto';
import type { Body } from './model-script.ts';

const NAME = /^[a-zA-Z0-9_-]{1,128}$/;
const IMAGE_TYPES = ['image/jpeg', 'image/png', 'image/gif', 'image/webp'];

const blocksOf = (content: Body): Body[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
const canonical = (value: unknown) =>
  JSON.stringify(value ?? null, (key, inner) => (key === 'cache_control' ? undefined : inner));

/** The signature that thinking must carry at each position of `messages`, and after the last. */
export function signatures(body: Body): string[] {
  const hash = createHash('sha256').update(canonical(blocksOf(body.system)) + canonical(body.tools));
  const all = [hash.copy().digest('base64')];
  for (const message of body.messages) all.push(hash.update(canonical(message)).copy().digest('base64'));
  return all;
}

function contentFault(blocks: Body[]): string | undefined {
  for (const block of blocks) {
    if (block.type === 'text' && !block.text.trim())
      return 'text content blocks must contain non-whitespace text';
    if (block.type === 'tool_use' && !(NAME.test(block.id) && NAME.test(block.name)))
      return 'tool_use: id and name must match ^[a-zA-Z0-9_-]+$';
    if (
      block.type === 'tool_use' &&
      (typeof block.input !== 'object' || !block.input || Array.isArray(block.input))
    )
      return 'tool_use.input: Input should be a valid dictionary';
    if (
      block.type === 'image' &&
      (!IMAGE_TYPES.includes(block.source.media_type) || block.source.data.length > 10e6)
    )
      return 'image: unsupported type or size';
    const inner = block.type === 'tool_result' && contentFault(blocksOf(block.content));
    if (inner) return inner;
  }
}

function toolsFault(tools: Body[]): string | undefined {
  if (new Set(tools.map((tool) => tool.name)).size < tools.length) return 'tools: Tool names must be unique';
  for (const [index, { name, input_schema: schema }] of tools.entries()) {
    if (!NAME.test(name)) return `tools.${index}.name: must match ${NAME}`;
    if (schema?.type !== 'object' || schema.oneOf || schema.anyOf || schema.allOf)
      return `tools.${index}.input_schema: must be an object with no union at the top level`;
  }
}

function historyFault(body: Body): string | undefined {
  const expected = signatures(body);
  const used = new Set<string>();
  let open: string[] = [];
  for (const [index, message] of body.messages.entries()) {
    const blocks = blocksOf(message.content);
    const answered = blocks.filter((block) => block.type === 'tool_result').map((block) => block.tool_use_id);
    const fault = blocks.length ? contentFault(blocks) : 'content must not be empty';
    if (fault) return `messages.${index}: ${fault}`;
    if (open.toSorted().join() !== answered.toSorted().join())
      return `messages.${index}: each tool_use must have exactly one tool_result in the next message`;
    if (blocks.slice(0, answered.length).some((block) => block.type !== 'tool_result'))
      return `messages.${index}: tool_result blocks must come first`;
    if (blocks.some((block) => block.type === 'thinking' && block.signature !== expected[index]))
      return `messages.${index}: this thinking block is bound to a different conversation`;
    open = blocks.filter((block) => block.type === 'tool_use').map((block) => block.id);
    if (open.some((id) => used.size === used.add(id).size))
      return `messages.${index}: tool_use ids must be unique`;
  }
}

function imagesFault(body: Body): string | undefined {
  const images = body.messages
    .flatMap((message: Body) => blocksOf(message.content))
    .flatMap((block: Body) => (block.type === 'tool_result' ? blocksOf(block.content) : block))
    .filter((block: Body) => block.type === 'image');
  if (images.length > (/4-5/.test(body.model) ? 100 : 600)) return 'too many images in one request';
  const limit = images.length > 20 ? 2000 : 8000;
  for (const { source } of images.filter((image: Body) => image.source.media_type === 'image/png')) {
    const header = Buffer.from(source.data.slice(0, 32).padEnd(32, 'A'), 'base64');
    if (Math.max(header.readUInt32BE(16), header.readUInt32BE(20)) > limit)
      return `image dimensions exceed ${limit} pixels`;
  }
}

export function requestFault(body: Body, raw: string): string | undefined {
  const sampling = ['temperature', 'top_p', 'top_k'].find((key) => key in body);
  if (sampling) return `${sampling} is not supported`;
  if (!body.model || !body.max_tokens) return 'model and max_tokens are required';
  if (body.thinking?.type === 'enabled' && !/4-5/.test(body.model))
    return 'thinking.type.enabled is not supported';
  if (body.thinking?.type === 'adaptive' && /4-5/.test(body.model))
    return 'thinking.type.adaptive is not supported';
  if (['any', 'tool'].includes(body.tool_choice?.type))
    return 'tool_choice: forced tool use is not supported';
  // JSON.stringify escapes a surrogate only when it stands alone.
  if (/(?<!\\)(\\\\)*\\ud[89a-f]/i.test(raw)) return 'The request body is not valid JSON: lone surrogate';
  if ((raw.match(/(?<!\\)"cache_control":/g)?.length ?? 0) > 4)
    return 'A maximum of 4 blocks may have cache_control';
  if (body.messages[0]?.role !== 'user') return 'messages: the first message must be from the user';
  if (body.messages.at(-1).role !== 'user' && !body.paused) return 'Assistant prefill is not supported';
  return (
    contentFault(blocksOf(body.system)) ??
    toolsFault(body.tools ?? []) ??
    historyFault(body) ??
    imagesFault(body)
  );
}
