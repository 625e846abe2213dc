// The settings that say which model runs where.
import * as z from 'zod/mini';
import { looksLikeKey } from './credentials.ts';
import { about, oneOf, optional, text, url, wholeNumber } from './settings-fields.ts';

export const providers = oneOf(['anthropic', 'openai', 'openai-responses']);
export const efforts = oneOf(['low', 'medium', 'high', 'xhigh', 'max']);

export const keyVariable = {
  schema: z.string().check(z.trim(), z.regex(/^([A-Z_][A-Z\d_]*|[a-z_]+)$/)),
  expected: 'the name of a variable, such as "MY_API_KEY", or "none"',
};

const namedModel = z.strictObject({
  provider: optional(providers, 'The protocol'),
  baseUrl: optional(url, "The server, if not the provider's own"),
  model: optional(text, "The model's id, if it is not the name"),
  apiKeyEnv: optional(keyVariable, 'The variable that holds the key of this server, or "none"'),
  contextWindow: optional(wholeNumber(1), 'Tokens of context'),
  maxTokens: optional(wholeNumber(1), 'Output tokens of one reply'),
  effort: optional(efforts, 'How hard the model thinks'),
});

export const namedModels = {
  schema: z.record(z.string(), namedModel),
  expected: 'an object such as {"local": {"provider": "openai", "baseUrl": "http://localhost:8080"}}',
};

/** What is wrong inside `models`. It never quotes a value, which may be a key in the wrong place. */
export function namedModelFault(issue: z.core.$ZodIssue): string | undefined {
  const [name, key] = issue.path.map(String);
  if (!name || looksLikeKey(name)) return undefined;
  const fields: Record<string, z.ZodMiniType> = namedModel.shape;
  const field = key && fields[key];
  if (field) return `has a wrong ${key} for "${name}": it must be ${about.get(field)?.expected}.`;
  const unknown = issue.code === 'unrecognized_keys' ? `, not ${issue.keys.join(', ')}` : '';
  return `must give "${name}" an object with some of ${Object.keys(fields).join(', ')}${unknown}.`;
}

/** The variables that hold keys, by these settings. */
export const keyVariablesIn = (settings: {
  apiKeyEnv?: string;
  models: Record<string, { apiKeyEnv?: string }>;
}): string[] =>
  [settings, ...Object.values(settings.models)].flatMap(({ apiKeyEnv }) =>
    apiKeyEnv && apiKeyEnv !== 'none' ? apiKeyEnv : [],
  );
