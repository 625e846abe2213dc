import { UsageError } from '../base/errors.ts';
import { type KeyName, readKey } from '../config/credentials.ts';
import type { Settings } from '../config/settings-schema.ts';
import { anthropicProvider } from './anthropic.ts';
import type { Endpoint, Provider } from './model.ts';

const variablePrefix = (settings: Settings): string => settings.provider.toUpperCase();

export const keyName = (provider: Settings['provider']): KeyName =>
  provider === 'openai' ? 'OPENAI_API_KEY' : 'ANTHROPIC_API_KEY';

/** The `baseUrl` setting is Kiwi's own, so it wins over a variable that other programs share. */
export function endpointOf(settings: Settings): Endpoint {
  const apiKey =
    settings.provider === 'openai'
      ? readKey('OPENAI_API_KEY')
      : (readKey('ANTHROPIC_API_KEY') ?? readKey('ANTHROPIC_AUTH_TOKEN'));
  const baseUrl =
    settings.baseUrl ?? (process.env[`${variablePrefix(settings)}_BASE_URL`]?.trim() || undefined);
  return { apiKey, baseUrl, idleTimeoutMs: Math.ceil(settings.streamIdleTimeout * 1000) };
}

export function hasModel(settings: Settings): boolean {
  const { apiKey, baseUrl } = endpointOf(settings);
  return Boolean(apiKey || baseUrl);
}

/** Throws a UsageError that names the variable, unless there is a model to talk to. */
export function requireModel(settings: Settings): void {
  const prefix = variablePrefix(settings);
  const { apiKey, baseUrl } = endpointOf(settings);
  if (!apiKey && !baseUrl)
    throw new UsageError(
      `There is no model key. Set ${prefix}_API_KEY (or ${prefix}_BASE_URL for a local server), or enter one with /config.`,
    );
  if (baseUrl && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl)))
    throw new UsageError(`${prefix}_BASE_URL must be an http:// or https:// URL, and is "${baseUrl}".`);
}

export async function createProvider(provider: Settings['provider'], endpoint: Endpoint): Promise<Provider> {
  const create = provider === 'openai' ? (await import('./openai.ts')).openaiProvider : anthropicProvider;
  return create(endpoint);
}

let last: { identity: string; provider: Provider } | undefined;

/** The provider for the settings and keys as they are now. */
export async function providerFor(settings: Settings): Promise<Provider> {
  requireModel(settings);
  const endpoint = endpointOf(settings);
  const identity = JSON.stringify([settings.provider, endpoint]);
  if (last?.identity !== identity)
    last = { identity, provider: await createProvider(settings.provider, endpoint) };
  return last.provider;
}
