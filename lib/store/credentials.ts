export const KEY_NAMES = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'OPENAI_API_KEY',
  'EXA_API_KEY',
  'JINA_API_KEY',
] as const;
export type KeyName = (typeof KEY_NAMES)[number];

/** From the environment, else credentials.json. */
export declare function readKey(name: KeyName): string | undefined;
/** Undefined removes it. */
export declare function saveKey(name: KeyName, value: string | undefined): void;
/** Replaces the value of every known key in `text`. Cheap enough for each tool result. */
export declare function redactKeys(text: string): string;
