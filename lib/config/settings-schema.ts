// Every setting, once: its type, default, check and description, and so the JSON Schema too.
import * as z from 'zod/mini';
import { MODES } from '../protocol/messages.ts';
import {
  type About,
  about,
  denials,
  expressions,
  flag,
  hostRules,
  hosts,
  list,
  names,
  oneOf,
  optional,
  paths,
  seconds,
  services,
  setting,
  text,
  url,
  wholeNumber,
} from './settings-fields.ts';
import { efforts, keyVariable, namedModels, providers } from './settings-models.ts';

const searchRules = (tool: string) =>
  z.object({
    allowedPaths: list(paths, `Where ${tool} searches without asking`),
    deniedPaths: list(paths, `What ${tool} never searches or lists`),
    allowReadOnly: setting(flag, false, `Let ${tool} search anywhere without asking`),
  });

const source = (what: string) => setting(flag, true, `Load ${what}`);

export const rulesSchema = z.object({
  allowedTools: list(names, 'Tools that never ask: names, aliases, @server, @server/tool, * and ?'),
  deniedTools: list(names, 'Tools that never run, named as in allowedTools'),
  permissions: z.object({
    allow: list(text, "What runs without asking, in Claude Code's syntax, such as Bash(npm test:*)"),
    ask: list(text, "What always asks, in every mode, in Claude Code's syntax"),
    deny: list(text, "What never runs, in Claude Code's syntax"),
  }),
  network: z.object({
    allowedHosts: list(hostRules, "Hosts that commands reach from auto mode's sandbox without asking"),
  }),
  toolsSettings: z.object({
    read: z.object({
      allowedPaths: list(paths, 'What any tool reads without asking'),
      deniedPaths: list(paths, 'What no tool reads'),
    }),
    write: z.object({
      allowedPaths: list(paths, 'What any tool changes without asking'),
      deniedPaths: list(paths, 'What no tool changes'),
    }),
    glob: searchRules('glob'),
    grep: searchRules('grep'),
    shell: z.object({
      allowedCommands: list(expressions, 'Commands that run without asking, as anchored regular expressions'),
      unsandboxedCommands: list(expressions, "Commands that may leave auto mode's sandbox without asking"),
      deniedCommands: list(denials, 'Commands that never run, as anchored regular expressions'),
      autoAllowReadonly: setting(flag, false, 'Run read-only commands without asking'),
      denyByDefault: setting(flag, false, 'Deny, in every mode, each command that no rule allows'),
    }),
    aws: z.object({
      allowedServices: list(services, 'AWS services that are called without asking'),
      readableServices: list(services, 'AWS services that are read without asking'),
      deniedServices: list(services, 'AWS services that are never called'),
      autoAllowReadonly: setting(flag, false, 'Make read-only AWS calls without asking'),
    }),
    web_fetch: z.object({
      trusted: list(expressions, 'URLs fetched without asking, as anchored regular expressions'),
      blocked: list(denials, 'URLs never fetched, redirects included, as anchored regular expressions'),
    }),
    subagent: z.object({
      availableAgents: list(names, 'Agents that may be started, as globs; empty means all'),
      trustedAgents: list(names, 'Agents that start without asking, as globs'),
      deniedAgents: list(names, 'Agents that never start, as globs'),
    }),
  }),
});

export const settingsSchema = z.object({
  provider: setting(
    providers,
    'anthropic',
    'The protocol: Anthropic Messages, chat completions or Responses',
  ),
  model: setting(text, 'claude-sonnet-5-6', "The model's id, or a name in models"),
  models: setting(namedModels, {}, 'Models by name, each with its own server and key'),
  baseUrl: optional(url, "The model server, if not the provider's own"),
  apiKeyEnv: optional(keyVariable, 'The variable that holds the key for baseUrl, or "none"'),
  effort: optional(efforts, 'How hard the model thinks'),
  maxTokens: optional(wholeNumber(1), 'Output tokens of one reply; by default what suits the model'),
  contextWindow: optional(wholeNumber(1), 'Tokens of context, where neither Kiwi nor the server knows'),
  streamIdleTimeout: setting(seconds, 300, 'Seconds that a reply may stay silent before it is tried again'),
  maxRetries: setting(wholeNumber(0), 5, 'Further tries after a passing failure of the model server'),
  maxSteps: setting(wholeNumber(1), 200, 'Steps in one turn before Kiwi asks whether to go on'),
  autoCompact: setting(flag, true, 'Summarise the conversation when the context is nearly full'),
  onExit: setting(
    oneOf(['stop', 'detach']),
    'stop',
    'What becomes of a turn in progress when the last frontend closes',
  ),
  agent: optional(text, 'The agent that Kiwi starts with, as for --agent'),
  mode: setting(oneOf(MODES), 'ask', 'The permission mode that Kiwi starts in'),
  save: setting(oneOf(['clean', 'always', 'never']), 'clean', 'Which buffers are written after an edit'),
  sandbox: setting(
    oneOf(['auto', 'workspace']),
    'auto',
    'Which commands are confined: those of plan and explore, or every one',
  ),
  diffTool: optional(text, 'The program that d opens in an approval; the two files are appended'),
  maxFileReadLines: setting(wholeNumber(1), 2000, 'Lines that one read_file call returns'),
  pinnedTools: list(names, 'Rare and MCP tools whose definitions go with every request'),
  bash: z.object({ timeout: setting(seconds, 30, 'Seconds that a command may run, unless its call says') }),
  lsp: z.object({
    timeout: setting(seconds, 20, 'Seconds to wait for a language server'),
    diagnosticsTimeout: setting(
      { schema: z.number().check(z.gte(0), z.lte(600)), expected: 'a number of seconds, from 0 to 600' },
      5,
      'Seconds to wait for diagnostics after an edit; 0 does not ask for them',
    ),
    precheck: setting(
      oneOf(['show', 'fix', 'off']),
      'show',
      'Whether language servers judge a proposal; "fix" first sends its errors back once',
    ),
  }),
  web: z.object({
    allowHosts: list(hosts, 'Private addresses that web_fetch may reach, as exact host:port'),
    exaUrl: setting(url, 'https://api.exa.ai/search', "Exa's search endpoint"),
    jinaSearchUrl: setting(url, 'https://s.jina.ai/', "Jina's search endpoint"),
    jinaReaderUrl: setting(url, 'https://r.jina.ai/', "Jina Reader's endpoint"),
    duckduckgoUrl: setting(url, 'https://html.duckduckgo.com/html/', "DuckDuckGo's HTML endpoint"),
  }),
  knowledge: z.object({
    embeddings: optional(url, 'An OpenAI-style /v1/embeddings endpoint, for hybrid search'),
    embeddingsModel: optional(text, 'The model that the embeddings endpoint uses'),
  }),
  introspect: z.object({
    progressiveMode: setting(flag, false, "Return the manual's index first, and pages on request"),
  }),
  report: z.object({ url: optional(url, "The issue form that report opens; by default the package's") }),
  instructions: z.object({
    user: source("KIWI.md and AGENTS.md in Kiwi's config folder"),
    claudeUser: source('~/.claude/CLAUDE.md and ~/.claude/rules'),
    kiwi: source("the project's KIWI.md"),
    agents: source("the project's AGENTS.md"),
    claude: source("the project's CLAUDE.md"),
    claudeLocal: source("the project's CLAUDE.local.md"),
    claudeRules: source("the project's .claude/rules"),
    cursor: source('.cursor/rules and .cursorrules'),
    kiro: source('.kiro/steering, in the project and the home folder'),
    copilot: source("Copilot's instruction files in .github"),
    imports: source('the files that instructions import with @'),
  }),
  ...rulesSchema.shape,
});

/** Fixed arguments, by `@server/tool`. */
type McpArguments = { toolsSettings: { [mcpTool: `@${string}`]: Record<string, unknown> | undefined } };

/** For an entry of `permissions` that is not from the user's own settings: the file that it is from. */
type RuleFiles = { ruleFiles?: Record<string, string> };

/** Aliases in `toolsSettings` are folded into its keys at load, and `permissions.allow` and `.deny` into its lists. */
export type Rules = z.output<typeof rulesSchema> & McpArguments & RuleFiles;

/** Times are in seconds. */
export type Settings = z.output<typeof settingsSchema> & McpArguments & RuleFiles;

/** Other spellings of a key, by the key that holds them. The first level is the empty string. */
export const ALIASES: Record<string, Record<string, string[]>> = {
  '': { maxFileReadLines: ['max_file_read_lines'] },
  toolsSettings: {
    read: ['read_file', 'fs_read', 'fsRead'],
    write: ['write_file', 'fs_write', 'fsWrite'],
    glob: ['glob_search'],
    grep: ['grep_search'],
    shell: ['bash', 'run_bash', 'execute_bash', 'execute_cmd'],
    aws: ['use_aws'],
    subagent: ['task', 'use_subagent'],
  },
};

/** Tools that are bound by another's rules, and have none of their own. */
export const COVERED_TOOLS: Record<string, string[]> = {
  read: ['ls', 'list_directory'],
  write: ['edit_file', 'multi_edit', 'delete_file'],
  shell: ['bash_background'],
};

export interface Field extends About {
  key: string;
  schema: z.ZodMiniType;
  default: unknown;
}

function fieldsOf(group: z.ZodMiniObject, prefix: string): Field[] {
  return Object.entries(group.shape as Record<string, z.ZodMiniType>).flatMap(([name, schema]) => {
    const meta = about.get(schema);
    if (!meta) return fieldsOf(schema as z.ZodMiniObject, `${prefix}${name}.`);
    return { ...meta, key: prefix + name, schema, default: (schema as z.ZodMiniDefault).def.defaultValue };
  });
}

/** By dotted key. */
export const FIELDS: ReadonlyMap<string, Field> = new Map(
  fieldsOf(settingsSchema, '').map((field) => [field.key, field]),
);

export const isRuleKey = (key: string): boolean =>
  /^(allowedTools|deniedTools|permissions|network|toolsSettings)(\.|$)/.test(key);

/** The names in a dotted key. That of an MCP tool may have dots of its own. */
export function keyPath(key: string): string[] {
  return key.split(/(?<!@.*)\./);
}

/** The defaults, with these values by dotted key in their place. */
export function settingsFrom(values: ReadonlyMap<string, unknown>): Settings {
  const settings: Record<string, unknown> = {};
  const defaults = [...FIELDS.values()].map((field) => [field.key, field.default] as const);
  for (const [key, value] of [...defaults, ...values]) {
    const path = keyPath(key);
    let group = settings;
    for (const name of path.slice(0, -1)) {
      group[name] ??= {};
      group = group[name] as Record<string, unknown>;
    }
    if (value !== undefined) group[path.at(-1) as string] = Array.isArray(value) ? [...value] : value;
  }
  return settings as Settings;
}

export function defaultSettings(): Settings {
  return settingsFrom(new Map());
}

/** Listed by what is harmless, so that a setting added later is guarded until someone decides otherwise. */
const UNGUARDED =
  /^(model|effort|max[A-Z]\w+|contextWindow|streamIdleTimeout|autoCompact|pinnedTools|(bash|lsp)\.\w*[tT]imeout|knowledge\.embeddingsModel|introspect\..+)$/;

export interface SettingDescription {
  key: string;
  description: string;
  default: unknown;
  choices?: string[];
  /** A permission, endpoint or command. */
  guarded: boolean;
}

/** Every dotted key, for /config, `session`, completion and the manual. */
export function describeSettings(): SettingDescription[] {
  return [...FIELDS.values()].map(({ schema, expected, ...field }) => ({
    ...field,
    guarded: !UNGUARDED.test(field.key),
  }));
}
