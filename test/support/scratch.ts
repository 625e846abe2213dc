import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';

export type Files = Record<string, string | Buffer>;

export const repository = resolve(import.meta.dirname, '../..');
export const kiwiBin = join(repository, 'bin/kiwi.js');

export function writeFiles(folder: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(resolve(folder, name)), { recursive: true });
    writeFileSync(resolve(folder, name), content);
  }
}

/**
 * A git project and an empty home for one test, removed when it ends. `env` is for child processes;
 * this process is pointed at the same home, for code that the test calls directly.
 */
export function scratch(files: Files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'kiwi-')));
  const [project, home, runtime, temp] = ['project', 'home', 'run', 'tmp'].map((name) => join(root, name));
  for (const folder of [project, home, runtime, temp]) mkdirSync(folder, { mode: 0o700 });
  writeFiles(home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' });
  writeFiles(project, files);
  Object.assign(process.env, { HOME: home, XDG_RUNTIME_DIR: runtime });
  const env: NodeJS.ProcessEnv = { ...process.env, TMPDIR: temp };
  const git = (...args: string[]) => execFileSync('git', args, { cwd: project, env, encoding: 'utf8' });
  git('init', '-qb', 'main');
  // A core that is ending may still write here.
  onTestFinished(() => vi.waitFor(() => rmSync(root, { recursive: true, force: true }), 10_000));
  return {
    root,
    project,
    home,
    env,
    git,
    dirs: { cwd: project, project },
    path: (name: string) => resolve(project, name),
    read: (name: string) => readFileSync(resolve(project, name), 'utf8'),
    write: (more: Files) => writeFiles(project, more),
    /** Writes a file in Kiwi's config folder; anything but a string is written as JSON. */
    configure: (content: unknown, name = 'config.json') =>
      writeFiles(join(home, '.config/kiwi'), {
        [name]: typeof content === 'string' ? content : JSON.stringify(content),
      }),
  };
}

export type Scratch = ReturnType<typeof scratch>;

/** A project with `files` in its first commit. */
export function committed(files: Files) {
  const box = scratch(files);
  box.git('add', '.');
  box.git('commit', '-qm', 'first');
  return box;
}
