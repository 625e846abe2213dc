// Each real agent, pointed at the scripted model, and the calls that its model would make.
import { networkInterfaces } from 'node:os';
import { onTestFinished } from 'vitest';
import { useEnvironment } from '../support/http.ts';
import { call, type Step } from '../support/model-script.ts';
import { type Scratch, writeFiles } from '../support/scratch.ts';
import { serveAgentsModel } from './model.ts';

const lent = (prefix: string) => ({
  edit: (path: string, from: string, to: string) =>
    call(`${prefix}edit_file`, { path, old_string: from, new_string: to }),
  create: (path: string, content: string) => call(`${prefix}write_file`, { path, content }),
  lentRead: (path: string) => call(`${prefix}read_file`, { path }),
});
const patch = (body: string) => call('apply_patch', `*** Begin Patch\n${body}\n*** End Patch`);
const marked = (mark: string, text: string) => text.trimEnd().replace(/^/gm, mark);

export const AGENTS = {
  claude: {
    ...lent('mcp__kiwi-editor__'),
    run: (command: string) => call('Bash', { command }),
    model: 'haiku',
  },
  codex: {
    edit: (path: string, from: string, to: string) =>
      patch(`*** Update File: ${path}\n@@\n${marked('-', from)}\n${marked('+', to)}`),
    create: (path: string, content: string) => patch(`*** Add File: ${path}\n${marked('+', content)}`),
    lentRead: (path: string) => call('read_file in mcp__kiwi_editor', { path }),
    run: (cmd: string) =>
      call('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'Needed.' }),
    model: 'gpt-6.2-astra',
  },
  gemini: {
    edit: (file_path: string, old_string: string, new_string: string) =>
      call('replace', { file_path, old_string, new_string, instruction: 'Change it.' }),
    create: (file_path: string, content: string) => call('write_file', { file_path, content }),
    lentRead: (path: string) => call('mcp_kiwi-editor_read_file', { path }),
    run: (command: string) => call('run_shell_command', { command }),
    model: 'gemini-3-flash-preview',
  },
  opencode: {
    ...lent('kiwi-editor_'),
    run: (command: string) => call('bash', { command, description: 'Run it' }),
    model: 'anthropic/claude-haiku-5-5',
  },
};

export type AgentName = keyof typeof AGENTS;

/** Signs all four in to a scripted model, in the home of `box` and in this process's environment. */
export async function signIn(box: Scratch, script: Step[]) {
  if (Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal)))
    throw new Error('These tests run only without a network. Use `npm run test:agents`.');
  const model = await serveAgentsModel(script);
  onTestFinished(model.close);
  const { url } = model;
  const models = { 'claude-sonnet-5-6': {}, 'claude-haiku-5-5': {} };
  writeFiles(box.home, {
    '.codex/config.toml': [
      'model = "gpt-5.5"',
      'model_provider = "test"',
      `model_providers.test = { name = "test", base_url = "${url}/v1", wire_api = "responses" }`,
      'check_for_update_on_startup = false',
      'analytics.enabled = false',
      'features = { plugins = false, apps = false }',
    ].join('\n'),
    '.gemini/settings.json': JSON.stringify({
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-pro' },
      privacy: { usageStatisticsEnabled: false },
    }),
    '.config/opencode/opencode.json': JSON.stringify({
      model: 'anthropic/claude-sonnet-5-6',
      provider: { anthropic: { options: { baseURL: `${url}/v1` }, models } },
      share: 'disabled',
    }),
  });
  const env = {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'sk-ant-dummy',
    OPENAI_BASE_URL: `${url}/v1`,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: 'dummy',
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
  };
  useEnvironment(env);
  return { ...model, env };
}
