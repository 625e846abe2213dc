import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dataPath } from '../../lib/base/folders.ts';
import { bash, conversation, edit, stateOf, write } from '../support/changes.ts';
import { call, calls } from '../support/model.ts';
import { repository } from '../support/scratch.ts';

describe('/rewind', () => {
  test('goes to one step, and first shows what that will change', async () => {
    const { box, session, next } = await conversation({ f: 'a\nb\nc\n' }, [
      edit('f', 'a', 'A'),
      bash('sed -i s/b/B/ f'),
      edit('f', 'c', 'C'),
    ]);
    await next();
    session.submit('/rewind');
    expect(await session.answer({ choice: 'yes', picked: [2] })).toMatchObject({
      options: ['prompt 1', '· 1.1 Edit f', '· 1.2 Run sed -i s/b/B/ f', '· 1.3 Edit f'].map((label) => ({
        label,
      })),
    });
    expect(await session.request()).toMatchObject({
      options: ['1 file, +2 -2', '1 file, +2 -2; the chat stays', 'the files stay'].map((detail) => ({
        detail,
      })),
    });
    expect(session.transcript()).toContain('-B\n-C\n+b\n+c');
    expect(box.read('f')).toBe('A\nB\nC\n');
    await session.answer({ choice: 'yes', picked: [1] });
    await session.idle();
    expect(box.read('f')).toBe('A\nb\nc\n');
    expect(session.transcript()).toContain('prompt 1');
    expect(session.transcript()).not.toContain('would do this');

    const { conversation: id } = session.view.status;
    await session.run('/chat new');
    await session.run(`/chat resume ${id}`);
    expect(session.transcript()).toContain('Rewound the files to just before');
    expect(session.transcript()).not.toContain('would do this');
  });

  test('takes the chat back to a step too, for good and until /redo', async () => {
    const second = call('bash', { command: 'sed -i s/b/B/ f' }, 'Now the second.');
    const { box, session, next, heard } = await conversation(
      { f: 'a\nb\nc\n' },
      [edit('f', 'a', 'A'), second],
      [edit('f', 'c', 'C')],
    );
    await next();
    await next();
    const { conversation: id } = session.view.status;
    await session.run('/rewind 2.2 both');
    await session.run('/redo');
    expect([box.read('f'), session.transcript()]).toEqual([
      'A\nB\nC\n',
      expect.stringMatching(/Now the second.*prompt 2/s),
    ]);

    await session.run('/rewind 2.2 both');
    await session.run('/chat new');
    await session.run(`/chat resume ${id}`);
    expect(box.read('f')).toBe('A\nb\nc\n');
    expect(session.transcript()).toMatch(/^prompt 1\nEdit f/);
    expect(session.transcript()).not.toMatch(/Now the second|prompt 2/);
    expect(await heard()).not.toMatch(/Now the second|prompt 2|Interrupted|They kept/);
    expect(session.model.results()).toMatchObject([{ isError: false }]);
    expect(session.events.filter(({ type }) => type === 'draft')).toEqual([]);
  });

  test('to the second call of a reply tells the model what stays of the first', async () => {
    const both = calls(['write_file', { path: 'kept', content: 'x' }], ['bash', { command: 'touch gone' }]);
    const { box, session, next, heard } = await conversation({}, [both]);
    await next();
    await session.run('/rewind 1.2 both');
    expect(Object.keys(stateOf(box))).toEqual(['kept']);
    expect(await heard()).toMatch(/prompt 1.*They kept its changes to these files[^`]*`kept`/);
    expect(session.model.results()).toEqual([]);
  });

  test.each([
    ['1.2 files', 'has 1 step'],
    ['2 both', 'only 1 turn'],
  ])('refuses %s', async (args, message) => {
    const { box, session, next, said } = await conversation({ f: 'a\n' }, [edit('f', 'a', 'A')]);
    await next();
    await session.run(`/rewind ${args}`);
    expect([said(), box.read('f')]).toEqual([expect.stringContaining(message), 'A\n']);
  });

  test('gives the whole prompt back, to the frontend that asked', async () => {
    const { session } = await conversation({}, []);
    const prompt = `first line\n\n${'long '.repeat(100)}end`;
    await session.run(prompt);
    const others: string[] = [];
    session.core.connect(({ type }) => void others.push(type));
    await session.run('/rewind 1 both');
    expect(session.events).toContainEqual({ type: 'draft', text: prompt });
    expect(others).not.toContain('draft');
  });
});

describe('/redo', () => {
  test('takes rewinds back one by one, with the chat, around later work and after a restart', async () => {
    const { box, session, next, said, heard } = await conversation(
      { f: 'a\nb\nc\n' },
      [edit('f', 'a', 'A')],
      [edit('f', 'b', 'B')],
    );
    await next();
    await next();
    const { conversation: id } = session.view.status;
    await session.run('/rewind 1 both');
    await session.run('/rewind 1 both');
    box.write({ f: 'a\nb\nmine\n' });
    await session.run('/chat new');
    await session.run(`/chat resume ${id}`);
    await session.run('/redo');
    expect(box.read('f')).toBe('A\nb\nmine\n');
    expect(session.transcript()).not.toContain('prompt 2');
    await session.run('/redo');
    expect(box.read('f')).toBe('A\nB\nmine\n');
    await session.run('/redo');
    expect(said()).toContain('no rewind');
    expect(await heard()).toMatch(/prompt 1.*prompt 2/);
  });

  test('after another prompt brings back only the files, and tells the model', async () => {
    const { box, session, next, said, heard } = await conversation({ f: 'a\n' }, [edit('f', 'a', 'A')], []);
    await next();
    await session.run('/rewind 1 both');
    await next();
    await session.run('/redo');
    expect([box.read('f'), said()]).toEqual(['A\n', expect.stringContaining('The chat has gone on')]);
    expect(await heard()).toContain('brought back file changes');
  });

  test('checkpoints of format 2 can be redone and rewound', async () => {
    const { box, session, next } = await conversation({ edited: 'old\n', binary: Buffer.from([0, 1]) }, []);
    await next();
    const folder = dataPath('checkpoints', session.view.status.conversation);
    fs.cpSync(join(repository, 'test/fixtures/checkpoints-2'), folder, { recursive: true });
    for (const path of fs
      .readdirSync(folder)
      .flatMap((name) => (name.endsWith('.json') ? join(folder, name) : [])))
      fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replaceAll('/project', box.project));
    const before = stateOf(box);
    await session.run('/redo');
    expect(stateOf(box)).toEqual({ edited: ['100755', 'new\n'], binary: ['100644', '\0\x02'] });
    await session.run('/rewind 1.1 both');
    expect(session.view.items.at(-1).body).toContain('only the files can go back');
    await session.run('/rewind 1 files');
    expect(stateOf(box)).toEqual(before);
  });
});

describe('/why', () => {
  test('follows a line through later edits, a move and another conversation, and undoes its step', async () => {
    const { box, session, next, said } = await conversation(
      { f: 'a\n-\nb\n', g: 'a\n' },
      [bash('sed -i s/a/A/ f g')],
      [edit('f', 'b', 'B'), bash('mv f moved')],
    );
    await next();
    const { conversation: first } = session.view.status;
    await session.run('/chat new');
    await next();
    box.write({ moved: 'mine\n-\nA\n-\nB\n' });
    await session.run('/why moved:1');
    expect(said()).toContain('No step');

    session.submit('/why moved:5:2');
    await session.answer('no');
    await session.idle();
    expect(said()).toMatch(/`moved:5` was written by `Edit f` on .* this conversation.*\n\n> prompt 2$/);

    session.submit('/why moved:3');
    await session.request();
    expect(session.transcript()).toMatch(
      new RegExp(`\`Run sed -i s/a/A/ f g\`, which changed 2 files.*${first}.*\n\n> prompt 1`),
    );
    await session.answer({ choice: 'yes', picked: [1] });
    await session.idle();
    expect(['moved', 'g'].map(box.read)).toEqual(['mine\n-\na\n-\nB\n', 'a\n']);
    await session.run('/redo');
    expect(['moved', 'g'].map(box.read)).toEqual(['mine\n-\nA\n-\nB\n', 'A\n']);
  });

  test('does not credit a step with a line that the user has rewritten, or whose ending alone it changed', async () => {
    const { box, session, next, said } = await conversation({ g: 'x\r\n' }, [
      write('f', 'a\n'),
      bash("sed -i 's/\\r//' g"),
    ]);
    await next();
    box.write({ f: 'mine\n' });
    for (const place of ['f:1', 'g:1']) {
      await session.run(`/why ${place}`);
      expect(said()).toContain('No step');
    }
  });

  test.each([
    ['f', 'Use /why PATH:LINE'],
    ['f:0', 'Use /why PATH:LINE'],
    ['f:2', 'only 1 line'],
    ['nope:1', 'does not exist'],
  ])('refuses %s', async (args, message) => {
    const { session, said } = await conversation({ f: 'a\n' });
    await session.run(`/why ${args}`);
    expect(said()).toContain(message);
  });
});
