import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, conversation, edit } from '../support/changes.ts';
import { startChat } from '../support/chat.ts';
import { fakePane, item } from '../support/fake-pane.ts';
import { say } from '../support/model.ts';
import { startNvim } from '../support/nvim.ts';
import { scratch } from '../support/scratch.ts';

test("what is saved from Neovim during a command is the user's, even in a file that the command changes", async () => {
  const { box, session } = await conversation({ f: 'a\n-\nb\n-\nc\n', mixed: 'x\r\ny\n' }, [
    bash(
      'sed -i s/a/A/ f; touch started; until [ -e saved ]; do sleep 0.05; done; sed -i s/c/C/ f; sed -i "s/\\r//" mixed',
    ),
  ]);
  const nvim = await startNvim(box, { args: ['mixed'] });
  session.core.useWorkspace(await (await nvim.connect()).workspace());
  session.submit('go');
  await expect.poll(() => existsSync(box.path('started'))).toBe(true);
  await nvim.keys(':edit f<CR>3GA, mine<Esc>:write<CR>:write saved<CR>');
  await session.idle();
  expect(session.view.items.at(-1)?.body).not.toContain('`saved` new');
  await session.run('/rewind 1 files');
  expect(await nvim.lines('f')).toEqual(['a', '-', 'b, mine', '-', 'c']);
  expect(['f', 'saved'].map(box.read)).toEqual(['a\n-\nb, mine\n-\nc\n', 'A\n-\nb, mine\n-\nc\n']);
  expect(readFileSync(box.path('mixed'), 'latin1')).toBe('x\r\ny\n');
});

test('Neovim has keys for the receipt and for /why, and a rewound prompt goes above what is typed', async () => {
  const box = scratch({ 'my file': 'a\nb\n' });
  box.configure({ mode: 'work' });
  const chat = await startChat(box, [edit('my file', 'b', 'B'), say('done')], { args: ['my file'] });
  const dismiss = async () => {
    await chat.lua('require("kiwi.client").send({ type = "interrupt" })');
    await chat.idle();
  };
  await chat.lua('require("kiwi").send("shout")');
  await chat.sees('\\kd reviews it');
  await chat.idle();
  await chat.keys('G\\kw');
  await chat.sees('Undo this step');
  expect(await chat.transcript()).toContain('my file:2');
  await dismiss();
  await chat.keys('<Esc>\\kd');
  await expect
    .poll(() => chat.lua('return (require("kiwi.state").request or {}).title'))
    .toContain('in the last turn');
  await dismiss();
  await chat.keys('<Esc>\\kityped<Esc>:Kiwi /rewind 1 both<CR>');
  await expect.poll(chat.typed).toBe('shout\ntyped');
});

test('so has the pane', () => {
  const { pane, sent, receive, screen } = fakePane();
  receive({
    type: 'item',
    item: item(1, { kind: 'notice', title: 'Receipt', summary: '1 file', isReceipt: true }),
  });
  pane.key({ name: 'x', text: 'x' });
  receive({ type: 'draft', text: 'rewound' });
  expect(screen()).toContain('1 file · ctrl-s reviews it');
  pane.key({ name: 'y', text: 'y' });
  pane.key({ name: 'C-s' });
  pane.key({ name: 'enter' });
  expect(sent.map(({ text }) => text)).toEqual(['/diff last', 'rewound\nxy']);
});
