import { readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import * as z from 'zod/mini';
import { messageOf, UsageError } from '../base/errors.ts';
import { absolutePath } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import type { Hook } from './hooks.ts';
import { readJsonFile } from './json-file.ts';
import type { AcpCommand } from './outside-agents.ts';
import { about, flag, names, optional, text } from './settings-fields.ts';
import { readForeignObject } from './settings-file.ts';
import { readLayerWithHooks, sound, type Values } from './settings-layer.ts';
import { isRuleKey } from './settings-schema.ts';

export interface AgentFile {
  name: string;
  path: string;
  description?: string;
  /** `file://` is already read. */
  prompt?: string;
  promptFile?: string;
  /** The name that it was started by, if not by a path. */
  foundAs?: string;
  /** Skills whose instructions it starts with, as a subagent. */
  skills?: string[];
  model?: string;
  /** Patterns for `namesTool`; absent means all. */
  tools?: string[];
  /** As written, in the form of mcp.json's entries. */
  mcpServers: Record<string, unknown>;
  /** False leaves it with only its own servers. */
  includeMcpJson?: boolean;
  /** Makes it an outside agent. */
  acp?: AcpCommand;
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
  acp: optional(
    {
      schema: z.strictObject({
        command: z.string().check(z.minLength(1)),
        args: z.optional(z.array(z.string())),
        env: z.optional(z.record(z.string(), z.string())),
      }),
      expected:
        'an object with "command", and if need be "args" (a list of strings) and "env" (an object of them)',
    },
    'A program that speaks the Agent Client Protocol, and answers in place of a model',
  ),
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

/** An agent in Kiwi's and Kiro's format. `checkPrompt` may refuse the file that `prompt` names. Throws a UsageError. */
export function readAgentFile(path: string, checkPrompt?: (file: string) => void): AgentFile {
  const content = readForeignObject(path);
  if (!Object.keys(content).length && readJsonFile(path) === undefined)
    throw new UsageError(`${path} is empty. An agent file holds one JSON object.`);
  // Kiro writes every field, with null or "" for those that are not set. No "" may stand for all tools.
  const entries = Object.entries(content).filter(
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
  if (rest.acp)
    unused.push(...['mcpServers', 'resources'].filter((key) => Object.keys(content[key] ?? {}).length));
  if (unused.length) warnings.push(`${path}: Kiwi does not act on ${unused.join(', ')}.`);
  return {
    ...rest,
    name,
    path,
    ...readPrompt(prompt, path, checkPrompt),
    mcpServers,
    hooks,
    resources: resources.filter(isResource),
    values,
    warnings,
  };
}

function readPrompt(
  prompt: string | undefined,
  agentPath: string,
  check?: (file: string) => void,
): Pick<AgentFile, 'prompt' | 'promptFile'> {
  if (!prompt?.startsWith('file://')) return { prompt };
  const cwd = resolve(dirname(agentPath));
  const path = absolutePath({ cwd, project: cwd }, prompt.slice('file://'.length));
  try {
    check?.(path);
    return { prompt: new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)), promptFile: path };
  } catch (error) {
    throw new UsageError(`${agentPath}: prompt names ${path}, which cannot be read: ${messageOf(error)}`);
  }
}
