// A call as a hook expects to see it.
import { isFolder } from '../../base/real-path.ts';
import { shellWord } from '../../base/text/shell.ts';
import type { Hook } from '../../config/hooks.ts';
import { isRecord } from '../../config/json-file.ts';
import { type ClaudeCall, claudeNamesOf, toClaudeCalls } from '../../dialects/claude.ts';
import { toKiroCalls } from '../../dialects/kiro.ts';
import type { Policy } from '../../policy/effects.ts';
import { matchesRule, namesTool } from '../../policy/gate.ts';
import type { ToolCall } from '../call.ts';
import { matches } from './hooks.ts';

export interface View extends ClaudeCall {
  /** Whether it is the whole call, so that new input for it can be turned back into one. */
  isWhole?: boolean;
}

const fieldsOf = (call: ToolCall): Record<string, unknown> => (isRecord(call.input) ? call.input : {});

/** Claude Code would have used Bash for a commit or for AWS, and Edit for a rename, and scripts watch those. */
function standIns(call: ToolCall): View[] {
  const command = (text: string): View => ({ tool_name: 'Bash', tool_input: { command: text } });
  const views = call.effects.flatMap((effect): View[] => {
    if (effect.kind === 'commit')
      return [command(`git commit -m ${shellWord(String(fieldsOf(call).message))}`)];
    if (effect.kind === 'aws') return [command(`aws ${effect.service} ${effect.operation}`)];
    if (effect.kind !== 'write' || call.names.includes('write')) return [];
    // A rewrite names the folder that it searches, all of which a formatter would take on.
    if (isFolder(effect.path)) return [];
    return [{ tool_name: 'Edit', tool_input: { file_path: effect.path, old_string: '', new_string: '' } }];
  });
  return [...new Map(views.map((view) => [JSON.stringify(view), view])).values()];
}

/** One view for each time that `hook` runs for `call`: none, if it does not match. */
export function viewsFor(hook: Hook, call: ToolCall, policy: Policy): View[] {
  const { tool, names, input } = call;
  if (hook.dialect === 'kiro')
    return namesTool(hook.matcher ?? '*', names) ? toKiroCalls(names, fieldsOf(call), policy.dirs) : [];
  if (hook.if && !matchesRule(hook.if, call, policy)) return [];
  if (!matches(hook, [...claudeNamesOf(tool.name), tool.name]))
    return standIns(call).filter(({ tool_name }) => matches(hook, [tool_name]));
  const isWhole = !['apply_patch', 'delete_file'].includes(tool.name);
  return toClaudeCalls(tool.name, input, policy.dirs).map((view) => ({ ...view, isWhole }));
}

/** In the shapes that scripts pick at: `.stdout` of a command, `.filePath` of a change, an MCP tool's blocks. */
export function responseFor(hook: Hook, { tool_name, tool_input }: View, text: string): unknown {
  if (hook.dialect === 'kiro') return { success: true, result: [text] };
  if (tool_name.startsWith('mcp__')) return [{ type: 'text', text }];
  if (tool_name === 'Bash') return { stdout: text, stderr: '', interrupted: false, isImage: false };
  const filePath = tool_input.file_path;
  if (tool_name === 'Read') return { type: 'text', file: { filePath, content: text } };
  return { filePath, success: true, result: text };
}

/** The text of a response that a hook has replaced. */
export function textOfResponse(response: unknown): string {
  if (typeof response === 'string') return response;
  if (Array.isArray(response)) return response.map(textOfResponse).join('\n');
  const { stdout, stderr, text, result, content, file } = isRecord(response)
    ? response
    : ({} as Record<string, unknown>);
  const parts = [stdout, stderr, text, result, content, file].filter((part) => part !== undefined);
  return parts.length ? textOfResponse(parts).trim() : JSON.stringify(response);
}
