// The keys of /config. No message here holds one.
import { displayPath } from '../base/project-dirs.ts';
import { inlineCode } from '../base/text/markdown.ts';
import { credentialsPath, environmentKey, type KeyName, readKey, saveKey } from '../config/credentials.ts';
import type { CommandContext } from './command.ts';

const KEY_PURPOSES: Partial<Record<string, string>> = {
  ANTHROPIC_API_KEY: 'Anthropic, or a server that speaks its protocol',
  ANTHROPIC_AUTH_TOKEN: 'The same, where there is no ANTHROPIC_API_KEY',
  OPENAI_API_KEY: 'OpenAI, or a server that speaks chat completions',
  OPENROUTER_API_KEY: 'OpenRouter',
  GEMINI_API_KEY: "Google's Gemini",
  DEEPSEEK_API_KEY: 'DeepSeek',
  MISTRAL_API_KEY: 'Mistral',
  EXA_API_KEY: 'Web search through Exa',
  JINA_API_KEY: 'Web search and page rendering through Jina',
} satisfies Record<KeyName, string>;

export function keyState(name: string): string {
  if (environmentKey(name)) return 'from the environment';
  return readKey(name) ? 'saved' : 'not set';
}

/** Masked. Undefined if cancelled. */
export async function askKey(title: string, { ask }: CommandContext): Promise<string | undefined> {
  return (await ask.input({ title, secret: true }))?.trim();
}

/** Undefined removes it. */
export function storeKey(name: string, value: string | undefined, { dirs, say }: CommandContext): void {
  saveKey(name, value);
  const file = inlineCode(displayPath(dirs, credentialsPath()));
  const shadowed = environmentKey(name) ? ' The environment sets it too, and that one is used.' : '';
  say(`${value ? 'Saved' : 'Removed'} \`${name}\` ${value ? 'in' : 'from'} ${file}.${shadowed}`);
}

export async function editKey(name: string, context: CommandContext): Promise<void> {
  const actions = [
    { label: 'Replace it', value: 'replace' },
    { label: 'Remove it', value: 'remove' },
  ];
  const action = keyState(name) === 'saved' ? await context.ask.choose(name, actions) : 'replace';
  if (action === 'remove') storeKey(name, undefined, context);
  const key =
    action === 'replace' && (await askKey(`${name} (${KEY_PURPOSES[name] ?? 'a model server'})`, context));
  if (key) storeKey(name, key, context);
}
