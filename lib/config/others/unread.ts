// Other agents' files in a project that Kiwi does not read, so that /context can say so.
import { findFiles } from '../../base/find-files.ts';
import type { ProjectDirs } from '../../base/project-dirs.ts';
import type { LeftOut } from '../left-out.ts';

const UNREAD: [paths: string[], why: string][] = [
  [
    ['GEMINI.md', 'AGENTS.override.md', '.windsurfrules', '.clinerules'],
    'Kiwi does not read it; import it with @ in AGENTS.md',
  ],
  [
    ['.cursor/cli.json', '.cursor/permissions.json', '.cursorignore', '.codex/rules'],
    'its rules do not hold; write them in .kiwi/config.json',
  ],
  [
    ['.cursor/hooks.json', '.codex/hooks.json', '.kiro/hooks'],
    "its hooks do not run; write them in .kiwi/config.json, in Claude Code's format",
  ],
  [
    ['.cursor/mcp.json', '.vscode/mcp.json', '.kiro/settings/mcp.json', '.codex/config.toml'],
    'its servers do not start; write them in .kiwi/mcp.json',
  ],
  [['.kiro/agents'], 'give a file in it to --agent, or copy it to .kiwi/agents'],
];

export function unreadFiles({ project }: ProjectDirs): LeftOut[] {
  return UNREAD.flatMap(([paths, why]) =>
    paths.flatMap((path) => findFiles(project, path)).map((file) => ({ file, why })),
  );
}
