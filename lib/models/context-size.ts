// The context that a server really gives a model, which on a local one is often far less than the model's own.
import { modelFetch } from '../base/http/fetch.ts';
import { type ModelChoice, urlOf } from './choice.ts';

const TIMEOUT_MS = 3000;
/** Ollama and LM Studio know only once they have loaded the model, which the first request makes them do. */
const MAX_ROUNDS = 2;
const LOCAL_HOST =
  /^((127|10)(\.\d+){3}|(192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(\.\d+){2}|\[(::1|f[cd].*)\]|[^.[]+|.*\.(local|lan|internal|ts\.net))$/;

interface Listed {
  id?: string;
  name?: string;
  context_length?: number;
  loaded_context_length?: number;
  max_model_len?: number;
}

interface Answer {
  default_generation_settings?: { n_ctx?: number };
  models?: Listed[];
  data?: Listed[];
}

const entry = (list: Listed[] | undefined, model: string): Listed | undefined =>
  list?.find(({ id, name }) => [model, `${model}:latest`].includes(id ?? name ?? ''));

/** Where llama.cpp, Ollama, LM Studio and vLLM tell it. */
const SOURCES: Record<string, (answer: Answer, model: string) => number | undefined> = {
  '/props': (answer) => answer.default_generation_settings?.n_ctx,
  '/api/ps': ({ models }, model) => entry(models, model)?.context_length,
  '/api/v0/models': ({ data }, model) => entry(data, model)?.loaded_context_length,
  '/v1/models': ({ data }, model) => entry(data, model)?.max_model_len,
};

const served = new Map<string, number>();
const rounds = new Map<string, number>();
const keyOf = (choice: ModelChoice): string => `${urlOf(choice)} ${choice.model}`;

/** Known only of an inference server on this machine or network. */
export const servedContext = (choice: ModelChoice): number | undefined => served.get(keyOf(choice));

/** Resolves with the size if this call learned it. It never rejects: most servers have none of these pages. */
export async function askContextSize(choice: ModelChoice, apiKey?: string): Promise<number | undefined> {
  const key = keyOf(choice);
  const base = URL.parse(urlOf(choice));
  const round = (rounds.get(key) ?? 0) + 1;
  if (!base || !LOCAL_HOST.test(base.hostname) || served.has(key) || round > MAX_ROUNDS) return undefined;
  rounds.set(key, round);
  const root = base.origin + base.pathname.replace(/(\/v1)?\/?$/, '');
  const options = {
    headers: apiKey ? [['authorization', `Bearer ${apiKey}`] as [string, string]] : [],
    signal: AbortSignal.timeout(TIMEOUT_MS),
  };
  const asked = Object.entries(SOURCES).map(async ([path, read]) => {
    // llama.cpp, when it routes between several models, wants to know which.
    const query = path === '/props' ? `?${new URLSearchParams({ model: choice.model })}` : '';
    const tokens = read(await (await modelFetch(root + path + query, options)).json(), choice.model);
    return typeof tokens === 'number' && tokens > 0 ? tokens : Promise.reject();
  });
  const tokens = await Promise.any(asked).catch(() => undefined);
  if (!tokens || served.has(key)) return undefined;
  served.set(key, tokens);
  return tokens;
}
