import { jsonIn } from '../base/text/json.ts';

export type Fields = Record<string, unknown>;

/** One spelling for `filePath`, `file_path` and `FilePath`. A flag such as `-A` is only itself. */
export const looseName = (name: string): string =>
  name.startsWith('-') ? name : name.toLowerCase().replace(/[_-]/g, '');

/** What a string holds, if it is JSON. Python's True and False count. */
export function decoded(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return jsonIn(/^(True|False)$/.test(value) ? value.toLowerCase() : value, value);
}

interface Kinds {
  number: number;
  boolean: boolean;
}

/** Removes a key and returns its value. One of another kind is left, and so is reported as not honoured. */
export function take<Kind extends keyof Kinds>(
  input: Fields,
  name: string,
  kind: Kind,
): Kinds[Kind] | undefined {
  const key = Object.keys(input).find((each) => looseName(each) === looseName(name));
  const value = key === undefined ? undefined : decoded(input[key]);
  if (key === undefined || typeof value !== kind) return undefined;
  delete input[key];
  return value as Kinds[Kind];
}
