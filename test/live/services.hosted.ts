import { test } from 'vitest';
import { makerOf, SERVICES } from '../../lib/models/services.ts';
import { expectConversation, liveProject, PATIENCE_MS } from './conversation.ts';

/** Cheap ones that think, since thinking is what a service wants back. */
const MODELS = {
  Anthropic: 'claude-haiku-5-5',
  OpenAI: 'gpt-6-luna',
  OpenRouter: 'google/gemini-3.5-flash-lite',
  Gemini: 'gemini-3.5-flash-lite',
  DeepSeek: 'deepseek-flash',
  Mistral: 'mistral-small-latest',
};
const env = JSON.parse(process.env.KIWI_TEST_SERVICES);

test.each(SERVICES.filter(({ keyNames }) => env[keyNames[0]]))(
  '$name: a call and its result, streaming, an interrupt, and a resume',
  async (service) => {
    const { name, provider } = service;
    const baseUrl = service === makerOf(provider) ? undefined : service.baseUrl;
    const model = process.env.KIWI_TEST_MODEL ?? MODELS[name];
    await expectConversation(liveProject({ provider, baseUrl, model }), env);
  },
  PATIENCE_MS,
);
