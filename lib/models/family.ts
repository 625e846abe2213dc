// Claude Code's files name a model by its family, and take for granted that the server has Claude.
import type { Settings } from '../config/settings-schema.ts';

const NEWEST: Record<string, string> = {
  haiku: 'claude-haiku-5-5',
  fable: 'claude-fable-5-2',
  sonnet: 'claude-sonnet-5-6',
  opus: 'claude-opus-5-6',
};

export const isFamily = (model: string): boolean => /^(haiku|sonnet|opus|fable)(\[1m\])?$/i.test(model);

const familyOf = (model: string): string | undefined =>
  isFamily(model) ? model.toLowerCase().replace(/\[.*/, '') : undefined;

/** Anthropic's own id for a model that is named as other agents and gateways do: `opus`, `anthropic/claude-opus-4.6`. */
export function anthropicId(model: string): string {
  const id = /^(?:anthropic\/)?(claude-[\w.-]+)(?:\[1m\])?$/.exec(model)?.[1]?.replaceAll('.', '-');
  return id ?? NEWEST[familyOf(model) ?? ''] ?? model;
}

/** The `model` setting that such a file means here. Undefined keeps the model in use. */
export function modelMeant(wanted: string, { model, models }: Settings): string | undefined {
  const family = familyOf(wanted);
  const named = [wanted, family].find((name) => name && Object.hasOwn(models, name));
  if (named) return named;
  if (!family && !wanted.startsWith('claude-')) return wanted;
  if (!anthropicId(model).startsWith('claude-') || Object.hasOwn(models, model)) return undefined;
  if (!family) return wanted;
  return model.includes(family) ? undefined : NEWEST[family];
}

/** The same settings, with their `model` as it is meant here. */
export function withModelMeant(
  values: ReadonlyMap<string, unknown>,
  settings: Settings,
): Map<string, unknown> {
  const others = new Map([...values].filter(([key]) => key !== 'model'));
  const model = values.has('model') && modelMeant(String(values.get('model')), settings);
  return model ? others.set('model', model) : others;
}
