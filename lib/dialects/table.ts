// How models that were trained in other agents call each of Kiwi's tools. The names and keys are those of the
// published schemas of Claude Code (its SDK's sdk-tools.d.ts), Codex (core/src/tools), opencode (src/tool) and
// Gemini CLI (core/src/tools/definitions). Letter case, `_` and `-` never matter, so `filePath` is `file_path`.
import { isRecord } from '../config/json-file.ts';
import { type Fields, looseName, take } from './fields.ts';
import { convertShell, redirectShell } from './shell.ts';

export interface Dialect {
  /** Claude Code's names for the tool, the current one first. */
  claude?: string[];
  /** The other agents' names. */
  names?: string[];
  /** For a key of Kiwi's, at any depth: Claude Code's name for it. */
  claudeKeys?: Record<string, string>;
  /** The same for the other agents. */
  keys?: Record<string, string[]>;
  /** Keys that do not change what a call does. */
  harmless?: string[];
  /** Keys that are harmless with these values, which ask for what Kiwi does anyway. */
  usual?: Record<string, unknown[]>;
  /** It touches only the conversation, so it runs despite a stray key, as a reading tool does. */
  lenient?: boolean;
  /** Rewrites in place what a new name cannot express. */
  convert?(input: Fields, calledAs: string): void;
  /** The other tool that the call means, if any. The input is rewritten in place for that one. */
  redirect?(input: Fields): string | undefined;
}

/** With any tool: what a model says about its call. */
export const REMARKS = [
  'description',
  'explanation',
  'justification',
  'reason',
  'summary',
  'label',
  'wait_for_previous',
];

const FILE = { claudeKeys: { path: 'file_path' }, keys: { path: ['absolute_path', 'file', 'filename'] } };
const FOLDER_KEYS = ['dir_path', 'directory', 'dir'];
const EDIT = {
  ...FILE,
  keys: {
    ...FILE.keys,
    old_string: ['old_str', 'old_text'],
    new_string: ['new_str', 'new_text'],
    replace_all: ['allow_multiple'],
  },
  harmless: ['instruction'],
  usual: { expected_replacements: [1] },
};
const SHELL = {
  claudeKeys: { unsandboxed: 'dangerouslyDisableSandbox' },
  keys: {
    command: ['cmd'],
    cwd: ['workdir', 'working_dir', 'working_directory', ...FOLDER_KEYS],
    unsandboxed: ['with_escalated_permissions'],
    reason: ['justification'],
  },
  harmless: ['yield_time_ms', 'max_output_tokens', 'login', 'prefix_rule'],
  usual: {
    tty: [false],
    shell: ['bash', '/bin/bash', '/usr/bin/bash', 'sh', '/bin/sh'],
    sandbox_permissions: ['use_default'],
  },
};
const JOB = { claudeKeys: { id: 'task_id' }, keys: { id: ['bash_id', 'shell_id', 'session_id', 'job_id'] } };
const IGNORE_FILES = { respect_git_ignore: [true], respect_gemini_ignore: [true], no_ignore: [false] };

const LSP_OPERATIONS: Record<string, string> = {
  goToDefinition: 'definition',
  findReferences: 'references',
  documentSymbol: 'document_symbols',
  workspaceSymbol: 'workspace_symbols',
  goToImplementation: 'implementation',
  incomingCalls: 'incoming_calls',
  outgoingCalls: 'outgoing_calls',
};

const records = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isRecord) : []);

/** By the name of Kiwi's tool. */
export const DIALECTS: Record<string, Dialect> = {
  read_file: {
    ...FILE,
    claude: ['Read'],
    names: ['view_image'],
    harmless: ['allow_large', 'detail'],
    convert(input) {
      const offset = input.start_line === undefined ? take(input, 'offset', 'number') : undefined;
      if (offset !== undefined) input.start_line = offset;
      if (input.start_line === 0) input.start_line = 1;
      const limit = input.end_line === undefined ? take(input, 'limit', 'number') : undefined;
      if (limit) input.end_line = Number(input.start_line ?? 1) + limit - 1;
      if (input.end_line === -1) delete input.end_line;
    },
  },
  ls: {
    claude: ['LS'],
    names: ['list', 'list_dir'],
    keys: { path: FOLDER_KEYS },
    usual: { depth: [1] },
  },
  glob: {
    claude: ['Glob'],
    claudeKeys: { base_path: 'path' },
    keys: { base_path: FOLDER_KEYS },
    usual: { ...IGNORE_FILES, case_sensitive: [true] },
  },
  grep: {
    claude: ['Grep'],
    names: ['search_file_content', 'grep_files'],
    claudeKeys: { file_pattern: 'glob', max_results: 'head_limit', after: '-A', before: '-B' },
    keys: {
      pattern: ['query', 'regex'],
      path: [...FOLDER_KEYS, 'file_path'],
      file_pattern: ['include', 'include_pattern'],
      max_results: ['limit', 'total_max_matches'],
      context: ['-C'],
    },
    harmless: ['-n'],
    usual: { ...IGNORE_FILES, '-o': [false] },
    convert(input, calledAs) {
      const anyCase = input.case_sensitive === undefined ? take(input, '-i', 'boolean') : undefined;
      if (anyCase !== undefined) input.case_sensitive = !anyCase;
      if (take(input, 'names_only', 'boolean') || calledAs === 'grep_files') input.output_mode ??= 'files';
      if (input.output_mode === 'files_with_matches') input.output_mode = 'files';
      if (input.output_mode === 'content') delete input.output_mode;
      if (Array.isArray(input.file_pattern)) input.file_pattern = input.file_pattern.join(',');
      // Claude Code's way to say "no limit".
      if (input.max_results === 0) input.max_results = Number.MAX_SAFE_INTEGER;
    },
  },
  write_file: {
    ...FILE,
    claude: ['Write'],
    keys: { ...FILE.keys, content: ['contents', 'file_text', 'text'] },
    usual: { append: [false], overwrite: [true] },
  },
  edit_file: {
    ...EDIT,
    claude: ['Edit'],
    names: ['replace', 'str_replace'],
    redirect: (input) => (input.edits && input.old_string === undefined ? 'multi_edit' : undefined),
  },
  multi_edit: { ...EDIT, claude: ['MultiEdit'] },
  delete_file: FILE,
  apply_patch: {
    names: ['patch'],
    // What is left of a shell call that held the patch.
    harmless: [...SHELL.harmless, ...Object.keys(SHELL.usual), 'timeout', 'unsandboxed'],
    keys: { input: ['patchText', 'patch'], cwd: SHELL.keys.cwd },
  },
  lsp: {
    claude: ['LSP'],
    claudeKeys: { path: 'filePath' },
    convert(input) {
      input.operation = LSP_OPERATIONS[String(input.operation)] ?? input.operation;
    },
  },
  bash: {
    ...SHELL,
    claude: ['Bash'],
    names: ['exec_command', 'shell_command', 'local_shell', 'run_shell_command'],
    convert: convertShell,
    redirect: redirectShell,
  },
  bash_background: { ...SHELL, convert: convertShell },
  bash_output: {
    ...JOB,
    claude: ['TaskOutput', 'BashOutput'],
    names: ['write_stdin'],
    harmless: ['max_output_tokens'],
    convert(input) {
      const blocks = take(input, 'block', 'boolean');
      const ms = take(input, 'timeout', 'number') ?? take(input, 'yield_time_ms', 'number');
      if (blocks !== false && (ms || blocks)) input.wait ??= (ms ?? 30_000) / 1000;
    },
  },
  kill_shell: { ...JOB, claude: ['TaskStop', 'KillShell', 'KillBash'] },
  web_search: {
    claude: ['WebSearch'],
    names: ['google_web_search'],
    keys: { max_results: ['numResults'] },
    usual: { type: ['auto'], livecrawl: ['fallback'] },
  },
  web_fetch: {
    claude: ['WebFetch'],
    claudeKeys: { search_terms: 'prompt' },
    usual: { format: ['markdown', 'text'] },
    convert(input) {
      // Gemini CLI has the address inside the prompt.
      const prompt = String(input.search_terms ?? '');
      const [url, ...more] = prompt.match(/https?:\/\/[^\s"'<>]*[^\s"'<>.,;:)]/g) ?? [];
      if (input.url !== undefined || !url) return;
      Object.assign(input, { url, search_terms: prompt.replace(url, ' ').trim() });
      if (more.length) input[more.join(', ')] = 'one page a call';
    },
  },
  task: {
    claude: ['Agent', 'Task'],
    claudeKeys: { agent: 'subagent_type' },
    harmless: ['name', 'command', 'team_name', 'mode'],
    convert(input) {
      if (input.agent === 'general-purpose') input.agent = 'general';
      if (input.agent === 'Explore' || input.agent === 'Plan') input.agent = 'explore';
    },
    redirect(input) {
      if (!take(input, 'run_in_background', 'boolean')) return undefined;
      input.operation = 'launch';
      return 'delegate';
    },
  },
  delegate: { claudeKeys: { agent: 'subagent_type' }, harmless: ['name', 'team_name', 'mode'] },
  todo_write: {
    claude: ['TodoWrite'],
    names: ['update_plan', 'write_todos'],
    claudeKeys: { text: 'content' },
    keys: { todos: ['plan'], text: ['step', 'description'] },
    harmless: ['activeForm', 'priority', 'id'],
    lenient: true,
    convert(input) {
      for (const todo of records(input.todos)) {
        if (todo.status === 'cancelled' || todo.status === 'blocked')
          todo.text = `${todo.text} (${todo.status})`;
        if (todo.status === 'completed' || todo.status === 'cancelled') todo.status = 'done';
        if (todo.status === 'blocked') todo.status = 'pending';
      }
    },
  },
  todo_read: { claude: ['TodoRead'], lenient: true },
  ask_questions: {
    claude: ['AskUserQuestion'],
    names: ['question', 'ask_user', 'request_user_input'],
    claudeKeys: { multiple: 'multiSelect' },
    harmless: ['header', 'id', 'type', 'placeholder'],
    lenient: true,
    convert(input) {
      for (const question of records(input.questions)) {
        if (question.type === 'yesno') question.options ??= ['Yes', 'No'];
        if (!Array.isArray(question.options)) continue;
        question.options = question.options.map((option) =>
          isRecord(option) ? [option.label, option.description].filter(Boolean).join(': ') : option,
        );
      }
    },
  },
  remember: { names: ['save_memory'], keys: { text: ['fact'] } },
  load_skill: { claude: ['Skill'], names: ['activate_skill'], claudeKeys: { name: 'skill' } },
  tool_search: {
    claude: ['ToolSearch'],
    convert(input) {
      if (typeof input.query === 'string') input.query = input.query.replace(/^select:/, '');
    },
  },
  use_tool: { keys: { tool_id: ['tool', 'tool_name'], input: ['arguments', 'args'] } },
};

/** The tool of Kiwi's that another agent calls `name`. */
export function toolCalled(name: string): string | undefined {
  return Object.entries(DIALECTS).find(([own, { claude = [], names = [] }]) =>
    [own, ...claude, ...names].some((each) => looseName(each) === looseName(name)),
  )?.[0];
}
