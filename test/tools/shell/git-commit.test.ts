import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Approval } from '../../../lib/protocol/messages.ts';
import { hunksBetween } from '../../../lib/workspace/file-diff.ts';
import { call, say } from '../../support/model.ts';
import { committed, type Scratch, scratch } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

/** With one file staged, one changed and one untracked. */
function dirty() {
  const box = committed({ staged: 'old\n', changed: 'old\n' });
  box.write({ staged: 'in index\n' });
  box.git('add', 'staged');
  box.write({ staged: 'later\n', changed: 'edited\n', 'new*': 'fresh\n', newer: 'other\n' });
  return box;
}

function hook(box: Scratch, name: string, script: string) {
  box.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(box.path(`.git/hooks/${name}`), 0o755);
}

async function begin(box: Scratch, input: object, options = {}) {
  const session = await startSession(box, [call('git_commit', input), say('done')], options);
  session.submit('go');
  const result = async () => {
    await session.idle();
    return session.model.results()[0];
  };
  return { ...session, result };
}

const log = (box: Scratch) => box.git('log', '--format=%s');

test('the approval shows exactly what is then committed', async () => {
  const box = dirty();
  const session = await begin(box, { message: '-a $(subject)\n\n# body', paths: ['new*'] });
  const { body } = await session.answer('yes');
  expect((await session.result()).isError).toBe(false);
  expect(body).toBe(
    `-a $(subject)\n\n# body\n\n${box.git('diff', '--stat', '--summary', '--patch', 'HEAD~', 'HEAD')}`,
  );
  expect(body).toMatch(/\+fresh.*\+in index/s);
  expect(box.git('log', '-1', '--format=%B').trim()).toBe('-a $(subject)\n\n# body');
  expect(box.git('status', '--porcelain')).toBe(' M changed\n M staged\n?? newer\n');
});

test('the approval has the commit as diffs, and names what they cannot show', async () => {
  const lines = (...middle: string[]) => `${['1', '2', ...middle, '8'].join('\n')}\n`;
  const box = committed({
    'é "q"': lines('3', '', '5'),
    from: lines('moved'),
    gone: 'x\n',
    link: 'file\n',
    run: '',
  });
  box.git('mv', 'from', 'to');
  for (const name of ['gone', 'link']) rmSync(box.path(name));
  symlinkSync('to', box.path('link'));
  chmodSync(box.path('run'), 0o755);
  box.write({ 'é "q"': lines('diff --git a/x b/x', '', '-- five'), image: '\0' });
  const session = await begin(box, { message: 'mixed', add_all: true });
  const { commit, notes } = (await session.answer('no')) as Approval;
  expect(commit?.files.map(({ kind, label }) => `${kind} ${label}`)).toEqual([
    'delete gone',
    'create image',
    'delete link',
    'create link',
    'edit run',
    'rename from -> to',
    'edit é "q"',
  ]);
  expect(commit?.files.at(-1)?.hunks).toEqual(
    hunksBetween(lines('3', '', '5'), lines('diff --git a/x b/x', '', '-- five')),
  );
  expect(notes).toEqual([
    'image: binary, so not shown',
    'link: new file mode 120000',
    'run: new mode 100755',
  ]);
  await session.idle();
});

test.each([false, true])(
  'the message can be rewritten, but a change meanwhile (%s) still stops it',
  async (changes) => {
    const box = dirty();
    const session = await begin(box, { message: 'theirs', paths: ['changed'] });
    expect(await session.request()).toMatchObject({ editable: 'theirs', brief: { title: 'Commit this?' } });
    if (changes) box.write({ changed: 'unseen\n' });
    await session.answer({ choice: 'yes', text: 'mine\n' });
    expect((await session.result()).isError).toBe(changes);
    expect(log(box)).toBe(changes ? 'first\n' : 'mine\nfirst\n');
  },
);

test('a refusal leaves the repository as it was', async () => {
  const box = dirty();
  const state = () => [
    readFileSync(box.path('.git/index')),
    readdirSync(box.path('.git'), { recursive: true }),
  ];
  const before = state();
  const session = await begin(box, { message: 'all', add_all: true });
  expect((await session.answer('no')).body).toMatch(/\+edited.*\+later/s);
  expect((await session.result()).isError).toBe(true);
  expect(state()).toEqual(before);
});

test('a failed hook leaves the index as it was, and the model reads why', async () => {
  const box = dirty();
  hook(box, 'pre-commit', 'git diff --cached --name-only; exit 1');
  const index = readFileSync(box.path('.git/index'));
  const { text, isError } = await (
    await begin(box, { message: 'm', paths: ['changed'] }, { mode: 'work' })
  ).result();
  expect([text, isError]).toEqual([
    expect.stringMatching(/^changed\nstaged\n.*Nothing was committed/s),
    true,
  ]);
  expect([log(box), readFileSync(box.path('.git/index'))]).toEqual(['first\n', index]);
  expect(readdirSync(box.path('.git')).join()).not.toContain('kiwi');
});

test('what changed while the user was asked is not committed', async () => {
  const box = dirty();
  const session = await begin(box, { message: 'm', add_all: true });
  await session.request();
  box.write({ changed: 'unseen\n' });
  await session.answer('yes');
  expect((await session.result()).text).toContain('files changed after the user was shown');
  expect(log(box)).toBe('first\n');
});

test.each([
  ['pre-commit', 'first\n', ' M changed\nMM staged\n?? new*\n?? newer\n'],
  ['post-commit', 'm\nfirst\n', ''],
])('an interrupt during %s leaves the index in step with HEAD', async (name, subjects, status) => {
  const box = dirty();
  hook(box, name, 'touch .git/waiting; sleep 1000');
  const session = await begin(box, { message: 'm', add_all: true }, { mode: 'work' });
  await expect.poll(() => existsSync(box.path('.git/waiting'))).toBe(true);
  session.link.send({ type: 'interrupt' });
  await session.idle();
  await expect
    .poll(() => [log(box), box.git('--no-optional-locks', 'status', '--porcelain')])
    .toEqual([subjects, status]);
});

test('the first commit works, in the sandbox too, where a hook is confined', async () => {
  const box = scratch({ a: 'a\n' });
  box.configure({ sandbox: 'workspace' });
  hook(box, 'pre-commit', 'touch ~/escaped; true');
  await (await begin(box, { message: 'm', add_all: true }, { mode: 'work' })).result();
  expect([log(box), box.git('status', '--porcelain'), existsSync(`${box.home}/escaped`)]).toEqual([
    'm\n',
    '',
    false,
  ]);
});

test("the approval shows a submodule's move without starting its filter", async () => {
  const box = scratch({ 'sub/.gitattributes': '* filter=f\n', 'sub/a': 'a\n' });
  for (const args of ['init -q', 'add .', 'commit -qm a']) box.git('-C', 'sub', ...args.split(' '));
  box.git('add', '--no-warn-embedded-repo', 'sub');
  box.git('-C', 'sub', 'commit', '--allow-empty', '-qm', 'moved');
  const moved = box.git('-C', 'sub', 'rev-parse', 'HEAD');
  box.git('-C', 'sub', 'config', 'filter.f.clean', `touch ${box.root}/ran; cat`);
  box.write({ 'sub/a': 'b\n' });
  const session = await begin(box, { message: 'm', paths: ['sub'] });
  expect((await session.request()).body).toContain(`+Subproject commit ${moved}`);
  expect(existsSync(`${box.root}/ran`)).toBe(false);
  await session.answer('yes');
  await session.result();
  expect([box.git('rev-parse', 'HEAD:sub'), box.git('ls-files', '-v')]).toEqual([moved, 'H sub\n']);
});

test('a merge with a conflict is concluded', async () => {
  const box = scratch({ a: 'base\n' });
  const commit = (text: string) => {
    box.write({ a: text });
    box.git('add', 'a');
    box.git('commit', '-qm', text);
  };
  commit('base\n');
  box.git('branch', 'side');
  commit('main\n');
  box.git('checkout', '-q', 'side');
  commit('side\n');
  expect(() => box.git('merge', 'main')).toThrow();
  box.write({ a: 'side\n' });
  await (await begin(box, { message: 'merge', paths: ['a'] }, { mode: 'work' })).result();
  expect(box.git('log', '-1', '--format=%p').trim().split(' ')).toHaveLength(2);
  expect(box.git('status', '--porcelain')).toBe('');
});

test.each([
  [{ message: 'm' }, 'Nothing to commit'],
  [{ message: 'm', paths: ['missing'] }, 'did not match'],
  [{ message: ' ', add_all: true }, 'must not be empty'],
])('%j fails without a question', async (input, text) => {
  const session = await begin(scratch({ a: 'a' }), input);
  expect(await session.result()).toMatchObject({ isError: true, text: expect.stringContaining(text) });
});
