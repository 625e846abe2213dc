// Tool calls and their results, as both of OpenAI's protocols have them.
import { createHash, randomBytes } from 'node:crypto';
import {
  type CallBlock,
  type ImageBlock,
  type Message,
  parseArguments,
  type ResultBlock,
  textOf,
} from './model.ts';

/** Servers repeat ids, omit them, and use characters that others refuse. So the history has an id of Kiwi's. */
export function callBlock(name: string, json: string, cut: boolean): { call: CallBlock; whole: boolean } {
  const input = parseArguments(json.trim() || (cut ? '' : '{}'));
  const call: CallBlock = {
    type: 'call',
    id: `call_${randomBytes(12).toString('hex')}`,
    name: name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed',
    input: input ?? {},
  };
  return { call, whole: Boolean(input) };
}

/** Nine letters and digits, which is all that Mistral takes. */
const shortId = (id: string): string =>
  createHash('sha256').update(id).digest('base64').replace(/\W/g, '').slice(0, 9);

/** Gives a call's id on the wire: the server's own, or a stand-in where it came from another or had none. */
export function wireIds(messages: Message[], protocol: 'chat' | 'responses'): (id: string) => string {
  const given = new Map<string, string | undefined>();
  for (const block of messages.flatMap(({ content }) => content))
    if (block.type === 'call') given.set(block.id, (block.opaque?.[protocol] as { callId?: string })?.callId);
  return (id) => given.get(id) ?? shortId(id);
}

export const resultText = ({ content, isError }: ResultBlock): string =>
  (isError ? 'Error: ' : '') + (textOf(content) || '(no text)');

export const dataUrl = ({ mediaType, data }: ImageBlock): string => `data:${mediaType};base64,${data}`;
