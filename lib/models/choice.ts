// From the settings to one model on one server, and to the key that belongs to that server.
import { readKey } from '../config/credentials.ts';
import type { Settings } from '../config/settings-schema.ts';
import { anthropicId } from './family.ts';
import type { Endpoint, Protocol } from './model.ts';
import { ANTHROPIC, makerOf, OPENAI, SERVICES, type Service, serviceAt } from './services.ts';

/** As `apiKeyEnv`, for a server that is to get no key. */
export const NO_KEY = 'none';

type Own = 'provider' | 'model' | 'baseUrl' | 'apiKeyEnv' | 'contextWindow' | 'maxTokens' | 'effort';
export type ModelChoice = Pick<Settings, Own>;

/** The `model` setting is a name in `models`, or else the id of a model on the default server. */
export function chosenModel(settings: Settings): ModelChoice {
  const choice = asWritten(settings);
  const id = anthropicId(choice.model);
  // A gateway has names of its own, so only Anthropic's are mended.
  return id !== choice.model && serviceAt(urlOf(choice)) === ANTHROPIC ? { ...choice, model: id } : choice;
}

function asWritten(settings: Settings): ModelChoice {
  const { provider, baseUrl, model, models, maxTokens, effort } = settings;
  const server = { provider, baseUrl, apiKeyEnv: baseUrl && settings.apiKeyEnv };
  const named = Object.hasOwn(models, model) ? models[model] : undefined;
  if (!named) return { ...server, model, maxTokens, effort, contextWindow: settings.contextWindow };
  const elsewhere = { provider: serviceAt(named.baseUrl ?? '')?.provider ?? provider };
  return { ...(named.provider || named.baseUrl ? elsewhere : server), model, maxTokens, effort, ...named };
}

export const urlVariable = (provider: Settings['provider']): string =>
  `${makerOf(provider).name.toUpperCase()}_BASE_URL`;

/** The `baseUrl` setting is Kiwi's own, so it wins over a variable that other programs share. */
export const urlOf = ({ provider, baseUrl }: Pick<ModelChoice, 'provider' | 'baseUrl'>): string =>
  baseUrl ?? (process.env[urlVariable(provider)]?.trim() || makerOf(provider).baseUrl);

export const sameServer = (one: string, other: string): boolean =>
  URL.parse(one)?.origin === URL.parse(other)?.origin;

/** The variables whose key may go to this server, the likeliest first. */
function keyNamesFor(choice: Omit<ModelChoice, 'model'>, settings: Settings): string[] {
  const url = urlOf(choice);
  const service = serviceAt(url);
  if (choice.apiKeyEnv && choice.apiKeyEnv !== NO_KEY) return [choice.apiKeyEnv];
  if (choice.apiKeyEnv && !service) return [];
  // A provider's variable goes with its *_BASE_URL, and with a `baseUrl` setting that names no key of its own.
  const maker = makerOf(choice.provider);
  const homes = [urlOf({ provider: choice.provider })];
  if (settings.baseUrl && !settings.apiKeyEnv && makerOf(settings.provider) === maker)
    homes.push(settings.baseUrl);
  const shared = homes.some((home) => sameServer(home, url)) ? maker.keyNames : [];
  if (!service) return shared;
  const isAnothers = (name: string): boolean =>
    SERVICES.some((other) => other !== service && other.keyShape?.test(readKey(name) ?? ''));
  return [...service.keyNames, ...shared].filter((name) => !isAnothers(name));
}

function protocolOf(choice: Omit<ModelChoice, 'model'>): Protocol {
  if (choice.provider === 'anthropic') return 'anthropic';
  // OpenAI's newer models call tools over chat completions only with their reasoning off.
  return choice.provider === 'openai-responses' || serviceAt(urlOf(choice)) === OPENAI ? 'responses' : 'chat';
}

/** The SDKs add the headers that the environment names, and a gateway's key is often among them. */
function sdkHeaders(maker: Service): Record<string, null> {
  const custom = process.env[`${maker.name.toUpperCase()}_CUSTOM_HEADERS`] ?? '';
  const names = [
    ...Array.from(custom.matchAll(/^\s*([\w-]+)\s*:/gm), ([, name]) => name),
    'openai-organization',
    'openai-project',
  ];
  return Object.fromEntries(names.map((name) => [name, null]));
}

export function endpointOf(
  settings: Settings,
  choice: Omit<ModelChoice, 'model'> = chosenModel(settings),
): Endpoint {
  const names = keyNamesFor(choice, settings);
  const maker = makerOf(choice.provider);
  const keyName = names.find((name) => readKey(name)) ?? names[0];
  return {
    protocol: protocolOf(choice),
    baseUrl: urlOf(choice),
    apiKey: keyName && readKey(keyName),
    keyName,
    withheld: names.some((name) => maker.keyNames.includes(name)) ? undefined : sdkHeaders(maker),
    idleTimeoutMs: Math.ceil(settings.streamIdleTimeout * 1000),
  };
}

/** The key for a server's embeddings: that of a model on it, or else what an `openai` model there would get. */
export function keyAt(url: URL, settings: Settings): Pick<Endpoint, 'apiKey' | 'keyName'> {
  const { provider, baseUrl, apiKeyEnv } = settings;
  const named = Object.keys(settings.models).map((model) => chosenModel({ ...settings, model }));
  const there = [{ provider, baseUrl, apiKeyEnv }, ...named].find(
    (choice) => choice.baseUrl && choice.apiKeyEnv && sameServer(choice.baseUrl, url.href),
  );
  return endpointOf(settings, there ?? { provider: 'openai', baseUrl: url.href });
}
