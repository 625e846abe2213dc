// A call as Kiro would have made it, for the hooks in its agent files.
import { absolutePath, type ProjectDirs } from '../base/project-dirs.ts';
import { type ClaudeCall, toClaudeCalls } from './claude.ts';
import type { Fields } from './fields.ts';

function write({ tool_input: { file_path: path, content, old_string, new_string } }: ClaudeCall): ClaudeCall {
  const change =
    content === undefined
      ? { command: 'str_replace', old_str: old_string, new_str: new_string }
      : { command: 'create', file_text: content };
  return { tool_name: 'fs_write', tool_input: { path, ...change } };
}

/** `names` are the tool's own, then its aliases and groups. */
export function toKiroCalls(names: readonly string[], input: Fields, dirs: ProjectDirs): ClaudeCall[] {
  const [tool = ''] = names;
  if (names.includes('write')) return toClaudeCalls(tool, input, dirs).map(write);
  if (names.includes('read')) {
    const operation = {
      ...input,
      mode: tool === 'ls' ? 'Directory' : 'Line',
      path: absolutePath(dirs, String(input.path ?? '.')),
    };
    return [{ tool_name: 'fs_read', tool_input: { operations: [operation] } }];
  }
  if (names.includes('shell') && 'command' in input)
    return [{ tool_name: 'execute_bash', tool_input: input }];
  return [{ tool_name: tool === 'aws' ? 'use_aws' : tool, tool_input: input }];
}
