// The table in reverse, for what speaks Claude Code's names: hooks, permission rules and agent files.
import { absolutePath, type ProjectDirs } from '../base/project-dirs.ts';
import { isRecord } from '../config/json-file.ts';
import type { Fields } from './fields.ts';
import { parsePatch, sideOf } from './patch.ts';
import { DIALECTS } from './table.ts';

export interface ClaudeCall {
  tool_name: string;
  tool_input: Fields;
}

/** Tools that Claude Code lacks, under the name whose rules and hooks are meant to cover what they do. */
const COVERED_BY: Record<string, string[]> = {
  multi_edit: ['Edit'],
  apply_patch: ['Edit', 'Write'],
  delete_file: ['Edit', 'Write'],
  bash_background: ['Bash'],
  delegate: ['Agent', 'Task'],
};
const MCP_TOOL = /^@([^/]+)\/(.+)$/;

/** Every name of Claude Code's that covers a tool of Kiwi's, the best first. Its own if there is none. */
export function claudeNamesOf(tool: string): string[] {
  const names = [...(DIALECTS[tool]?.claude ?? []), ...(COVERED_BY[tool] ?? [])];
  return names.length ? names : [tool.replace(MCP_TOOL, 'mcp__$1__$2')];
}

/** The tools that a name in Claude Code's files covers, as settings spell them. Empty if Kiwi has none. */
export function toolsForClaudeName(name: string): string[] {
  const [, server, tool] = /^mcp__(.+?)(?:__(.+))?$/.exec(name) ?? [];
  if (server) return [tool && tool !== '*' ? `@${server}/${tool}` : `@${server}`];
  const own = Object.keys(DIALECTS).filter((each) => claudeNamesOf(each).includes(name));
  // A command that goes to the background is of no use without these.
  return name === 'Bash' ? [...own, 'bash_output', 'kill_shell'] : own;
}

function renamed(value: unknown, keys: Record<string, string>): unknown {
  if (Array.isArray(value)) return value.map((each) => renamed(each, keys));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, each]) =>
      each === undefined ? [] : [[keys[key] ?? key, renamed(each, keys)]],
    ),
  );
}

function patchCalls({ input, cwd = '.' }: Fields, dirs: ProjectDirs): ClaudeCall[] {
  const base = { ...dirs, cwd: absolutePath(dirs, String(cwd)) };
  return parsePatch(String(input)).flatMap(({ kind, path, moveTo, hunks }): ClaudeCall[] => {
    const side = (sign: '-' | '+'): string => hunks.flatMap((hunk) => sideOf(hunk, sign)).join('\n');
    const texts =
      kind === 'Add' ? { content: `${side('+')}\n` } : { old_string: side('-'), new_string: side('+') };
    return [path, ...(moveTo ? [moveTo] : [])].map((each) => ({
      tool_name: kind === 'Add' ? 'Write' : 'Edit',
      tool_input: { file_path: absolutePath(base, each), ...texts },
    }));
  });
}

/**
 * A validated call as Claude Code would have made it: its names, absolute paths, milliseconds. A patch is one
 * call for each file. `readCall` is the way back.
 */
export function toClaudeCalls(tool: string, input: unknown, dirs: ProjectDirs): ClaudeCall[] {
  const [tool_name = tool] = claudeNamesOf(tool);
  const own = isRecord(input) ? { ...input } : {};
  if (!DIALECTS[tool]) return [{ tool_name, tool_input: own }];
  if (tool === 'apply_patch') return patchCalls(own, dirs);

  const move = (key: string, to: string, convert: (value: unknown) => unknown): void => {
    const value = own[key];
    delete own[key];
    if (value !== undefined) own[to] = convert(value);
  };
  for (const key of ['path', 'base_path', 'cwd']) move(key, key, (path) => absolutePath(dirs, String(path)));
  move('timeout', 'timeout', (seconds) => Number(seconds) * 1000);
  move('end_line', 'limit', (last) => Number(last) - Number(own.start_line ?? 1) + 1);
  move('start_line', 'offset', (first) => first);
  move('case_sensitive', '-i', (isExact) => !isExact);
  move('output_mode', 'output_mode', (mode) => (mode === 'files' ? 'files_with_matches' : mode));
  if (tool === 'bash_background') own.run_in_background = true;
  if (Array.isArray(own.todos))
    own.todos = own.todos.map((todo) => (todo.status === 'done' ? { ...todo, status: 'completed' } : todo));
  return [{ tool_name, tool_input: renamed(own, DIALECTS[tool].claudeKeys ?? {}) as Fields }];
}
