import { describe, expect, test } from 'vitest';
import { claudeNamesOf, toClaudeCalls, toolsForClaudeName } from '../../../lib/dialects/claude.ts';
import { DIALECTS } from '../../../lib/dialects/table.ts';
import { readCall, unwrap } from '../../../lib/tools/calls/read-call.ts';
import { findBuiltInTool, findCalledTool } from '../../../lib/tools/index.ts';

const dirs = { cwd: '/p', project: '/p' };
const read = (name: string, raw: unknown) => {
  const { tool, input, notes } = readCall(findCalledTool(name), raw, dirs, name);
  return [tool.name, input, ...notes];
};
const edit = { path: 'a', old_string: 'x', new_string: 'y' };
const patch = "*** Begin Patch\n*** Add File: a\n+it's $x\n*** End Patch";
const todo = { todos: [{ text: 't', status: 'done' }] };

type Case = [name: string, given: unknown, tool: string, meant: unknown];
const CALLS: Record<string, Case[]> = {
  'Claude Code': [
    [
      'Bash',
      { command: 'ls', dangerouslyDisableSandbox: true, description: 'd' },
      'bash',
      { command: 'ls', unsandboxed: true, reason: 'd' },
    ],
    [
      'Read',
      { file_path: 'a', offset: 10, limit: 5 },
      'read_file',
      { path: 'a', start_line: 10, end_line: 14 },
    ],
    ['Read', { file_path: 'a', offset: 0, limit: 2 }, 'read_file', { path: 'a', start_line: 1, end_line: 2 }],
    ['Edit', { file_path: 'a', old_string: 'x', new_string: '' }, 'edit_file', { ...edit, new_string: '' }],
    ['Write', { file_path: 'a', content: '[1]' }, 'write_file', { path: 'a', content: '[1]' }],
    ['Glob', { pattern: '*', path: 's' }, 'glob', { pattern: '*', base_path: 's' }],
    [
      'Grep',
      {
        pattern: 'p',
        glob: '*.c',
        '-A': 1,
        '-B': 2,
        '-i': false,
        '-n': true,
        output_mode: 'content',
        head_limit: 3,
      },
      'grep',
      { pattern: 'p', file_pattern: '*.c', after: 1, before: 2, case_sensitive: true, max_results: 3 },
    ],
    [
      'Grep',
      { pattern: 'p', output_mode: 'files_with_matches' },
      'grep',
      { pattern: 'p', output_mode: 'files' },
    ],
    ['Bash', { command: 'ls', timeout: 5000, description: 'List' }, 'bash', { command: 'ls', timeout: 5 }],
    ['Bash', { command: 'ls', run_in_background: true }, 'bash_background', { command: 'ls' }],
    ['Bash', { command: 'ls', run_in_background: false }, 'bash', { command: 'ls' }],
    ['TaskStop', { task_id: '2' }, 'kill_shell', { id: 2 }],
    ['TodoWrite', { todos: [{ content: 't', status: 'completed', activeForm: 'T' }] }, 'todo_write', todo],
    [
      'Agent',
      { description: 'd', prompt: 'p', subagent_type: 'Explore' },
      'task',
      { prompt: 'p', agent: 'explore' },
    ],
    ['Agent', { prompt: 'p', run_in_background: true }, 'delegate', { operation: 'launch', prompt: 'p' }],
    [
      'WebFetch',
      { url: 'https://example.com', prompt: 'p' },
      'web_fetch',
      { url: 'https://example.com', search_terms: 'p' },
    ],
    [
      'AskUserQuestion',
      {
        questions: [
          { question: 'q', header: 'h', multiSelect: true, options: [{ label: 'l', description: 'd' }] },
        ],
      },
      'ask_questions',
      { questions: [{ question: 'q', multiple: true, options: ['l: d'] }] },
    ],
    ['Skill', { skill: 's' }, 'load_skill', { name: 's' }],
  ],
  Codex: [
    [
      'exec_command',
      { cmd: 'ls', sandbox_permissions: 'require_escalated', justification: 'j' },
      'bash',
      { command: 'ls', unsandboxed: true, reason: 'j' },
    ],
    [
      'exec_command',
      { cmd: 'ls', workdir: 's', yield_time_ms: 1000, tty: false },
      'bash',
      { command: 'ls', cwd: 's' },
    ],
    [
      'shell',
      { command: ['bash', '-lc', 'ls | wc'], timeout_ms: 500 },
      'bash',
      { command: 'ls | wc', timeout: 0.5 },
    ],
    ['shell', { command: ['rg', 'a b', '$x'] }, 'bash', { command: "rg 'a b' '$x'" }],
    ['shell', { command: ['apply_patch', patch], workdir: 's' }, 'apply_patch', { input: patch, cwd: 's' }],
    ['shell_command', { command: `apply_patch <<'EOF'\n${patch}\nEOF\n` }, 'apply_patch', { input: patch }],
    [
      'bash',
      { command: `cd 'a b' && apply_patch <<P\n${patch}\nP`, cwd: 's' },
      'apply_patch',
      { input: patch, cwd: 's/a b' },
    ],
    ['bash', { command: `cat <<"P" | apply_patch\n${patch}\nP` }, 'apply_patch', { input: patch }],
    [
      'bash',
      { command: `cat >notes <<'P'\n${patch}\nP` },
      'bash',
      { command: `cat >notes <<'P'\n${patch}\nP` },
    ],
    ['write_stdin', { session_id: 1, chars: '', yield_time_ms: 5000 }, 'bash_output', { id: 1, wait: 5 }],
    ['update_plan', { explanation: 'e', plan: [{ step: 't', status: 'completed' }] }, 'todo_write', todo],
  ],
  opencode: [
    [
      'edit',
      { filePath: 'a', oldString: 'x', newString: 'y', replaceAll: true },
      'edit_file',
      { ...edit, replace_all: true },
    ],
    ['grep', { pattern: 'p', include: '*.c' }, 'grep', { pattern: 'p', file_pattern: '*.c' }],
    [
      'bash',
      { command: 'ls', timeout: 60_000, workdir: '' },
      'bash',
      { command: 'ls', timeout: 60, cwd: '' },
    ],
    ['apply_patch', { patchText: patch }, 'apply_patch', { input: patch }],
    ['todowrite', { todos: [{ content: 't', status: 'completed', priority: 'low' }] }, 'todo_write', todo],
    [
      'lsp',
      { operation: 'documentSymbol', filePath: 'a' },
      'lsp',
      { operation: 'document_symbols', path: 'a' },
    ],
  ],
  'Gemini CLI': [
    ['replace', { file_path: 'a', instruction: 'i', old_string: 'x', new_string: 'y' }, 'edit_file', edit],
    [
      'run_shell_command',
      { command: 'ls', dir_path: 's', is_background: true },
      'bash_background',
      { command: 'ls', cwd: 's' },
    ],
    ['list_directory', { dir_path: 's' }, 'ls', { path: 's' }],
    [
      'grep_search',
      { pattern: 'p', dir_path: 's', include_pattern: '*.c', names_only: true },
      'grep',
      { pattern: 'p', path: 's', file_pattern: '*.c', output_mode: 'files' },
    ],
    [
      'web_fetch',
      { prompt: 'Read https://example.com/a.' },
      'web_fetch',
      { url: 'https://example.com/a', search_terms: 'Read  .' },
    ],
    ['write_todos', { todos: [{ description: 't', status: 'completed' }] }, 'todo_write', todo],
  ],
  'any model': [
    ['READ_FILE', { path: 'a', start_line: '2', end_line: null }, 'read_file', { path: 'a', start_line: 2 }],
    ['functions.read_file', '{"path": "12", "end_line": ""}', 'read_file', { path: '12' }],
    [
      'multi_edit',
      { path: 'a', edits: '[{"oldString": "1", "new_string": "2", "replace_all": "False"}]' },
      'multi_edit',
      { path: 'a', edits: [{ old_string: '1', new_string: '2', replace_all: false }] },
    ],
    ['bash', { command: 'ls', timeout: 9999 }, 'bash', { command: 'ls', timeout: 9999 }],
    ['bash', { command: 'ls', timeout: '10000' }, 'bash', { command: 'ls', timeout: 10 }],
    ['git_commit', { message: 'm', paths: 'a' }, 'git_commit', { message: 'm', paths: ['a'] }],
    ['write_file', { path: 'a', content: '', append: false }, 'write_file', { path: 'a', content: '' }],
  ],
};

describe.each(Object.entries(CALLS))('%s', (_, cases) => {
  test.each(cases)('%s %j', (name, given, tool, meant) => {
    expect(read(name, given)).toEqual([tool, meant]);
  });
});

test('the table names only tools that exist', () => {
  expect(Object.keys(DIALECTS).filter((name) => !findBuiltInTool(name))).toEqual([]);
});

describe('a key that cannot be honoured', () => {
  test.each([
    ['write_file', { path: 'a', content: '', append: true }, 'cannot honour append. It takes path, content.'],
    ['write_file', { path: 'a', file_path: 'b', content: '' }, 'cannot honour file_path'],
    [
      'multi_edit',
      { path: 'a', edits: [{ old_string: 'x', new_string: 'y', regex: true }] },
      'edits[].regex',
    ],
    ['bash', { command: 'ls', env: { A: '1' } }, 'cannot honour env'],
    ['exec_command', { cmd: 'ls', tty: true }, 'cannot honour tty'],
    ['write_stdin', { session_id: 1, chars: 'y\n' }, 'cannot honour chars'],
    ['Agent', { prompt: 'p', isolation: 'remote' }, 'cannot honour isolation'],
    ['bash', { command: `apply_patch <<E\n${patch}\nE\nmake` }, 'a call of its own'],
    ['read_file', { name: 'a' }, 'path is missing. It has no name, and takes path'],
  ])('stops %s %j', (name, given, message) => {
    expect(() => read(name, given)).toThrow(message);
  });

  test('is named by a tool that only reads', () => {
    expect(read('ls', { ignore: ['*.o'] })).toEqual(['ls', {}, 'Ignored: ignore. ls takes path, recursive.']);
  });
});

test("an MCP tool's JSON strings are read, and its keys are left to its server", () => {
  const properties = {
    n: { type: 'integer' },
    s: { type: ['string', 'array'] },
    big: { type: 'integer' },
    any: true,
  };
  const tool = { ...findBuiltInTool('use_tool'), name: '@s/t', jsonSchema: { type: 'object', properties } };
  tool.schema = { safeParse: (data) => ({ success: true, data }) };
  const rest = { s: '[]', big: '12345678901234567890', any: '1', N: null };
  expect(readCall(tool, { n: '1', ...rest }, dirs).input).toEqual({ n: 1, ...rest });
});

test('use_tool takes its input as a string, or beside the id', () => {
  expect(unwrap({ tool_id: 't', input: '{"a": 1}', description: 'd' })).toEqual({
    name: 't',
    input: { a: 1 },
  });
  expect(unwrap({ tool_id: 't', name: 'n' })).toEqual({ name: 't', input: { name: 'n' } });
});

describe('in reverse', () => {
  test.each([
    [
      'read_file',
      { path: '/p/a', start_line: 3, end_line: 4 },
      'Read',
      { file_path: '/p/a', offset: 3, limit: 2 },
    ],
    ['bash', { command: 'ls', timeout: 2 }, 'Bash', { command: 'ls', timeout: 2000 }],
    ['bash_background', { command: 'ls' }, 'Bash', { command: 'ls', run_in_background: true }],
    [
      'grep',
      { pattern: 'p', file_pattern: '*', case_sensitive: true },
      'Grep',
      { pattern: 'p', glob: '*', '-i': false },
    ],
    ['todo_write', todo, 'TodoWrite', { todos: [{ content: 't', status: 'completed' }] }],
  ])('%s goes there and back', (tool, input, tool_name, tool_input) => {
    expect(toClaudeCalls(tool, input, dirs)).toEqual([{ tool_name, tool_input }]);
    expect(read(tool_name, tool_input)).toEqual([tool, input]);
  });

  test('a name covers every tool that does the same', () => {
    expect(toolsForClaudeName('Edit')).toEqual(['edit_file', 'multi_edit', 'delete_file', 'apply_patch']);
    expect(toolsForClaudeName('mcp__s__t').flatMap(claudeNamesOf)).toEqual(['mcp__s__t']);
    expect(toClaudeCalls('apply_patch', { input: patch }, dirs)).toEqual([
      { tool_name: 'Write', tool_input: { file_path: '/p/a', content: "it's $x\n" } },
    ]);
  });
});
