// Says which of Kiwi's calls an outside agent's call amounts to, so that the same rules and hooks judge it.
import type { Diff, ToolCallUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import { absolutePath, type ProjectDirs } from '../base/project-dirs.ts';
import { isRecord } from '../config/json-file.ts';
import type { Habits } from '../config/outside-agents.ts';
import { spellingsOf } from '../mcp/names.ts';
import type { Effect } from '../policy/effects.ts';
import { builtInTool } from '../tools/index.ts';
import type { Tool } from '../tools/tool.ts';
import { hunksBetween, unified } from '../workspace/file-diff.ts';
import { mcpToolOf } from './lend.ts';
import { wordsOf } from './progress.ts';

export interface Meaning {
  tool: Tool;
  input: unknown;
}

const fieldsOf = ({ rawInput }: ToolCallUpdate): Record<string, unknown> =>
  isRecord(rawInput) ? rawInput : {};

export const diffsIn = ({ content }: ToolCallUpdate): Diff[] =>
  (content ?? []).filter((part) => part.type === 'diff');

export const changesFiles = ({ kind }: ToolCallUpdate): boolean =>
  kind === 'edit' || kind === 'delete' || kind === 'move';

export function pathsIn(call: ToolCallUpdate, dirs: ProjectDirs): string[] {
  const named = [...(call.locations ?? []), ...diffsIn(call)];
  return [...new Set(named.map(({ path }) => absolutePath(dirs, path)))];
}

/** All that the agent has said of the call. */
function previewOf(call: ToolCallUpdate): { body: string; language?: string } {
  const diffs = diffsIn(call).map(
    ({ path, oldText, newText }) => `--- ${path}\n${unified(hunksBetween(oldText ?? '', newText), Infinity)}`,
  );
  if (diffs.length) return { body: diffs.join('\n'), language: 'diff' };
  if (Object.keys(fieldsOf(call)).length)
    return { body: JSON.stringify(call.rawInput, null, 2), language: 'json' };
  return { body: [call.title, wordsOf(call)].filter(Boolean).join('\n') };
}

/** With the names of `like`. It is never run, as the agent does that itself. */
function standIn(like: Pick<Tool, 'name'>, call: ToolCallUpdate, title: string, effects: Effect[]): Meaning {
  const tool: Tool = {
    description: '',
    run: async () => ({ text: '' }),
    ...like,
    schema: z.unknown(),
    title: () => title,
    effects: () => effects,
    preview: async () => previewOf(call),
  };
  const [path] = effects.flatMap((effect) => ('path' in effect ? effect.path : []));
  return { tool, input: { ...fieldsOf(call), ...(path && { path }) } };
}

function commandIn(call: ToolCallUpdate, habits: Habits): { command: string; cwd?: string } | undefined {
  const { command, cwd, workdir } = fieldsOf(call);
  const folder = cwd ?? workdir;
  if (typeof command === 'string') return { command, ...(typeof folder === 'string' && { cwd: folder }) };
  if (!habits.titlesAreCommands || !call.title) return undefined;
  return { command: call.title, cwd: /^\[in (.+?)\]/.exec(wordsOf(call))?.[1] };
}

/** What Kiwi cannot make out is judged as a tool of an MCP server with the agent's name. */
export function meaningOf(
  call: ToolCallUpdate,
  title: string,
  agent: { name: string; habits: Habits },
  dirs: ProjectDirs,
): Meaning {
  const mcp = mcpToolOf(call);
  const paths = pathsIn(call, dirs);
  const kind = mcp ? 'other' : call.kind;
  const command = kind === 'execute' && commandIn(call, agent.habits);
  if (command) return { tool: builtInTool('bash'), input: command };
  if (!mcp && changesFiles(call) && paths.length)
    return standIn(builtInTool('edit_file'), call, title, [
      ...paths.map((path): Effect => ({ kind: 'read', path, forEdit: true })),
      ...paths.map((path): Effect => ({ kind: 'write', path })),
    ]);
  if ((kind === 'read' || kind === 'search') && paths.length) {
    const effects = paths.map((path): Effect => ({ kind: 'read', path }));
    return standIn(builtInTool(kind === 'read' ? 'read_file' : 'grep'), call, title, effects);
  }
  if (kind === 'fetch') {
    const { url } = fieldsOf(call);
    const urls = typeof url === 'string' ? [url] : call.title?.match(/https?:\/\/[^\s"]+/g);
    const effects = urls?.map((url): Effect => ({ kind: 'web', url }));
    return standIn(
      builtInTool(effects ? 'web_fetch' : 'web_search'),
      call,
      title,
      effects ?? [{ kind: 'web' }],
    );
  }
  const { server, tool } = mcp ?? { server: agent.name, tool: call.name ?? call.title ?? 'tool' };
  const [name, ...aliases] = spellingsOf(server, tool);
  const like = { name, aliases, groups: [`@${server}`] };
  return standIn(like, call, title, [{ kind: 'mcp', server, tool, readOnly: false }]);
}
