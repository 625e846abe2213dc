import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import * as z from 'zod/mini';
import { messageOf, UsageError } from '../base/errors.ts';
import { configPath } from '../base/folders.ts';
import { absolutePath } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import type { Hook } from './hooks.ts';
import { readJsonFile, readJsonObject } from './json-file.ts';
import { about, flag, names, optional, text } from './settings-fields.ts';
import { readLayerWithHooks, rulesFrom, sound, type Values } from './settings-layer.ts';
import { isRuleKey, type Rules } from './settings-schema.ts';

export interface AgentFile {
  name: string;
  path: string;
  description?: string;
  /** `file://` is already read. */
  prompt?: string;
  model?: string;
  /** Patterns for `namesTool`; absent means all. */
  tools?: string[];
  /** As written, in the form of mcp.json's entries. */
  mcpServers: Record<string, unknown>;
  /** False leaves it with only its own servers. */
  includeMcpJson?: boolean;
  rules: Rules;
  hooks: Hook[];
  /** `file://` or `skill://`, and a path or glob. */
  resources: string[];
  /** The settings that the file itself names, by dotted key: its rules and its model. */
  values: Values;
  warnings: string[];
}

/** What an agent file has besides rules. */
export const agentSchema = z.object({
  name: optional(text, "The agent's name; by default the file's"),
  description: optional(text, 'What the agent is for'),
  prompt: optional(text, 'Instructions, or file:// and a path from this file'),
  model: optional(text, "The model's id"),
  tools: optional(
    { schema: z.array(names.schema), expected: `a list of ${names.expected}` },
    'The tools that it has: names, aliases, @builtin, @server, @server/tool, * and ?. Absent means all',
  ),
  mcpServers: optional(
    { schema: z.record(z.string(), z.unknown()), expected: 'an object with one entry for each server' },
    'MCP servers of its own, written as in mcp.json',
  ),
  includeMcpJson: optional(flag, 'false leaves it with only its own MCP servers'),
  resources: optional(
    { schema: z.array(z.unknown()), expected: 'a list' },
    'Files for its instructions, as file://GLOB, and files that it reads when it needs them, as skill://GLOB',
  ),
  hooks: optional(
    { schema: z.record(z.string(), z.unknown()), expected: 'an object with a list for each event' },
    "Hooks of its own, in Claude Code's format or Kiro's",
  ),
});

const isResource = (value: unknown): value is string =>
  typeof value === 'string' && /^(file|skill):\/\/./.test(value);

/** By name in the config folder, or by path. Throws a UsageError. */
export function loadAgent(nameOrPath: string, cwd: string): AgentFile {
  const path = findAgent(nameOrPath, cwd);
  if (readJsonFile(path) === undefined)
    throw new UsageError(`${path} is empty. An agent file holds one JSON object.`);
  // Kiro writes every field, with null or "" for those that are not set. No "" may stand for all tools.
  const entries = Object.entries(readJsonObject(path)).filter(
    ([key, value]) => value !== null && (value !== '' || key === 'tools'),
  );
  const parsed = agentSchema.safeParse(Object.fromEntries(entries));
  if (!parsed.success) {
    const key = parsed.error.issues[0]?.path[0] as keyof typeof agentSchema.shape;
    throw new UsageError(
      `${path}: ${key} must be ${about.get<z.ZodMiniType>(agentSchema.shape[key])?.expected}.`,
    );
  }
  const { values, warnings, hooks } = sound(
    readLayerWithHooks(
      path,
      Object.fromEntries(entries.filter(([key]) => isRuleKey(key) || key === 'hooks')),
    ),
  );
  const { name = basename(path, '.json'), prompt, mcpServers = {}, resources = [], ...rest } = parsed.data;
  if (rest.model) values.set('model', rest.model);
  for (const other of resources.filter((resource) => !isResource(resource)))
    warnings.push(
      `${path}: the resource ${oneLine(JSON.stringify(other))} is left out, as Kiwi reads only file:// and skill://.`,
    );

  const unused = entries
    .map(([key]) => key)
    .filter((key) => key !== '$schema' && !isRuleKey(key) && !Object.hasOwn(agentSchema.shape, key));
  if (unused.length) warnings.push(`${path}: Kiwi does not act on ${unused.join(', ')}.`);
  return {
    ...rest,
    name,
    path,
    prompt: readPrompt(prompt, path),
    mcpServers,
    hooks,
    resources: resources.filter(isResource),
    rules: rulesFrom(values),
    values,
    warnings,
  };
}

/** The files in the config folder, by the names that `loadAgent` takes. A broken one says so as its description. */
export function listAgents(): { name: string; description?: string }[] {
  return agentNames().map((name) => {
    try {
      return { name, description: loadAgent(name, configPath()).description };
    } catch (error) {
      return { name, description: `Cannot be loaded: ${messageOf(error)}` };
    }
  });
}

function agentNames(): string[] {
  const files = existsSync(configPath('agents')) ? readdirSync(configPath('agents')) : [];
  return files
    .filter((file) => /^[^.].*\.json$/.test(file))
    .map((file) => basename(file, '.json'))
    .sort();
}

/** A bare name never means a file in the project, which could otherwise stand in for the user's own agent. */
function findAgent(nameOrPath: string, cwd: string): string {
  const known = agentNames();
  if (known.includes(nameOrPath)) return configPath('agents', `${nameOrPath}.json`);
  if (/\/|\.jsonc?$/.test(nameOrPath)) {
    const path = absolutePath({ cwd, project: cwd }, nameOrPath);
    if (existsSync(path)) return path;
    throw new UsageError(`There is no agent file ${path}.`);
  }
  const advice = known.length
    ? `It has: ${known.join(', ')}.`
    : `Write ${nameOrPath}.json there, or give a path.`;
  throw new UsageError(`There is no agent "${nameOrPath}" in ${configPath('agents')}. ${advice}`);
}

function readPrompt(prompt: string | undefined, agentPath: string): string | undefined {
  if (!prompt?.startsWith('file://')) return prompt;
  const cwd = resolve(dirname(agentPath));
  const path = absolutePath({ cwd, project: cwd }, prompt.slice('file://'.length));
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(
      `${agentPath}: prompt names ${path}, which cannot be read as UTF-8: ${messageOf(error)}`,
    );
  }
}
