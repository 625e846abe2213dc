import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { turn } from '../support/kiwi.ts';
import { call, say } from '../support/model.ts';
import { expectConversation, liveProject, liveTurn, PATIENCE_MS } from './conversation.ts';
import { startLlama } from './llama.ts';

const CONTEXT = 8192;
const long = Array.from({ length: 1200 }, (_, line) => `Line ${line} of a long file.`).join('\n');

let server: Awaited<ReturnType<typeof startLlama>>;
beforeAll(async () => {
  const template = join(import.meta.dirname, 'smollm2-tools.jinja');
  const flags = ['--ctx-size', String(CONTEXT), '--temp', '0', '--chat-template-file', template];
  server = await startLlama(process.env.KIWI_TEST_CHAT_MODEL, flags);
}, PATIENCE_MS);
afterAll(() => server?.stop());

describe.each(['openai', 'anthropic', 'openai-responses'])(
  'llama.cpp over %s',
  { timeout: PATIENCE_MS },
  (provider) => {
    const model = (more = {}) => ({
      provider,
      baseUrl: server.url,
      model: 'smollm2',
      maxTokens: 120,
      ...more,
    });

    test('a call and its result, streaming, an interrupt, and a resume from the cache', async () => {
      const last = await expectConversation(liveProject(model()));
      expect(last.spent('cacheRead')).toBeGreaterThan(last.spent('input') * 5);
      expect(last.context.window).toBe(CONTEXT);
    });

    test("the server's refusal of a long history leads to a compaction", async () => {
      // Kiwi is told that there is room, and a scripted model writes the history, which takes no time.
      const box = liveProject(model({ contextWindow: 1e6 }), { 'long.txt': long });
      await turn(box, [call('read_file', { path: 'long.txt' }), say('I have read it.')], [], 'Hello.');
      const next = await liveTurn(box, ['What is the capital of France?', '--agent', 'reader', '--continue']);
      expect(next.exitCode, next.stderr).toBe(0);
      expect(next.stderr).toMatch(/Compact the conversation.*dropping old output/);
      expect(next.answer).not.toBe('');
    });

    test('a prompt that is too long by itself fails, and is not cut', async () => {
      const failed = await liveTurn(liveProject(model()), ['Sum this up.'], { input: long });
      expect(failed.exitCode).toBe(1);
      expect(failed.stderr).toMatch(/exceeds the available context size[\s\S]*has not cut it/);
    });
  },
);
