import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { findMentions } from '../../lib/agent/context/mentions.ts';
import { call, say } from '../support/model.ts';
import { png } from '../support/png.ts';
import { committed, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const system = (kiwi) => kiwi.model.requests.at(-1).system[0].text;

describe("the project's instructions", () => {
  test('KIWI.md, AGENTS.md and CLAUDE.md are in the instructions', async () => {
    const both = await startSession(
      scratch({ 'KIWI.md': '\ufeffUse tabs.\r\nAlways.\r\n', 'AGENTS.md': 'Be kind.', 'CLAUDE.md': 'Old.' }),
      [say('ok')],
    );
    await both.run('go');
    expect(system(both)).toMatch(/KIWI\.md:\nUse tabs\.\nAlways\.[\s\S]*Be kind\.[\s\S]*Old\.$/);
  });

  test("a subfolder's are added once, when a file below it is first touched", async () => {
    const read = call('read_file', { path: 'web/ui/a.txt' });
    const kiwi = await startSession(scratch({ 'web/AGENTS.md': 'Use React.', 'web/ui/a.txt': 'a' }), [
      read,
      read,
      say('ok'),
    ]);
    await kiwi.run('go');
    expect(
      kiwi.model.requests.map((request) => JSON.stringify(request).split('Use React.').length - 1),
    ).toEqual([0, 1, 1]);
  });

  test('one that is a link to a secret is left out, with a warning', async () => {
    const box = scratch({ '.env': 'TOKEN=hunter2' });
    symlinkSync('.env', box.path('AGENTS.md'));
    const kiwi = await startSession(box, [say('ok')]);
    await kiwi.run('go');
    expect(system(kiwi)).not.toContain('hunter2');
    expect(kiwi.transcript()).toContain('AGENTS.md is left out');
  });
});

describe('mentions', () => {
  test.each([
    ['see @a.txt.', [{ path: 'a.txt' }]],
    ["(@a.txt) and @a.txt's end", [{ path: 'a.txt' }]],
    [
      '@a.txt:2-3, @a.txt:4',
      [
        { path: 'a.txt', startLine: 2, endLine: 3 },
        { path: 'a.txt', startLine: 4, endLine: 4 },
      ],
    ],
    [
      '@"my file.txt":1-2 or @my\\ file.txt',
      [{ path: 'my file.txt', startLine: 1, endLine: 2 }, { path: 'my file.txt' }],
    ],
    ["what is 'my shot.png'?", [{ path: 'my shot.png' }]],
    ['@diff? @./diff', [{ name: 'diff' }, { path: './diff' }]],
    ['me@a.txt @decorator a.txt missing.png @', []],
    ['he said "see @a.txt", \'cause @diff isn\'t', [{ path: 'a.txt' }, { name: 'diff' }]],
    ['```\n@a.txt\n```', []],
  ])('%j', (prompt, expected) => {
    const { dirs } = scratch({ 'a.txt': '', 'my file.txt': '', 'my shot.png': '', diff: '' });
    expect(findMentions(prompt, dirs, ['diff'])).toEqual(expected);
  });

  test('files, ranges, images, the diff and the pane are attached', async () => {
    const box = committed({ 'a.txt': 'one\ntwo\nthree\n', 'b.txt': 'old\n', 'shot.png': png() });
    box.write({ 'b.txt': 'new\n' });
    const kiwi = await startSession(box, [say('ok')]);
    await kiwi.run('@a.txt:2-2 shot.png @diff @pane @buffer');
    const text = kiwi.model.userText();
    expect(text).toMatch(/two[\s\S]*-old\n\+new[\s\S]*Error 2[\s\S]*@buffer was not attached: no Neovim/);
    expect(text).not.toContain('three');
    expect(kiwi.model.requests[0].messages[0].content.filter(({ type }) => type === 'image')).toHaveLength(1);
  });

  test("an agent's list of tools does not bar them", async () => {
    const box = scratch();
    box.configure({ tools: ['fs_read'] }, 'agents/reader.json');
    const kiwi = await startSession(box, [say('ok')], { agent: 'reader' });
    await kiwi.run('@pane');
    expect(kiwi.model.userText()).toContain('Error 2');
  });

  test('a prompt of one 2 MB word is scanned', () => {
    expect(findMentions('x'.repeat(2e6), scratch().dirs, [])).toEqual([]);
  });

  test('they pass the gate: a secret asks, and a denied file or selection is refused', async () => {
    const box = scratch({ '.env': 'TOKEN=hunter2', 'private/a.txt': 'hunter3' });
    box.configure({ toolsSettings: { read: { deniedPaths: ['private'] } } });
    const kiwi = await startSession(box, [say('ok')]);
    kiwi.submit('@.env @private/a.txt', {
      path: box.path('private/a.txt'),
      startLine: 1,
      endLine: 1,
      text: 'hunter3',
    });
    expect((await kiwi.answer('no')).title).toContain('.env');
    await kiwi.idle();
    expect(kiwi.model.userText()).not.toContain('hunter');
  });
});

test('a prompt brings news of files that changed since the model saw them, once', async () => {
  const box = scratch({ 'a.txt': 'one\n' });
  const kiwi = await startSession(box, [call('read_file', { path: 'a.txt' }), say('1'), say('2'), say('3')]);
  await kiwi.run('read');
  box.write({ 'a.txt': 'changed by hand\n' });
  await kiwi.run('again');
  await kiwi.run('and again');
  expect(kiwi.model.userText().match(/Changed since you saw them.*a\.txt/g)).toHaveLength(1);
});

test.each([
  ['/mo', '/mo', ['/mode', '/model']],
  ['/mode w', 'w', ['work']],
  ['/code-r', '/code-r', ['/code-review']],
  ['look at\n@dia', '@dia', ['@diagnostics', '@diagnostics:all', '@src/dialog.ts']],
  ['@myf', '@myf', ['@"my file.txt"']],
  ['@.en', '@.en', []],
  ['plain wo', 'wo', []],
])('completion of %j', async (text, word, expected) => {
  const kiwi = await startSession(scratch({ 'src/dialog.ts': '', 'my file.txt': '', '.env': '' }), []);
  kiwi.link.send({ type: 'complete', id: 7, text });
  await expect.poll(() => kiwi.events.at(-1)).toMatchObject({ type: 'completions', id: 7, word });
  expect(kiwi.events.at(-1).items.map((item) => item.text)).toEqual(expected);
});
