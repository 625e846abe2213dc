// What each hosted service adds to chat completions, and answers 400 without. From their documentation and their
// users' reports.
import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Body, Step } from './model-script.ts';

export interface ChatService {
  /** The fields that an assistant message may have besides its role, content and calls. */
  fields: string[];
  callId(index: number): string;
  /** The deltas that come before the text. */
  thinking(step: Step, ids: string[]): Body[];
  /** Adds to the first delta of a reply's first call. */
  sign?(): Body;
  fault?(messages: Body[]): string | undefined;
  /** What it refuses in the JSON of the tools. */
  refusedInTools?: RegExp;
  errorBody?(error: Body, status: number): unknown;
}

export const words = (text = '') => text.match(/\s*\S+|\s+/g) ?? [];
const token = () => randomBytes(24).toString('base64');
const SKIP = 'skip_thought_signature_validator';

/** Google checks the replies since the last thing that the user said. */
const ofThisTurn = (messages: Body[]) =>
  messages
    .slice(messages.findLastIndex(({ role }) => role === 'user'))
    .filter((message) => message.tool_calls);

/** Local servers number the calls of each reply from zero, and take thinking back under either name. */
export const localServer = (field: string): ChatService => ({
  fields: ['reasoning', 'reasoning_content'],
  callId: (index) => `call_${index}`,
  thinking: (step) => words(step.thinking).map((word) => ({ [field]: word })),
});

export const CHAT_SERVICES = {
  gemini(): ChatService {
    const issued = new Set([SKIP]);
    return {
      fields: ['extra_content'],
      refusedInTools:
        /"(\$schema|additionalProperties|propertyNames|exclusiveM\w+|const)":|"properties":\{\}/,
      callId: () => `function-call-${randomBytes(6).readUIntBE(0, 6)}`,
      thinking: () => [],
      sign() {
        const thought_signature = token();
        issued.add(thought_signature);
        return { extra_content: { google: { thought_signature } } };
      },
      fault: (messages) =>
        ofThisTurn(messages).every(({ tool_calls: [call] }) =>
          issued.has(call.extra_content?.google?.thought_signature),
        )
          ? undefined
          : 'Function call is missing a thought_signature in functionCall parts.',
      errorBody: ({ message }, code) => [{ error: { code, message, status: 'INVALID_ARGUMENT' } }],
    };
  },

  deepseek: (): ChatService => ({
    fields: ['reasoning_content'],
    callId: (index) => `call_0${index}_${randomBytes(12).toString('hex')}`,
    thinking: (step) => words(step.thinking).map((word) => ({ content: null, reasoning_content: word })),
    fault: (messages) =>
      messages.some(
        (message) => message.role === 'assistant' && typeof message.reasoning_content !== 'string',
      )
        ? 'The `reasoning_content` in the thinking mode must be passed back to the API.'
        : undefined,
  }),

  mistral: (): ChatService => ({
    fields: [],
    callId: () => randomBytes(5).toString('hex').slice(1),
    thinking: (step) =>
      words(step.thinking).map((text) => ({
        content: [{ type: 'thinking', thinking: [{ type: 'text', text }] }],
      })),
    fault(messages) {
      for (const [at, { role, tool_calls = [] }] of messages.entries()) {
        if (role === 'user' && messages[at - 1]?.role === 'tool')
          return "Unexpected role 'user' after role 'tool'";
        const wrong = tool_calls.find(({ id }: Body) => !/^[a-zA-Z0-9]{9}$/.test(id));
        if (wrong) return `Tool call id was ${wrong.id} but must be a-z, A-Z, 0-9, with a length of 9.`;
      }
    },
    errorBody: (error) => ({ object: 'error', param: null, ...error }),
  }),

  /** With Gemini behind it. */
  openrouter(): ChatService {
    const issued = new Map<string, Body[]>();
    const format = 'google-gemini-v1';
    return {
      fields: ['reasoning', 'reasoning_details'],
      callId: () => `tool_${randomBytes(10).toString('hex')}`,
      thinking({ thinking }, [id]) {
        const plain = { type: 'reasoning.text', format, index: 0 };
        const sealed = { type: 'reasoning.encrypted', id, data: token(), format, index: 1 };
        if (id) issued.set(id, [...(thinking ? [{ ...plain, text: thinking }] : []), sealed]);
        return [
          ...words(thinking).map((text) => ({ reasoning: text, reasoning_details: [{ ...plain, text }] })),
          { reasoning: null, reasoning_details: [sealed] },
        ];
      },
      fault: (messages) =>
        ofThisTurn(messages).every(
          ({ tool_calls: [{ id }], reasoning_details: details }) =>
            details && (details[0].data === SKIP || isDeepStrictEqual(details, issued.get(id))),
        )
          ? undefined
          : 'Gemini models require OpenRouter reasoning details to be preserved in each request.',
      errorBody: ({ message }, code) => ({
        error: { code, message: 'Provider returned error', metadata: { raw: message } },
      }),
    };
  },
};
