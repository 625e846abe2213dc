// The hosted services that Kiwi knows by name.
import type { Settings } from '../config/settings-schema.ts';

export interface Service {
  name: string;
  provider: Settings['provider'];
  baseUrl: string;
  /** Its usual variables. The first that is set counts. */
  keyNames: [string, ...string[]];
  /** How its own keys start, where no other service's do. */
  keyShape?: RegExp;
}

export const ANTHROPIC: Service = {
  name: 'Anthropic',
  provider: 'anthropic',
  baseUrl: 'https://api.anthropic.com',
  keyNames: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  keyShape: /^sk-ant-/,
};

export const OPENAI: Service = {
  name: 'OpenAI',
  provider: 'openai',
  baseUrl: 'https://api.openai.com/v1',
  keyNames: ['OPENAI_API_KEY'],
  keyShape: /^sk-(proj|svcacct)-/,
};

export const SERVICES: Service[] = [
  ANTHROPIC,
  OPENAI,
  {
    name: 'OpenRouter',
    provider: 'openai',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyNames: ['OPENROUTER_API_KEY'],
    keyShape: /^sk-or-/,
  },
  {
    name: 'Gemini',
    provider: 'openai',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyNames: ['GEMINI_API_KEY'],
    keyShape: /^AIza/,
  },
  {
    name: 'DeepSeek',
    provider: 'openai',
    baseUrl: 'https://api.deepseek.com/v1',
    keyNames: ['DEEPSEEK_API_KEY'],
  },
  {
    name: 'Mistral',
    provider: 'openai',
    baseUrl: 'https://api.mistral.ai/v1',
    keyNames: ['MISTRAL_API_KEY'],
  },
];

/** Also at a regional host, such as eu.api.openai.com. */
export function serviceAt(address: string | URL): Service | undefined {
  const host = `.${URL.parse(address)?.host}`;
  return SERVICES.find(({ baseUrl }) => host.endsWith(`.${new URL(baseUrl).host}`));
}

/** The service whose variables, `*_API_KEY` and `*_BASE_URL`, a provider reads. */
export const makerOf = (provider: Settings['provider']): Service =>
  provider === 'anthropic' ? ANTHROPIC : OPENAI;
