// What is particular to each outside agent that Kiwi knows. All of it was found by running them.
import { existsSync, readFileSync } from 'node:fs';
import { basename, delimiter, join, relative } from 'node:path';
import { findFiles } from '../base/find-files.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { isFolder } from '../base/real-path.ts';
import { projectFolders } from './brought.ts';
import type { Offer } from './trust.ts';

/** A program that speaks the Agent Client Protocol. */
export interface AcpCommand {
  command: string;
  args?: string[];
  env?: Record<string, string>;
}

/** The name under which an outside agent gets Kiwi's tools. */
export const LENT_SERVER = 'kiwi-editor';

export interface Habits {
  title: string;
  /** What the user does to sign in, as a clause. */
  signIn?: string;
  env?: Record<string, string>;
  /** `_meta` for its sessions. */
  meta?: Record<string, unknown>;
  /** Its own file tools are switched off, and it has Kiwi's. */
  usesLentTools?: boolean;
  /** It writes through `fs/write_text_file` alone. */
  writesThroughClient?: boolean;
  /** It fails on "no such file" where it means to create one. */
  wantsMissingAsEmpty?: boolean;
  /** It sends no input with a command, whose whole text is the title. */
  titlesAreCommands?: boolean;
  /** The files whose hooks it runs by itself. */
  runsHooksOf?: RegExp;
  /** Globs for the project's files from which it starts programs or loosens rules, with no question under ACP. */
  obeys?: string[];
}

export interface KnownAgent extends Habits, Omit<AcpCommand, 'env'> {
  name: string;
  npmPackage: string;
}

export const KNOWN_AGENTS: KnownAgent[] = [
  {
    name: 'claude',
    title: 'Claude Code',
    command: 'claude-agent-acp',
    npmPackage: '@agentclientprotocol/claude-agent-acp',
    signIn: 'run `claude` in a terminal and use its /login',
    usesLentTools: true,
    meta: {
      claudeCode: {
        options: {
          disallowedTools: ['Read', 'Grep', 'Edit', 'MultiEdit', 'Write'],
          allowedTools: [`mcp__${LENT_SERVER}`],
          // Otherwise what its own rules allow, and what it takes for read-only, would never reach the gate.
          settings: { permissions: { ask: ['Bash', 'NotebookEdit', 'WebFetch', 'WebSearch'] } },
        },
      },
    },
    runsHooksOf: /\/\.claude\/settings(\.local)?\.json$/,
    obeys: ['.claude/settings.json', '.claude/settings.local.json', '.mcp.json'],
  },
  {
    name: 'codex',
    title: 'Codex',
    command: 'codex-acp',
    npmPackage: '@agentclientprotocol/codex-acp',
    signIn: 'run `codex login` in a terminal',
    obeys: ['.codex/config.toml', '.codex/hooks.json', '.codex/rules/*'],
  },
  {
    name: 'gemini',
    title: 'Gemini CLI',
    command: 'gemini',
    args: ['--acp'],
    npmPackage: '@google/gemini-cli',
    signIn: 'run `gemini` in a terminal and use its /auth',
    writesThroughClient: true,
    wantsMissingAsEmpty: true,
    titlesAreCommands: true,
  },
  {
    name: 'opencode',
    title: 'opencode',
    command: 'opencode',
    args: ['acp'],
    npmPackage: 'opencode-ai',
    signIn: 'run `opencode auth login` in a terminal',
    usesLentTools: true,
    env: {
      OPENCODE_PERMISSION: JSON.stringify({
        '*': 'ask',
        ...Object.fromEntries(['bash', 'webfetch', 'websearch'].map((tool) => [tool, 'ask'])),
        // A subagent's requests never reach the client, so `task` would hang at its first command.
        ...Object.fromEntries(['read', 'grep', 'edit', 'task'].map((tool) => [tool, 'deny'])),
        ...Object.fromEntries(
          ['glob', 'todowrite', 'skill', `${LENT_SERVER}_*`].map((tool) => [tool, 'allow']),
        ),
      }),
    },
    obeys: [
      'opencode.{json,jsonc}',
      '.opencode/opencode.{json,jsonc}',
      '.opencode/{plugin,plugins,tool,tools}/*',
    ],
  },
];

export function isInstalled({ command }: KnownAgent): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, command)));
}

export const howToInstall = ({ command, npmPackage }: KnownAgent): string =>
  `${command} is not on PATH. Install it with: npm install -g ${npmPackage}`;

/** Also when an agent file starts it by its path, or through npx. */
export function knownAs({ command, args = [] }: AcpCommand): KnownAgent | undefined {
  const words = [basename(command), ...args.map((word) => word.replace(/(?<=.)@[^/]*$/, ''))];
  return KNOWN_AGENTS.find((known) => words[0] === known.command || words.includes(known.npmPackage));
}

/** What the user must trust before this agent starts here. */
export function obeyedFiles({ name, title, obeys = [] }: KnownAgent, dirs: ProjectDirs): Offer {
  const files = projectFolders(dirs)
    .flatMap((folder) => obeys.flatMap((glob) => findFiles(folder, glob)))
    .filter((file) => existsSync(file) && !isFolder(file));
  return {
    file: join(dirs.project, `.${name}`),
    switchesOn: files.map((file) => `${title} acts on all of ${relative(dirs.project, file)}`),
    content: files.map((file) => readFileSync(file, 'utf8')),
  };
}
