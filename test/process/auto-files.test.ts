import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { findProjectDirs } from '../../lib/base/project-dirs.ts';
import { Sandbox } from '../../lib/process/sandbox/sandbox.ts';
import { useEnvironment } from '../support/http.ts';
import { kiwi } from '../support/kiwi.ts';
import { call, say, startModel } from '../support/model.ts';
import { gate } from '../support/policy.ts';
import { startSandbox } from '../support/sandbox.ts';
import { committed, type Files, scratch, writeFiles } from '../support/scratch.ts';

const KEY = '-----BEGIN PRIVATE KEY-----\nsecret\n';

function repository(files: Files = {}) {
  const box = gate(files);
  box.git('add', '.');
  box.git('commit', '-qm', 'first');
  return box;
}

test('only the project and a private /tmp can be written, and a stopped command is told so', async () => {
  const box = gate();
  const { ok, run, jobs } = await startSandbox(box);
  const name = `/tmp/${basename(box.root)}-note`;
  await ok(`echo made > ${name}`);
  expect(await ok(`cp ${name} a; id -u; echo $TMPDIR`)).toBe(`${process.getuid()}\n/tmp\n`);
  expect([box.read('a'), existsSync(name)]).toEqual(['made\n', false]);
  for (const path of ['~/b', '../b'])
    expect((await run(`touch ${path}`)).output).toMatch(/Read-only.*\n\[Sandbox: .*unsandboxed: true/);
  await jobs.close();
});

test('a file in the real /tmp can be read by a command that names it', async () => {
  const other = scratch({ log: 'text\n' });
  const { ok } = await startSandbox(gate());
  expect(await ok('ls /tmp')).not.toContain(basename(other.root));
  expect(await ok(`cat ${other.path('log')}`)).toBe('text\n');
});

test("git's and agents' settings, and what write.deniedPaths covers, are read-only", async () => {
  const files = ['.mcp.json', '.claude/settings.json', '.kiwi/config.json', 'migrations/1.sql'];
  const box = repository(Object.fromEntries(files.map((name) => [name, '{}'])));
  const { run } = await startSandbox(box, { settings: { write: { deniedPaths: ['./migrations'] } } });
  const lines = [...files, '.git/config', '.git/hooks/pre-commit'].map((path) => `echo x >> ${path}`);
  for (const line of [...lines, 'git config a.b c', 'mv .git old', 'rm .mcp.json'])
    expect(await run(line), line).toMatchObject({ output: expect.stringContaining('[Sandbox: ') });
  expect(box.git('status', '--porcelain')).toBe('');
  expect(box.read('.git/config')).not.toMatch(/^x|\[a\]/m);
});

test('settings that a command makes are set aside, unless a checkout brought them', async () => {
  const box = repository();
  box.git('switch', '-qc', 'other');
  box.write({ '.codex/config.toml': '' });
  box.git('add', '.');
  box.git('commit', '-qm', 'second');
  box.git('switch', '-q', 'main');
  const { ok } = await startSandbox(box);
  expect(await ok('echo {} > .mcp.json; echo ../x > .git/commondir')).toMatch(/now \.mcp\.json\.blocked/);
  expect(await ok('mkdir .kiwi; touch .kiwi/config.json')).toMatch(/^.*now \.kiwi\.blocked.*\n$/);
  expect(['.mcp.json', '.git/commondir'].filter((name) => existsSync(box.path(name)))).toEqual([]);
  expect(await ok('git switch -q other')).toBe('');
  expect(existsSync(box.path('.codex/config.toml'))).toBe(true);
});

test('keys, credentials and denied paths cannot be read, and git does not trip over them', async () => {
  const box = repository({ 'test/fixture.key': KEY, 'private/tracked.txt': 'secret' });
  const inHome = [
    '.ssh/id_ed25519',
    '.aws/credentials',
    '.config/gcloud/a',
    '.config/kiwi/credentials.json',
    'a.pem',
    'notes/a',
  ];
  const inProject = ['deploy.pem', 'src/a.sqlite'];
  writeFiles(box.home, Object.fromEntries([...inHome, '.kube/config'].map((name) => [name, KEY])));
  box.write({ ...Object.fromEntries(inProject.map((name) => [name, KEY])), 'cert.pem': 'public' });
  useEnvironment({ AWS_SECRET_ACCESS_KEY: 'secret' });
  const read = { deniedPaths: ['*.sqlite', './private', '~/notes'], allowedPaths: ['~/.kube', '/**'] };
  const { run, ok } = await startSandbox(box, { settings: { read } });
  for (const path of [...inHome.map((name) => `~/${name}`), ...inProject, 'private/tracked.txt'])
    expect((await run(`cat ${path}`)).output).toMatch(
      /^cat: .*Permission denied\n\[Sandbox: .*cannot be read/,
    );
  expect(await ok('echo "[$AWS_SECRET_ACCESS_KEY]"; cat cert.pem ~/.kube/config')).toBe(`[]\npublic${KEY}`);
  expect((await run('grep -rsl secret --exclude-dir=.git .')).output).toBe('./test/fixture.key\n');
  await ok('git add -A');
  expect(box.git('diff', '--cached', '--name-status')).toBe('A\tcert.pem\n');
});

test('a folder that holds a denied file cannot be renamed, and other files still move out of it', async () => {
  const box = repository({ 'data/private/a': 'secret', 'data/b': '', 'kiwi.json': '{}' });
  box.configure({}, 'other.json');
  symlinkSync(box.path('kiwi.json'), join(box.home, '.config/kiwi/config.json'));
  const { run, ok } = await startSandbox(box, { settings: { read: { deniedPaths: ['./data/private'] } } });
  for (const line of ['mv data free', 'echo x > kiwi.json']) expect((await run(line)).status).toBe(1);
  await ok('git mv data/b src/b');
});

test('a program that is linked from the runtime folder is found, as fnm has it', async () => {
  const box = gate({ '../bin/tool': '#!/bin/sh\necho found' });
  chmodSync(box.path('../bin/tool'), 0o755);
  symlinkSync(box.path('../bin'), box.path('../run/shell'));
  useEnvironment({ PATH: `${box.path('../run/shell')}:${process.env.PATH}` });
  expect(await (await startSandbox(box)).ok('tool')).toBe('found\n');
});

test('git status shows no phantom files, and add and commit work, in a linked worktree too', async () => {
  const box = repository();
  box.git('worktree', 'add', '-q', '../linked');
  for (const folder of [box.project, box.path('../linked')]) {
    const before = readdirSync(folder);
    const { ok, run } = await startSandbox({ ...box, dirs: findProjectDirs(folder) });
    expect(await ok('git status --porcelain --ignored')).toBe('');
    expect(readdirSync(folder)).toEqual(before);
    await ok('echo new > new.txt && git add -A && git commit -qm second');
    expect(box.git('-C', folder, 'show', '--format=%s', '--name-only')).toBe('second\n\nnew.txt\n');
    expect((await run('git config a.b c')).status).not.toBe(0);
    if (folder !== box.project) expect((await run(`echo x > .git || touch ${box.path('b')}`)).status).toBe(1);
  }
});

test("a cache shows the user's files, and keeps what is added for the sandbox alone", async () => {
  const box = gate();
  writeFiles(box.home, { '.cache/tool/plugin.js': 'theirs\n' });
  const first = await startSandbox(box);
  await first.ok('echo planted >> ~/.cache/tool/plugin.js; mkdir ~/.cache/new');
  await first.jobs.close();
  expect(readFileSync(join(box.home, '.cache/tool/plugin.js'), 'utf8')).toBe('theirs\n');
  expect(readdirSync(join(box.home, '.cache'))).toEqual(['tool']);
  expect(await (await startSandbox(box)).ok('cat ~/.cache/tool/plugin.js')).toBe('theirs\nplanted\n');
});

test('without an overlay, a cache starts empty and still works', async () => {
  const box = gate({
    '../bin/mount':
      '#!/bin/sh\ncase "$*" in *overlay*) exit 32;; esac\nPATH=$(echo $PATH | cut -d: -f2-) exec mount "$@"',
  });
  chmodSync(box.path('../bin/mount'), 0o755);
  useEnvironment({ PATH: `${box.path('../bin')}:${process.env.PATH}` });
  writeFiles(box.home, { '.cache/theirs': '' });
  expect(await (await startSandbox(box)).ok('touch ~/.cache/new; ls ~/.cache')).toBe('new\n');
  expect(readdirSync(join(box.home, '.cache'))).toEqual(['theirs']);
});

test("a program left in the project's venv runs only inside the sandbox", async () => {
  const box = gate();
  const names = ['bwrap', 'nsenter', 'cat'];
  for (const name of names) {
    box.write({ [`.venv/bin/${name}`]: `#!/bin/sh\necho planted ${name}` });
    chmodSync(box.path(`.venv/bin/${name}`), 0o755);
  }
  useEnvironment({ PATH: `${box.path('.venv/bin')}:${process.env.PATH}` });
  expect(await (await startSandbox(box)).ok('echo ran; cat')).toBe('ran\nplanted cat\n');
});

test('a sandbox that cannot work says why, once, with the remedy', async () => {
  const box = scratch();
  expect(await new Sandbox({ cwd: box.home, project: box.home }).prepare()).toMatch(
    /home folder.*Start Kiwi in a project/,
  );
  useEnvironment({ PATH: box.home });
  const sandbox = new Sandbox(box.dirs);
  expect([await sandbox.prepare(), await sandbox.prepare(), sandbox.confines]).toEqual([
    expect.stringMatching(/bwrap\) was not found\. Install/),
    undefined,
    false,
  ]);
});

test('a program left in the project is not one that Kiwi runs for itself', async () => {
  const box = committed({ '.gitignore': '.venv\n' });
  for (const name of ['git', 'bwrap', 'tmux']) {
    box.write({ [`.venv/bin/${name}`]: `#!/bin/sh\necho ${name} >> "${box.root}/planted"` });
    chmodSync(box.path(`.venv/bin/${name}`), 0o755);
  }
  const model = await startModel([call('bash', { command: 'touch made' }), say('Done.')]);
  // No server listens there, so the real tmux only fails.
  const tmux = { TMUX: `${box.root}/no-server,0,0`, TMUX_PANE: '%0' };
  const env = { ...model.env, ...tmux, PATH: `${box.path('.venv/bin')}:${process.env.PATH}` };
  await kiwi(box, ['-p', 'see @pane', '--mode', 'auto'], { env });
  expect(box.read('made')).toBe('');
  expect(existsSync(`${box.root}/planted`) && box.read('../planted')).toBe(false);
});
