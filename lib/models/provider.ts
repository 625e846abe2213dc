import { UsageError } from '../base/errors.ts';
import { readKey } from '../config/credentials.ts';
import type { Settings } from '../config/settings-schema.ts';
import { anthropicProvider } from './anthropic.ts';
import { chosenModel, endpointOf, NO_KEY, urlVariable } from './choice.ts';
import type { Endpoint, Provider } from './model.ts';
import { SERVICES, serviceAt } from './services.ts';

/** Why there is no model to talk to, if there is none. */
export function missingKey(settings: Settings): string | undefined {
  const choice = chosenModel(settings);
  const { apiKey, keyName, baseUrl } = endpointOf(settings);
  if (apiKey) return undefined;
  if (choice.apiKeyEnv && choice.apiKeyEnv !== NO_KEY)
    return `The key of ${settings.model} is not set. Set ${keyName}, or enter it with /config ${keyName}.`;
  const service = serviceAt(baseUrl);
  if (!service) return undefined;
  const [variable] = service.keyNames;
  if (choice.baseUrl || choice.model !== settings.model)
    return `There is no key for ${service.name}. Set ${variable}, or enter it with /config ${variable}.`;
  const other = SERVICES.find((each) => each !== service && each.keyNames.some((name) => readKey(name)));
  return (
    `There is no model key. Set ${variable} (or ${urlVariable(choice.provider)} for a local server), or enter one with /config.` +
    (other ? ` To use your ${other.name} key, choose ${other.name} there.` : '')
  );
}

export const hasModel = (settings: Settings): boolean => !missingKey(settings);

/** Throws a UsageError that names the variable, unless there is a model to talk to. */
export function requireModel(settings: Settings): void {
  const missing = missingKey(settings);
  if (missing) throw new UsageError(missing);
  const { baseUrl } = endpointOf(settings);
  if (!(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl)))
    throw new UsageError(
      `${urlVariable(chosenModel(settings).provider)} must be an http:// or https:// URL, and is "${baseUrl}".`,
    );
}

export async function createProvider(endpoint: Endpoint): Promise<Provider> {
  if (endpoint.protocol === 'anthropic') return anthropicProvider(endpoint);
  return (await import('./openai.ts')).openaiProvider(endpoint);
}

const providers = new Map<string, Provider>();

/** The provider for the settings and keys as they are now. */
export async function providerFor(settings: Settings): Promise<Provider> {
  requireModel(settings);
  const endpoint = endpointOf(settings);
  const identity = JSON.stringify(endpoint);
  const provider = providers.get(identity) ?? (await createProvider(endpoint));
  providers.set(identity, provider);
  return provider;
}
