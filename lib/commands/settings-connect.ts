// The first run: which model server Kiwi talks to. Nothing is saved until every question has its answer.
import { messageOf } from '../base/errors.ts';
import { inlineCode } from '../base/text/markdown.ts';
import { environmentKey, readKey } from '../config/credentials.ts';
import { isInstalled, KNOWN_AGENTS } from '../config/outside-agents.ts';
import { checkValue } from '../config/settings-keys.ts';
import { askForTrust } from '../core/trust.ts';
import { endpointOf, type ModelChoice, NO_KEY, sameServer, urlOf } from '../models/choice.ts';
import { createProvider } from '../models/provider.ts';
import { ANTHROPIC, makerOf, SERVICES, type Service } from '../models/services.ts';
import type { CommandContext } from './command.ts';
import { askKey, storeKey } from './settings-keys.ts';

const LIST_TIMEOUT_MS = 5000;
const BARE_LOOPBACK = /^(localhost|127\.0\.0\.1):\d+(?=\/|$)/;

interface Server extends Pick<ModelChoice, 'provider' | 'baseUrl' | 'apiKeyEnv'> {
  /** One that was typed, and the name to save it under. */
  key?: { name: string; value: string };
  advice?: string;
}

type Flow = (context: CommandContext) => Promise<Server | undefined>;

const hosted =
  (service: Service): Flow =>
  async (context) => {
    const { provider, keyNames } = service;
    // A provider's own service needs no address, and so still follows its *_BASE_URL.
    const server = { provider, baseUrl: service === makerOf(provider) ? undefined : service.baseUrl };
    // A key from the environment would win over one that is typed.
    if (keyNames.some(environmentKey)) return server;
    const hasKey = keyNames.some((name) => readKey(name));
    const value = await askKey(
      `${service.name} API key${hasKey ? '; empty keeps the present one' : ''}`,
      context,
    );
    if (value) return { ...server, key: { name: keyNames[0], value } };
    return value === '' && hasKey ? server : undefined;
  };

/** The provider's own key goes along only where the environment already sends it. */
const keyless = (provider: Server['provider'], baseUrl: string): Server => ({
  provider,
  baseUrl,
  apiKeyEnv: sameServer(baseUrl, urlOf({ provider })) ? undefined : NO_KEY,
});

const local =
  (provider: Server['provider'], address: string, advice?: string): Flow =>
  async (context) => {
    const baseUrl = await askUrl(address, context);
    return baseUrl ? { ...keyless(provider, baseUrl), advice } : undefined;
  };

const other: Flow = async (context) => {
  const baseUrl = await askUrl(context.settings.current.baseUrl, context);
  if (!baseUrl) return undefined;
  const provider = await context.ask.choose<Server['provider']>('Which protocol does it speak?', [
    { label: 'Chat completions', detail: 'Any OpenAI-compatible server', value: 'openai' },
    { label: 'Anthropic Messages', detail: 'Most gateways', value: 'anthropic' },
    { label: 'Responses', detail: "OpenAI's newer one, as on Azure", value: 'openai-responses' },
  ]);
  if (!provider) return undefined;
  // Under a name of its own, so that it neither replaces another server's key nor is sent to one.
  const name = `KIWI_${new URL(baseUrl).host.replace(/\W+/g, '_').toUpperCase()}_API_KEY`;
  const hasKey = Boolean(readKey(name));
  const value = await askKey(
    `Its key; empty ${hasKey ? 'keeps the present one' : 'if it needs none'}`,
    context,
  );
  if (value === undefined) return undefined;
  if (!value && !hasKey) return keyless(provider, baseUrl);
  return { provider, baseUrl, apiKeyEnv: name, key: value ? { name, value } : undefined };
};

/** Services whose key is already there come first. */
function choices(): { label: string; detail: string; value: Flow }[] {
  const services = SERVICES.map((service) => {
    const found = service.keyNames.find((name) => readKey(name));
    return {
      label: service.name,
      detail: found ? `With your ${found}` : 'With an API key',
      value: hosted(service),
      found,
    };
  });
  const detail = 'On this machine, no key';
  return [
    ...services.sort((a, b) => Number(!a.found) - Number(!b.found)).map(({ found, ...choice }) => choice),
    {
      label: 'Ollama',
      detail,
      value: local(
        'anthropic',
        'http://localhost:11434',
        "Ollama's default context can be as small as 4,000 tokens. Raise it with `OLLAMA_CONTEXT_LENGTH`.",
      ),
    },
    { label: 'LM Studio', detail, value: local('openai', 'http://localhost:1234') },
    { label: 'llama.cpp', detail, value: local('openai', 'http://localhost:8080') },
    { label: 'Another server', detail: 'By its base URL', value: other },
  ];
}

/** A wrong answer is not repeated, in case it was the key. */
async function askUrl(value: string | undefined, { ask }: CommandContext): Promise<string | undefined> {
  for (let title = 'Base URL'; ; title = 'Base URL, starting with http:// or https://') {
    const typed = (await ask.input({ title, value }))?.trim().replace(BARE_LOOPBACK, 'http://$&');
    if (!typed || 'value' in checkValue('baseUrl', typed)) return typed;
  }
}

async function askModel(server: Server, context: CommandContext): Promise<string | undefined> {
  const { ask, signal, settings, say } = context;
  const key = server.key?.value;
  let models: string[] = [];
  try {
    const endpoint = endpointOf(settings.current, server);
    const provider = await createProvider({ ...endpoint, apiKey: key ?? endpoint.apiKey });
    models = await provider.listModels(AbortSignal.any([signal, AbortSignal.timeout(LIST_TIMEOUT_MS)]));
  } catch (error) {
    signal.throwIfAborted();
    const reason = key ? messageOf(error).replaceAll(key, '[redacted key]') : messageOf(error);
    say(`The server did not list its models. ${reason}`);
  }
  if (!models.length) return (await ask.input({ title: "The model's id" }))?.trim();
  const answer = await ask.pick({
    title: 'Model',
    options: models.map((label) => ({ label })),
    custom: true,
  });
  return models[answer?.picked?.[0] ?? -1] ?? answer?.text?.trim();
}

async function useOutsideAgent(
  name: string,
  { conversation, settings, signal, say }: CommandContext,
): Promise<true> {
  settings.save('agent', name);
  await conversation.useAgent(settings.agents.loadMain(name));
  say(`Ready, with the agent **${name}**. \`kiwi settings unset agent\` goes back to a model.`);
  await askForTrust(conversation, signal, true);
  conversation.backend.start?.().catch(() => {});
  return true;
}

/** Whether it was carried through. */
export async function connect(context: CommandContext): Promise<boolean> {
  const { ask, settings, say } = context;
  const agents = KNOWN_AGENTS.filter(isInstalled).map(({ name, title }) => ({
    label: title,
    detail: 'With its own sign-in',
    value: name,
  }));
  const flow = await ask.choose<Flow | string>('Where does your model run?', [...agents, ...choices()]);
  if (typeof flow === 'string') return useOutsideAgent(flow, context);
  const server = await flow?.(context);
  if (!server) return false;
  const { provider, baseUrl, apiKeyEnv, key, advice = '' } = server;
  const isDefault = provider === ANTHROPIC.provider && !baseUrl;
  const model = isDefault ? undefined : await askModel(server, context);
  if (!isDefault && !model) return false;

  // Another server's model would mean nothing to this one.
  const before = settings.current;
  const moves = provider !== before.provider || baseUrl !== before.baseUrl;
  if (before.agent && settings.agent?.acp) {
    settings.save('agent', undefined);
    await context.conversation.useAgent(undefined);
  }
  if (key) storeKey(key.name, key.value, context);
  if (model || moves || Object.hasOwn(before.models, before.model)) settings.save('model', model);
  if (moves) {
    settings.save('provider', provider);
    settings.save('baseUrl', baseUrl);
  }
  if (apiKeyEnv !== before.apiKeyEnv) settings.save('apiKeyEnv', apiKeyEnv);
  const where = baseUrl ? ` at ${inlineCode(new URL(baseUrl).host)}` : '';
  say(`Ready, with ${inlineCode(settings.current.model)}${where}. ${advice}`.trimEnd());
  return true;
}
