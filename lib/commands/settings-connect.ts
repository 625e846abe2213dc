// The first run: which model server Kiwi talks to. Nothing is saved until every question has its answer.
import { messageOf } from '../base/errors.ts';
import { inlineCode } from '../base/text/markdown.ts';
import { readKey } from '../config/credentials.ts';
import { checkValue } from '../config/settings-keys.ts';
import type { Settings } from '../config/settings-schema.ts';
import { createProvider, endpointOf, keyName } from '../models/provider.ts';
import type { CommandContext } from './command.ts';
import { askKey, storeKey } from './settings-keys.ts';

const LIST_TIMEOUT_MS = 5000;

interface Server {
  provider: Settings['provider'];
  baseUrl?: string;
  /** Empty keeps the key that there is. */
  key?: string;
  advice?: string;
}

type Flow = (context: CommandContext) => Promise<Server | undefined>;

const hosted =
  (provider: Server['provider'], title: string): Flow =>
  async (context) => {
    const hasKey = Boolean(readKey(keyName(provider)));
    const key = await askKey(hasKey ? `${title}; empty keeps the present one` : title, context);
    return key || (key === '' && hasKey) ? { provider, key } : undefined;
  };

const local =
  (address: string, advice: string): Flow =>
  async (context) => {
    const baseUrl = await askUrl(address, context);
    return baseUrl ? { provider: 'anthropic', baseUrl, advice } : undefined;
  };

const other: Flow = async (context) => {
  const baseUrl = await askUrl(context.settings.current.baseUrl, context);
  if (!baseUrl) return undefined;
  const provider = await context.ask.choose<Server['provider']>(
    'Which protocol does it speak?',
    [
      { label: 'Anthropic Messages', detail: 'OpenRouter, vLLM, most gateways', value: 'anthropic' },
      { label: 'Chat completions', detail: 'Any OpenAI-compatible server', value: 'openai' },
    ],
    context.signal,
  );
  if (!provider) return undefined;
  const name = keyName(provider);
  const key = await askKey(
    `Its key; empty ${readKey(name) ? `sends it your ${name}` : 'if it needs none'}`,
    context,
  );
  return key === undefined ? undefined : { provider, baseUrl, key };
};

const CHOICES = [
  { label: 'Anthropic', detail: 'With an API key', value: hosted('anthropic', 'Anthropic API key') },
  { label: 'OpenAI', detail: 'With an API key', value: hosted('openai', 'OpenAI API key') },
  {
    label: 'Ollama',
    detail: 'On this machine, no key',
    value: local(
      'http://localhost:11434',
      "Ollama's default context can be as small as 4,000 tokens. Raise `OLLAMA_CONTEXT_LENGTH`, and give Kiwi the same number with `/config contextWindow`.",
    ),
  },
  {
    label: 'llama.cpp',
    detail: 'On this machine, no key',
    value: local(
      'http://localhost:8080',
      "Give Kiwi the server's context size with `/config contextWindow`.",
    ),
  },
  { label: 'Another server', detail: 'By its base URL', value: other },
];

/** A wrong answer is not repeated, in case it was the key. */
async function askUrl(
  value: string | undefined,
  { ask, signal }: CommandContext,
): Promise<string | undefined> {
  for (let title = 'Base URL'; ; title = 'Base URL, starting with http:// or https://') {
    const typed = (await ask.input({ title, value }, signal))?.trim();
    if (!typed || 'value' in checkValue('baseUrl', typed)) return typed;
  }
}

async function askModel(
  { provider, baseUrl, key }: Server,
  context: CommandContext,
): Promise<string | undefined> {
  const { ask, signal, settings, say } = context;
  let models: string[] = [];
  try {
    const endpoint = endpointOf({ ...settings.current, provider, baseUrl });
    const server = await createProvider(provider, { ...endpoint, apiKey: key || endpoint.apiKey });
    models = await server.listModels(AbortSignal.any([signal, AbortSignal.timeout(LIST_TIMEOUT_MS)]));
  } catch (error) {
    signal.throwIfAborted();
    const reason = key ? messageOf(error).replaceAll(key, '[redacted key]') : messageOf(error);
    say(`The server did not list its models. ${reason}`);
  }
  if (!models.length) return (await ask.input({ title: "The model's id" }, signal))?.trim();
  const answer = await ask.pick(
    { title: 'Model', options: models.map((label) => ({ label })), custom: true },
    signal,
  );
  return models[answer?.picked?.[0] ?? -1] ?? answer?.text?.trim();
}

/** Whether it was carried through. */
export async function connect(context: CommandContext): Promise<boolean> {
  const { ask, settings, signal, say } = context;
  const flow = await ask.choose('Where does your model run?', CHOICES, signal);
  const server = await flow?.(context);
  if (!server) return false;
  const { provider, baseUrl, key, advice = '' } = server;
  const isDefault = provider === 'anthropic' && !baseUrl;
  const model = isDefault ? undefined : await askModel(server, context);
  if (!isDefault && !model) return false;

  // Another server's model would mean nothing to this one.
  const moves = provider !== settings.current.provider || baseUrl !== settings.current.baseUrl;
  if (key) storeKey(keyName(provider), key, context);
  if (model || moves) settings.save('model', model);
  if (moves) {
    settings.save('provider', provider);
    settings.save('baseUrl', baseUrl);
  }
  const where = baseUrl ? ` at ${inlineCode(new URL(baseUrl).host)}` : '';
  say(`Ready, with ${inlineCode(settings.current.model)}${where}. ${advice}`.trimEnd());
  return true;
}
