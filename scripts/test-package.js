// Installs the last commit in each way that the README gives, outside the checkout, and then uses each copy.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { ensurePackages } from './packages.js';
import { ensurePrograms } from './programs.js';
import { root, run } from './run.js';

ensurePackages();
ensurePrograms(['nvim', 'nvim-0.12', 'tmux', 'git']);
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kiwi-installs-')));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

// A repository of its own, because a CI checkout may be shallow or on no branch.
const source = join(folder, 'kiwi');
mkdirSync(source);
run('git', ['archive', '-o', join(folder, 'source.tar'), 'HEAD']);
run('tar', ['-xf', join(folder, 'source.tar'), '-C', source]);
for (const args of [
  ['init', '-qb', 'main'],
  ['add', '.'],
  ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Kiwi'],
])
  run('git', args, { cwd: source });
const url = pathToFileURL(source).href;

run('npm', ['install', '-g', '--install-links', '--prefix', join(folder, 'git'), `git+${url}`], {
  cwd: folder,
});

// A build that is killed in the middle of its install must not be in the way of the next.
const killed = spawn('npm', ['run', 'build'], { cwd: source, detached: true, stdio: 'ignore' });
while (killed.exitCode === null && !existsSync(join(source, '.tools/staging/node_modules'))) await sleep(20);
process.kill(-Number(killed.pid), 'SIGKILL');
await once(killed, 'exit');

run('npm', ['pack', '--silent', '--pack-destination', folder], { cwd: source });
const tarball = readdirSync(folder).find((name) => name.endsWith('.tgz')) ?? '';
run('npm', ['install', '-g', '--prefix', join(folder, 'tarball'), join(folder, tarball)], { cwd: folder });

const readme = await readFile(join(root, 'README.md'), 'utf8');
const steps = [...readme.matchAll(/```lua\n(.*?)```/gs)]
  .map(([, code = '']) => code)
  .find((code) => code.includes('vim.pack.add'));
const init = join(folder, 'init.lua');
writeFileSync(init, (steps ?? '').replace('"KIWI_GIT_URL"', JSON.stringify(url)));
const xdg = Object.fromEntries(
  ['CONFIG', 'DATA', 'STATE', 'CACHE'].map((kind) => [`XDG_${kind}_HOME`, join(folder, 'pack', kind)]),
);
run('nvim-0.12', ['--headless', '-u', init, '-c', 'quit'], { cwd: folder, env: { ...process.env, ...xdg } });

run('vitest', ['run'], { env: { ...process.env, KIWI_TEST_INSTALLS: folder } });
