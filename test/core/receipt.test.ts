import { expect, test } from 'vitest';
import type { Review } from '../../lib/protocol/messages.ts';
import { PATIENT } from '../nvim/agent.ts';
import { PROJECTS } from '../nvim/projects.ts';
import { bash, conversation, edit, write } from '../support/changes.ts';
import { turn } from '../support/kiwi.ts';
import { call, type Step, say } from '../support/model.ts';
import { startNvim } from '../support/nvim.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

test('a receipt has the facts, whatever the model says, and is never sent to the model', async () => {
  const todos = [
    { text: 'fix it', status: 'done' },
    { text: 'write docs', status: 'pending' },
  ];
  const { session, next, heard } = await conversation({ f: 'a\nb\n' }, [
    call('todo_write', { todos }),
    edit('f', 'a', 'x'),
    bash('echo made > g; exit 1'),
    bash('cat g'),
    edit('f', 'x', 'A\nA'),
  ]);
  await next();
  expect(session.view.items.at(-1)).toMatchObject({
    title: 'Receipt',
    summary: '2 files, +3 -1',
    body: [
      '- `f` +2 -1',
      '- `g` new, +1 -0',
      '- Failed earlier (**exit 1**, before the last edit): `echo made > g; exit 1`',
      '- Last command (exit 0, before the last edit): `cat g`',
      '- 1 todo left',
      '  - `write docs`',
    ].join('\n'),
  });
  expect(await heard()).not.toContain('Last command');
});

test('a turn that all in all changed nothing has none, and /diff last reviews the one that did', async () => {
  const { session, next } = await conversation(
    { f: 'a\n' },
    [write('first', 'x\n')],
    [write('second', 'x\n')],
    [bash('touch t; rm t')],
    [edit('f', 'a', 'b'), edit('f', 'b', 'a')],
  );
  for (let n = 0; n < 3; n++) await next();
  session.submit('/diff last');
  expect(((await session.answer('no')) as Review).files.map(({ label }) => label)).toEqual(['second']);
  await session.idle();
  await next();
  expect(session.view.items.filter(({ isReceipt }) => isReceipt)).toHaveLength(2);
});

test('an interrupted command is recorded, and has its receipt', async () => {
  const { box, session, said } = await conversation({ f: 'a\n' }, [bash('echo b > f; sleep 60')]);
  session.submit('go');
  await expect.poll(() => box.read('f')).toBe('b\n');
  session.link.send({ type: 'interrupt' });
  await session.idle();
  expect(said()).toMatch(/`f` \+1 -1\n.*\*\*interrupted/);
});

test("it lists the turn's new diagnostics that a real server still reports, and no others", async () => {
  const files = {
    ...PROJECTS.tsc.files,
    'a.ts': "export const old: number = 'x';\nexport const a: boolean = true;\n",
  };
  const box = scratch(files);
  box.configure(PATIENT);
  const nvim = await startNvim(box, { servers: ['tsc'] });
  const script: Step[] = [];
  const session = await startSession(box, script, { mode: 'work' });
  session.core.useWorkspace(await (await nvim.connect()).workspace());
  script.push(
    edit('main.ts', "'a'", '1'),
    edit('a.ts', 'true', '1'),
    edit('main.ts', '(1)', "('b')"),
    say('done'),
  );
  await session.run('go');
  expect(session.events.findLast(({ type }) => type === 'turn_end').receipt.diagnostics).toMatchObject([
    { path: expect.stringMatching(/a\.ts$/), line: 2, severity: 'error' },
  ]);
  expect(session.view.items.at(-1)?.body).toContain('**1 new error** still open\n  - `a.ts:2`');
});

test('it is in --output json, and on stderr', async () => {
  const box = scratch({ f: 'a\n' });
  const script = [bash('echo b > f; exit 1'), say('Tests pass.')];
  const { stdout, stderr } = await turn(box, script, ['--mode', 'work', '--output', 'json']);
  expect(JSON.parse(stdout)).toMatchObject({
    result: 'Tests pass.',
    receipt: {
      files: [{ path: box.path('f'), label: 'f', kind: 'edit', added: 1, removed: 1 }],
      unrecorded: [],
      command: { title: 'Run echo b > f; exit 1', ended: 'exit 1', ok: false, outdated: false },
      diagnostics: [],
      todos: [],
    },
  });
  expect(stderr).toContain('Last command (**exit 1**): `echo b > f; exit 1`');
});
