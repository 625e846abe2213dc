import { UsageError } from '../base/errors.ts';
import { configPath } from '../base/folders.ts';
import { checkVersion, editJsonKeys, readJsonObject } from './json-file.ts';

export const KEY_NAMES = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'OPENAI_API_KEY',
  'OPENROUTER_API_KEY',
  'GEMINI_API_KEY',
  'DEEPSEEK_API_KEY',
  'MISTRAL_API_KEY',
  'EXA_API_KEY',
  'JINA_API_KEY',
] as const;
export type KeyName = (typeof KEY_NAMES)[number];

const VERSION = 1;
/** Local servers take stand-ins such as "ollama" or "sk-no-key-required". Hiding those would garble ordinary text. */
const SHORTEST_SECRET = 8;
const STAND_IN_WORDS = `
  lm studio lmstudio ollama llama cpp llamacpp llamafile vllm litellm local localai localhost openai anthropic ant
  sk api apikey key token secret your my here no not none null needed required used unused ignored any anything
  whatever empty dummy fake mock test testing example sample default placeholder change me changeme replace insert
  a is abc123 1234 12345 123456 12345678 1234567890`
  .trim()
  .split(/\s+/);

export const REDACTED_KEY = '[redacted key]';

/** Every key that this run has come across, so that one stays hidden after it is replaced. */
const secrets = new Set<string>();
/** Whether they were looked up in this tick, in which a whole conversation may be redacted string by string. */
let gathered = false;

export const credentialsPath = (): string => configPath('credentials.json');

const keyNames = new Set<string>(KEY_NAMES);

/** Makes these variables keys like the usual ones: /config takes them, and their values are hidden. */
export function addKeyNames(names: string[]): void {
  for (const name of names) keyNames.add(name);
  gathered = false;
}

export const isKeyName = (name: string): boolean => keyNames.has(name);

/** Whether `text` holds something shaped like the key of a service that Kiwi knows. */
export const looksLikeKey = (text: string): boolean => /(?<![\w-])(sk-|jina_)[\w-]{16}/.test(text);

export const environmentKey = (name: string): string | undefined => process.env[name]?.trim() || undefined;

/** From the environment, else credentials.json. */
export function readKey(name: string): string | undefined {
  return environmentKey(name) ?? savedKeys()[name];
}

/** Undefined removes it. */
export function saveKey(name: string, value: string | undefined): void {
  const key = value?.trim();
  if (key && /^https?:\/\//.test(key))
    throw new UsageError("That is an address, and no key. A server's address goes in the setting baseUrl.");
  remember(key);
  if (key !== undefined && !/^[!-~]+$/.test(key))
    throw new UsageError('A key is one word of ASCII characters. Paste it again, with nothing around it.');
  const path = credentialsPath();
  const stored = readJsonObject(path);
  checkVersion(path, stored.version, VERSION);
  if (key === undefined && !(name in stored)) return;
  editJsonKeys(
    path,
    [
      [['version'], VERSION],
      [[name], key],
    ],
    0o600,
  );
}

/** The values of all known keys, the longest first. */
export function secretValues(): string[] {
  if (!gathered) gatherSecrets();
  return [...secrets].sort((a, b) => b.length - a.length);
}

function gatherSecrets(): void {
  gathered = true;
  queueMicrotask(() => {
    gathered = false;
  });
  for (const name of keyNames) remember(environmentKey(name));
  try {
    savedKeys();
  } catch (error) {
    // Whoever needs a key from the broken file reports it.
    if (!(error instanceof UsageError)) throw error;
  }
}

/** Replaces the value of every known key in `text`. Cheap enough for each tool result. */
export function redactKeys(text: string, values = secretValues()): string {
  return values.reduce((soFar, value) => soFar.replaceAll(value, REDACTED_KEY), text);
}

function savedKeys(): Partial<Record<string, string>> {
  const path = credentialsPath();
  const stored = readJsonObject(path);
  checkVersion(path, stored.version, VERSION);
  const keys: Partial<Record<string, string>> = {};
  for (const name of new Set([...keyNames, ...Object.keys(stored).filter((key) => /_API_KEY$/.test(key))])) {
    const value = stored[name] ?? '';
    if (typeof value !== 'string') throw new UsageError(`${path}: ${name} must be text in double quotes.`);
    keys[name] = value.trim() || undefined;
    remember(keys[name]);
  }
  return keys;
}

function isStandIn(value: string): boolean {
  const words = value
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
  return (
    value.length < SHORTEST_SECRET ||
    words.every((word) => STAND_IN_WORDS.includes(word) || /^([x01])\1*$/.test(word))
  );
}

function remember(value: string | undefined): void {
  if (value && !secrets.has(value) && !isStandIn(value)) secrets.add(value);
}
