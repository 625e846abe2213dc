import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { KiwiError, messageOf } from '../base/errors.ts';
import { bytesOf } from '../base/files.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { capture } from './capture.ts';
import { commandEnvironment, pathOutside } from './environment.ts';

const INERT_SETTINGS = [
  'core.fsmonitor=',
  'core.hooksPath=/dev/null',
  'core.quotePath=false',
  'core.splitIndex=false',
  // `git diff` would otherwise rewrite the index.
  'diff.autoRefreshIndex=false',
];

const inertEnvironment = ({ project }: ProjectDirs): NodeJS.ProcessEnv => ({
  ...commandEnvironment(),
  PATH: pathOutside(project),
  GIT_OPTIONAL_LOCKS: '0',
  // A partial clone fetches what it lacks, through whatever program its config names.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
});

const GLANCE_MS = 10_000;
const GLANCE_BYTES = 32 * 1024 * 1024;

/** Looking inside a submodule would run git there, with that repository's own filters. */
export const SHALLOW_SUBMODULES = '--ignore-submodules=dirty';

export const INERT_DIFF = [
  ...'diff --no-ext-diff --no-textconv --no-color --submodule=short --src-prefix=a/ --dst-prefix=b/'.split(
    ' ',
  ),
  SHALLOW_SUBMODULES,
];

/** The project's repository, through a git that starts none of the programs that its config may name. */
export interface Repository {
  /** Of the working tree. Calls run here, and the paths that git prints start here. */
  root: string;
  /** Throws a KiwiError with git's own words. */
  git(args: string[], options?: { env?: NodeJS.ProcessEnv; input?: string }): Promise<string>;
  /** Undefined before the first commit. */
  head(): Promise<string | undefined>;
  /** Where git keeps this, such as "index". */
  gitPath(name: string): Promise<string>;
}

export async function openRepository(dirs: ProjectDirs, signal?: AbortSignal): Promise<Repository> {
  const env = inertEnvironment(dirs);
  const ask = async (...args: string[]): Promise<string> =>
    (await capture('git', args, { cwd: dirs.cwd, env, signal })).stdout.toString();
  const [top, keys] = await Promise.all([
    capture('git', ['rev-parse', '--show-toplevel'], { cwd: dirs.cwd, env, signal }),
    ask('config', '-z', '--name-only', '--get-regexp', '^(filter|hook)\\..*\\.'),
  ]);
  if (top.code !== 0) throw new KiwiError(`git cannot work in ${dirs.cwd}: ${top.stderr}`);
  const root = top.stdout.toString().replace(/\n$/, '');
  const settings = [...INERT_SETTINGS, ...new Set(fields(keys).flatMap(switchOff))].flatMap((each) => [
    '-c',
    each,
  ]);

  const git: Repository['git'] = async (args, options = {}) => {
    const { code, stdout, stderr } = await capture('git', [...settings, ...args], {
      cwd: root,
      env: { ...env, ...options.env },
      input: options.input,
      signal,
    });
    if (code !== 0) throw new KiwiError(`git ${args[0]} failed: ${stderr || `exit ${code}`}`);
    return stdout.toString();
  };
  return {
    root,
    git,
    head: async () => (await ask('rev-parse', '--quiet', '--verify', 'HEAD')).trim() || undefined,
    gitPath: async (name) => resolve(root, (await git(['rev-parse', '--git-path', name])).replace(/\n$/, '')),
  };
}

/**
 * For a look that start-up waits for: one process, where `openRepository` takes four. That is enough if the
 * repository's own config names no program and no other file, which leaves only the user's.
 */
export async function glanceAtRepository(
  dirs: ProjectDirs,
  signal: AbortSignal,
): Promise<Pick<Repository, 'root' | 'git'>> {
  const root = dirs.project;
  if (!isPlain(join(root, '.git'))) return openRepository(dirs, signal);
  const settings = INERT_SETTINGS.flatMap((each) => ['-c', each]);
  const options = {
    cwd: root,
    env: { ...inertEnvironment(dirs), GIT_CEILING_DIRECTORIES: dirname(root) },
    signal,
    timeout: GLANCE_MS,
    maxBuffer: GLANCE_BYTES,
  };
  return {
    root,
    git: (args) =>
      promisify(execFile)('git', [...settings, ...args], options).then(
        ({ stdout }) => stdout,
        (error: unknown) => Promise.reject(new KiwiError(messageOf(error))),
      ),
  };
}

function isPlain(gitFolder: string): boolean {
  const config = bytesOf(join(gitFolder, 'config'))?.toString();
  if (config === undefined || existsSync(join(gitFolder, 'commondir'))) return false;
  return !/\[\s*(filter|hook|include)|worktree/i.test(config);
}

/** The entries of a list that git printed with -z. */
export const fields = (output: string): string[] => output.split('\0').filter(Boolean);

/** A pathspec that means this path, whatever characters it has. */
export const literal = (path: string): string => `:(literal)${path}`;

function switchOff(key: string): string[] {
  const section = key.slice(0, key.lastIndexOf('.'));
  if (/[=\uFFFD]/.test(section))
    throw new KiwiError(
      `Not run: git's config has a section, ${section}, whose program Kiwi cannot switch off.`,
    );
  const values = section.startsWith('hook.')
    ? ['enabled=false']
    : ['clean=', 'smudge=', 'process=', 'required=false'];
  return values.map((value) => `${section}.${value}`);
}
