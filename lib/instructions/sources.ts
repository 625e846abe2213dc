// Where Kiwi and other agents keep instructions, and when each file applies. A new source is one more entry.
import { homedir } from 'node:os';
import { configPath } from '../base/folders.ts';
import type { Frontmatter } from '../base/text/frontmatter.ts';
import type { Settings } from '../config/settings-schema.ts';

/** `described`: the model is told of it, and reads it if it sees fit. `mentioned`: only the user brings it in. */
export type Applies =
  | { when: 'always' | 'mentioned' }
  | { when: 'touched'; globs: string[] }
  | { when: 'described'; description: string };

export interface Source {
  /** The setting under `instructions` that switches it off. */
  name: keyof Settings['instructions'];
  /** Globs, from the folder that the instructions are about. */
  files: string[];
  /** For files with a header. A KiwiError says what is wrong with it. */
  applies?(header: Frontmatter): Applies;
  /** Its HTML comments are for people. */
  dropsComments?: boolean;
  /** It is not committed, so a linked worktree takes the main checkout's. */
  isLocal?: boolean;
}

const ALWAYS: Applies = { when: 'always' };

function touching(globs: string[]): Applies | undefined {
  if (globs.some((glob) => /^(\*\*\/)?\*\*?$/.test(glob))) return ALWAYS;
  return globs.length ? { when: 'touched', globs } : undefined;
}

export function onRequest(header: Frontmatter): Applies {
  const description = header.text('description');
  return description ? { when: 'described', description } : { when: 'mentioned' };
}

const claudeRule = (header: Frontmatter): Applies => touching(header.list('paths')) ?? ALWAYS;

const cursorRule = (header: Frontmatter): Applies =>
  header.flag('alwaysApply')
    ? ALWAYS
    : (touching(header.list('globs').filter((glob) => glob !== 'null')) ?? onRequest(header));

function kiroSteering(header: Frontmatter): Applies {
  const inclusion = header.word('inclusion').toLowerCase();
  if (inclusion === 'manual') return { when: 'mentioned' };
  if (inclusion === 'auto') return onRequest(header);
  return inclusion === 'filematch'
    ? (touching(header.list('fileMatchPattern')) ?? onRequest(header))
    : ALWAYS;
}

const copilotRule = (header: Frontmatter): Applies => touching(header.list('applyTo')) ?? onRequest(header);

const CLAUDE_RULES = { files: ['.claude/rules/**/*.md'], applies: claudeRule, dropsComments: true };
const KIRO: Source = { name: 'kiro', files: ['.kiro/steering/**/*.md'], applies: kiroSteering };

/** In the project's root, and in any folder below it. */
export const PROJECT_SOURCES: Source[] = [
  { name: 'kiwi', files: ['KIWI.md'] },
  { name: 'agents', files: ['AGENTS.md'] },
  { name: 'claude', files: ['CLAUDE.md', '.claude/CLAUDE.md'], dropsComments: true },
  { name: 'claudeLocal', files: ['CLAUDE.local.md'], dropsComments: true, isLocal: true },
  { name: 'claudeRules', ...CLAUDE_RULES },
  { name: 'cursor', files: ['.cursorrules'] },
  { name: 'cursor', files: ['.cursor/rules/**/*.mdc', '.cursor/rules/**/*.md'], applies: cursorRule },
  KIRO,
  { name: 'copilot', files: ['.github/copilot-instructions.md'] },
  { name: 'copilot', files: ['.github/instructions/**/*.instructions.md'], applies: copilotRule },
];

/** The user's own, for every project. */
export function userSources(): [folder: string, sources: Source[]][] {
  return [
    [configPath(), [{ name: 'user', files: ['KIWI.md', 'AGENTS.md'] }]],
    [
      homedir(),
      [
        { name: 'claudeUser', files: ['.claude/CLAUDE.md'], dropsComments: true },
        { name: 'claudeUser', ...CLAUDE_RULES },
        KIRO,
      ],
    ],
  ];
}
