import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { lastCommand } from '../../lib/tmux/last-command.ts';
import { call, say } from '../support/model.ts';
import { ASKING, enter, IDLE, nvimCommand, running, startDesk } from '../support/pane.ts';
import { scratch } from '../support/scratch.ts';

it.each([
  ['plain', '$ ', '$'],
  ['bash, after cd', 'me@box:~$ ', 'me@box:~/src$'],
  ['a virtual environment', '[me@box src]$ ', '(.venv) [me@box app]$'],
  ['zsh on macOS', 'me@Mac src % ', 'me@Mac src %'],
  ['fish', 'me@box ~/s/app (main)> ', 'me@box ~/s/app (main) [2]>'],
  ['starship', '❯ ', '❯'],
  ['a clock', '[09:59:58] ~/app $ ', '[10:00:03] ~/app $'],
  ['half a command typed', 'me@box:~$ ', 'me@box:~$ git sta'],
])('finds the last command behind a prompt: %s', (_name, prompt, waiting) => {
  const output = ['> app@1.0.0 test', '50% done', '# fail 1', ' ❯ a.test.ts', 'cost: 5 $ each', '', 'a => b'];
  const lines = [`${prompt}ls`, 'old', `${prompt}npm test`, ...output, prompt.trimEnd(), waiting];
  expect(lastCommand(lines)).toEqual({ line: `${prompt}npm test`, command: 'npm test', output });
});

it('finds no command while one still runs', () => {
  expect(lastCommand(['$ ls', 'old', '$ npm start', 'Listening'])).toBeUndefined();
});

it('asks about the last command alone, in a pane that takes its room from the shell', async () => {
  const box = scratch({ 'notes.txt': 'in the editor\n' });
  const desk = await startDesk(box, [say('It failed.'), say('That passed.')], { width: 201, height: 50 });
  await desk.loadBindings();
  const editor = desk.split(nvimCommand(box, { args: ['notes.txt'] }));
  await editor.waitFor('in the editor');
  desk.tmux('select-pane', '-t', editor.id);
  const client = await desk.client();
  const size = () => desk.show(editor, '#{pane_width}x#{pane_height}');
  const before = size();
  enter(desk.shell, 'echo old$((1 + 1))');
  await desk.shell.waitFor(/old2\n\$/);
  enter(desk.shell, 'echo @notes.txt; seq 100 199');
  await desk.shell.waitFor(/199\n\$/);
  client.keys('C-b', 'W');
  await client.waitFor(/101 lines of output[\s\S]*It failed\./);
  expect(size()).toBe(before);
  expect(desk.model.userText()).toMatch(/seq 100 199\n@notes.txt\n100\n.*199\n```/s);
  expect(desk.model.userText()).not.toMatch(/old2|in the editor/);

  enter(desk.shell, 'echo new$((2 + 1))');
  await desk.shell.waitFor(/new3\n\$/);
  client.keys('C-b', 'W');
  await client.waitFor('That passed.');
  expect(desk.show(editor, '#{window_panes}')).toBe('3');
});

it('keeps the conversation of a popup while that is hidden, with the Neovim under it', async () => {
  const box = scratch({ 'a.txt': 'saved\n' });
  const desk = await startDesk(box, [call('read_file', { path: 'a.txt' }), say('Read it.')]);
  await desk.loadBindings();
  const client = await desk.client();
  enter(desk.shell, nvimCommand(box, { args: ['a.txt'] }).join(' '));
  await desk.shell.waitFor(/^saved/);
  desk.shell.type('Iun');
  await desk.shell.waitFor('unsaved');
  client.keys('C-b', 'P');
  await client.waitFor(IDLE);
  enter(client, 'go');
  await client.waitFor('Read it.');
  expect(JSON.stringify(desk.model.results())).toContain('unsaved');
  client.keys('C-d');
  await expect.poll(client.screen).not.toContain('ctrl-d hides');
  expect(await running(box)).toMatchObject([{ attached: 0 }]);
  client.keys('C-b', 'P');
  await client.waitFor('Read it.');
});

it('answers from another window and folder what the status line shows whole, and else shows it', async () => {
  const box = scratch();
  const long = `touch ${'long'.repeat(20)}`;
  const script = [call('bash', { command: 'touch short' }), call('bash', { command: long }), say('Refused.')];
  const desk = await startDesk(box, script, { width: 200 });
  await desk.loadBindings();
  const client = await desk.client();
  const pane = await desk.open(['go']);
  await pane.waitFor(ASKING);
  desk.tmux('new-window', '-t', '0:', '-c', box.home, 'cat');
  await client.waitFor('asks: Run touch short');
  client.keys('C-b', 'Y');
  await pane.waitFor(/longlong[\s\S]*y yes/);
  expect(existsSync(box.path('short'))).toBe(true);
  client.keys('C-b', 'Y');
  await client.waitFor(new RegExp(`${long}[\\s\\S]*y yes`));
  client.keys('n');
  await client.waitFor('Refused.');
  expect(existsSync(box.path(long.slice(6)))).toBe(false);
});
