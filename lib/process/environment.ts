import { type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { findProjectDirs, isInside } from '../base/project-dirs.ts';
import { inspect, realPath } from '../base/real-path.ts';
import { childEnvironment } from './child.ts';

/**
 * Ways back to the user's editor, tmux and terminal. With CDPATH, `cd` could lead somewhere other than where the
 * gate judged that it does.
 */
const WITHHELD = ['NVIM', 'NVIM_LISTEN_ADDRESS', 'TMUX', 'TMUX_PANE', 'GPG_TTY', 'CDPATH'];

const UNATTENDED = {
  // `kiwi answer` refuses under this, so that a command does not approve the next one.
  KIWI_COMMAND: '1',
  TERM: 'dumb',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  SYSTEMD_PAGER: 'cat',
  AWS_PAGER: '',
  AWS_CLI_AUTO_PROMPT: 'off',
  EDITOR: 'false',
  VISUAL: 'false',
  // git goes on with the message that it prepared, and gives up where it has none.
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
};

/** What SessionStart hooks have set for commands. */
export const exported = new Map<string, string>();

/** For a command that nobody sits in front of. */
export function commandEnvironment(): NodeJS.ProcessEnv {
  const inherited = [...Object.entries(childEnvironment()), ...exported].filter(
    ([name]) => !WITHHELD.includes(name),
  );
  return { ...Object.fromEntries(inherited), ...UNATTENDED };
}

/** PATH without the folders where a sandboxed command could leave a program, such as an active venv's. */
export function pathOutside(project: string): string {
  const root = realPath(project);
  const folders = (process.env.PATH ?? '').split(delimiter);
  // Someone who works in their home folder keeps their own programs there.
  if (isInside(root, realPath(homedir()))) return folders.join(delimiter);
  return folders.filter((folder) => isAbsolute(folder) && !isInside(root, realPath(folder))).join(delimiter);
}

let startedIn: string | undefined;

/** Kept, since the folder may be removed while Kiwi runs. */
function startingProject(): string {
  startedIn ??= findProjectDirs(process.cwd()).project;
  return startedIn;
}

/** Where a program that Kiwi runs for itself is, by `pathOutside`, so that its own PATH can stay whole. */
export function programOutside(name: string, project = startingProject()): string {
  const folders = name.includes('/') ? [] : pathOutside(project).split(delimiter);
  const isProgram = (stats?: Stats): unknown => stats?.isFile() && stats.mode & 0o111;
  return (
    folders.map((folder) => join(folder, name)).find((file) => isProgram(inspect(file, statSync))) ?? name
  );
}

/** For an outside agent, which keeps the keys of the user's shell: how it signs in is its own business. */
export function agentEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !WITHHELD.includes(name));
  // Kiwi's tools are lent on loopback.
  const direct = [process.env.NO_PROXY ?? process.env.no_proxy, '127.0.0.1'].filter(Boolean).join();
  return { ...Object.fromEntries(inherited), KIWI_COMMAND: '1', NO_PROXY: direct, no_proxy: direct };
}
