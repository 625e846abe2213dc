import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messagesRequest } from '../../lib/models/anthropic-request.ts';
import { sdkArguments } from '../../lib/models/body.ts';
import { chatRequest } from '../../lib/models/openai-request.ts';
import { responsesRequest } from '../../lib/models/responses-request.ts';

const step = fc.record({
  reply: fc.constantFrom('call', 'text', 'thinking'),
  words: fc.constantFrom('', 'é [', '"😀"'),
  change: fc.constantFrom('', '', '', '', 'model', 'shorten', 'replace'),
});

test.each([
  ['Messages', 'messages', messagesRequest],
  ['chat', 'messages', (request) => chatRequest(request, new URL('https://api.mistral.ai/v1'))],
  ['Responses', 'input', (request) => responsesRequest(request, true)],
])(
  'a %s request made from kept bytes equals one made afresh, however the history changes',
  (_, list, build) => {
    const property = fc.property(fc.array(step, { maxLength: 20, size: 'max' }), (steps) => {
      const say = (text) => (text ? [{ type: 'text', text }] : []);
      const request = { model: 'm', system: 's', tools: [], maxTokens: 9, messages: [] };
      const { messages } = request;
      messages.push({ role: 'user', content: say('go') });
      for (const [index, { reply, words, change }] of steps.entries()) {
        const id = `id${index}`;
        const opaque = { chat: { callId: `c${index}` }, responses: { callId: `r${index}` } };
        const call = { type: 'call', id, name: 'ls', input: {}, opaque };
        const result = { type: 'result', callId: id, content: say('ok') };
        if (change === 'model') request.model = id;
        if (change === 'shorten') messages.length = Math.max(1, messages.length - 4);
        if (change === 'replace') messages[0] = { role: 'user', content: say(id) };
        messages.push(
          { role: 'assistant', content: [reply === 'call' ? call : { type: reply, text: words }] },
          { role: 'user', content: reply === 'call' ? [result, ...say(words)] : say('more') },
        );
        const [, { fetchOptions }] = sdkArguments(request, list, build, new AbortController().signal);
        expect(JSON.parse(fetchOptions.body.toString())).toEqual(JSON.parse(JSON.stringify(build(request))));
      }
    });
    fc.assert(property, { seed: 19, numRuns: 100 });
  },
);
