import { expect, test } from 'vitest';
import { readMemory } from '../../../lib/config/memory.ts';
import { turn } from '../../support/kiwi.ts';
import { call, calls, say } from '../../support/model.ts';
import { scratch } from '../../support/scratch.ts';
import { startSession } from '../../support/session.ts';

test('the todo list is live, readable, and kept when a write is wrong', async () => {
  const todos = [
    { text: 'Read', status: 'done' },
    { text: 'Write', status: 'in_progress' },
  ];
  const step = calls(
    ['todo_write', { todos }],
    ['todo_write', { todos: [{ text: ' ', status: 'done' }] }],
    ['todo_write', { todos: [{ text: 'x', status: 'finished' }] }],
    ['todo', {}],
  );
  const session = await startSession(scratch(), [step, say('done'), say('ok')], { mode: 'plan' });
  await session.run('go');
  expect(session.view.todos).toEqual(todos);
  expect(session.model.results()).toMatchObject([
    { text: 'Todo list: 1 of 2 done.' },
    { isError: true },
    { isError: true },
    { text: '- [x] Read\n- [>] Write' },
  ]);

  for (const command of ['add Ship', 'done 2', 'remove 1', 'done 9']) await session.run(`/todo ${command}`);
  expect(session.transcript()).toContain('Give the number of an item');
  await session.run('go on');
  expect(session.model.userText()).toContain('The user changed the todo list.\n- [x] Write\n- [ ] Ship');
});

const questions = [
  { question: 'Which stores?', options: ['SQLite', 'Redis', 'Files'], multiple: true },
  { question: 'Which port?', options: ['80'] },
  { question: 'What name?' },
  { question: 'Why?' },
  { question: 'Really?' },
];

test('questions take picked and typed answers, and dismissing one keeps the earlier ones', async () => {
  const session = await startSession(scratch(), [call('ask_questions', { questions }), say('done')]);
  session.submit('go');
  const answers = [{ picked: [0, 2] }, { text: '8080' }, { text: 'kiwi' }, { choice: 'no' as const }];
  for (const [index, answer] of answers.entries()) {
    await expect
      .poll(() => session.view.request?.title)
      .toBe(`(${index + 1}/5) ${questions[index].question}`);
    const asked = await session.answer({ choice: 'yes', ...answer });
    expect(asked).toMatchObject(index < 2 ? { kind: 'pick', custom: true } : { kind: 'input' });
  }
  await session.idle();
  expect(session.model.results()[0].text).toMatch(
    /A: SQLite; Files\n\nQ: Which port\?\nA: 8080\n\nQ: What name\?\nA: kiwi\n\nThe user dismissed "Why\?"/,
  );
});

test('under -p nobody is asked, and only a note for the project is saved', async () => {
  const box = scratch();
  const step = calls(
    ['ask_questions', { questions }],
    ['remember', { text: 'Use pnpm.' }],
    ['remember', { text: 'Likes tabs.', scope: 'user' }],
    ['thinking', { thought: 'Hm.' }],
  );
  const first = await turn(box, [step, say('done')], ['--mode', 'work']);
  expect(first.results.map(({ isError }) => isError)).toEqual([true, false, true, false]);
  expect(first.stderr).toContain('Use pnpm.');
  const later = JSON.stringify((await turn(box, [say('hello')])).model.requests[0].system);
  expect(later).toContain('- Use pnpm.');
  expect(later).not.toContain('Likes tabs.');
});

test('a note for the user asks, and /memory shows and edits it', async () => {
  const box = scratch();
  const script = [call('remember', { text: 'Likes tabs.', scope: 'user' }), say('done'), say('ok')];
  const session = await startSession(box, script);
  session.submit('go');
  expect(await session.answer('yes')).toMatchObject({ kind: 'approve', body: 'Likes tabs.' });
  await session.idle();
  await session.run('/memory add Deploys on Friday.');
  await session.run('/memory');
  expect(session.view.items.at(-1)?.body).toMatch(/- Deploys on Friday\..*- Likes tabs\./s);

  session.submit('/memory edit user');
  const editor = await session.answer({ choice: 'yes', text: '- Likes spaces.\n' });
  expect(editor).toMatchObject({ value: '- Likes tabs.\n', filetype: 'markdown' });
  await expect.poll(() => readMemory(box.dirs, 'user')).toBe('- Likes spaces.');
  await session.run('go on');
  expect(session.model.userText()).toContain('- Likes spaces.');
});
