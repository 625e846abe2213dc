// Kiwi's history as a Responses request. The server stores nothing, so its reasoning comes back encrypted.
import type {
  ResponseCreateParamsStreaming,
  ResponseInputImage,
  ResponseInputItem,
  ResponseInputText,
  ResponseOutputMessage,
} from 'openai/resources/responses/responses';
import { effortFor, thinkingOf } from './catalog.ts';
import type { Block, Message, ModelRequest } from './model.ts';
import { dataUrl, resultText, wireIds } from './openai-calls.ts';

/** What text and calls keep for the server. Thinking keeps its whole item. */
export interface Kept {
  id?: string;
  callId?: string;
  phase?: ResponseOutputMessage['phase'];
}

type IdOf = (id: string) => string;

const imagesOf = (blocks: Block[]): ResponseInputImage[] =>
  blocks
    .filter((block) => block.type === 'image')
    .map((image) => ({ type: 'input_image', image_url: dataUrl(image), detail: 'auto' }));

const inputText = (text: string): ResponseInputText => ({ type: 'input_text', text });

function assistantItems({ content }: Message, idOf: IdOf): ResponseInputItem[] {
  // Reasoning is refused unless what it led to follows it.
  const said = content.slice(0, content.findLastIndex((block) => block.type !== 'thinking') + 1);
  return said.flatMap((block): ResponseInputItem | [] => {
    if (block.type === 'thinking') return (block.opaque?.responses as ResponseInputItem | undefined) ?? [];
    if (block.type !== 'text' && block.type !== 'call') return [];
    const { id, phase }: Kept = block.opaque?.responses ?? {};
    if (block.type === 'call') {
      const { name, input } = block;
      return { type: 'function_call', id, call_id: idOf(block.id), name, arguments: JSON.stringify(input) };
    }
    const content = [{ type: 'output_text', text: block.text, annotations: [] }];
    return {
      type: 'message',
      role: 'assistant',
      id,
      phase,
      status: 'completed',
      content,
    } as ResponseInputItem;
  });
}

function userItems({ content }: Message, idOf: IdOf): ResponseInputItem[] {
  const items = content
    .filter((block) => block.type === 'result')
    .map((result): ResponseInputItem => {
      const images = imagesOf(result.content);
      const output = images.length ? [inputText(resultText(result)), ...images] : resultText(result);
      return { type: 'function_call_output', call_id: idOf(result.callId), output };
    });
  const own = content.flatMap((block): (ResponseInputText | ResponseInputImage)[] =>
    block.type === 'text' ? [inputText(block.text)] : imagesOf([block]),
  );
  return own.length ? [...items, { type: 'message', role: 'user', content: own }] : items;
}

export function responsesRequest(request: ModelRequest, summaries: boolean): ResponseCreateParamsStreaming {
  const { model, system, tools, messages, maxTokens } = request;
  const idOf = wireIds(messages, 'responses');
  const thinking = thinkingOf(model);
  const effort = effortFor(model, request.effort);
  const summary = summaries && (thinking === 'effort' || effort) ? 'auto' : undefined;
  return {
    model,
    stream: true,
    store: false,
    include: thinking === 'none' ? undefined : ['reasoning.encrypted_content'],
    reasoning: effort || summary ? { effort, summary } : undefined,
    max_output_tokens: maxTokens,
    instructions: system || undefined,
    input: messages.flatMap((message) =>
      (message.role === 'user' ? userItems : assistantItems)(message, idOf),
    ),
    tools: tools.length
      ? // Left to itself the server makes each schema strict, and so every optional key required.
        tools.map(({ name, description, input_schema }) => ({
          type: 'function',
          name,
          description,
          parameters: input_schema,
          strict: false,
        }))
      : undefined,
  };
}
