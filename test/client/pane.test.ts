import { expect, it } from 'vitest';
import { isRunning } from '../../lib/protocol/sockets.ts';
import { say } from '../support/model.ts';
import { enter, IDLE, nvimCommand, running, startDesk } from '../support/pane.ts';
import { scratch } from '../support/scratch.ts';

type Desk = Awaited<ReturnType<typeof startDesk>>;

const activeId = (desk: Desk) => desk.tmux('display-message', '-p', '-t', '0:', '#{pane_id}').trim();

async function opened(desk: Desk) {
  await expect.poll(() => activeId(desk)).not.toBe(desk.shell.id);
  const pane = desk.pane(activeId(desk));
  await pane.waitFor(IDLE);
  await expect.poll(() => desk.show(pane, '#{@kiwi_pane}')).not.toBe('');
  return pane;
}

it("opens a split with the shell's folder, variables and flags, reads that shell for @pane, and is not opened twice", async () => {
  const box = scratch({ "odd #(x) 'name;/file": '' });
  const desk = await startDesk(box, [say('It failed.')], {
    env: { ANTHROPIC_API_KEY: '', ANTHROPIC_BASE_URL: '' },
  });
  const variables = Object.entries(desk.model.env).map(([name, value]) => `${name}=${value}`);
  enter(
    desk.shell,
    `cd odd*; export ${variables.join(' ')}; clear; echo Error $((40 + 2)); kiwi pane --mode plan`,
  );
  const pane = await opened(desk);
  expect(await running(box)).toMatchObject([{ mode: 'plan', cwd: box.path("odd #(x) 'name;") }]);
  enter(pane, 'why? @pane ');
  await pane.waitFor('It failed.');
  expect(JSON.stringify(desk.model.requests[0].messages)).toContain('Error 42');

  desk.tmux('select-pane', '-t', desk.shell.id);
  enter(desk.shell, 'kiwi pane --yolo');
  await expect.poll(() => desk.shell.screen('-J')).toContain('Not applied: --yolo');
  expect(activeId(desk)).toBe(pane.id);
  expect(desk.show(pane, '#{window_panes}')).toBe('2');
});

it('reads the shell for @pane, though the editor was used after it', async () => {
  const box = scratch({ 'notes.txt': 'shown in the editor\n' });
  const desk = await startDesk(box, [say('It failed.')]);
  enter(desk.shell, 'echo Error $((40 + 2))');
  await desk.shell.waitFor('Error 42');
  const editor = desk.split(nvimCommand(box, { args: ['notes.txt'] }));
  await editor.waitFor('shown in the editor');
  const pane = await desk.open([], '-v');
  for (const { id } of [editor, pane]) desk.tmux('select-pane', '-t', id);
  enter(pane, 'why? @pane ');
  await pane.waitFor('It failed.');
  const sent = JSON.stringify(desk.model.requests[0].messages);
  expect(sent).toContain('Error 42');
  expect(sent).not.toContain('shown in the editor');
});

it('says in the shell why the pane could not start', async () => {
  const box = scratch();
  box.configure('{ "allowedTools": ');
  const { shell } = await startDesk(box, []);
  enter(shell, 'kiwi pane; echo "ended $?"');
  await expect.poll(() => shell.screen('-J')).toMatch(/config\.json[\s\S]*ended 2/);
});

it('is opened, hidden and brought back by the binding, with the conversation kept', async () => {
  const box = scratch();
  const desk = await startDesk(box, []);
  await desk.loadBindings();
  const client = await desk.client();
  client.keys('C-b', 'K');
  const pane = await opened(desk);
  const before = await running(box);
  client.keys('C-b', 'K');
  await expect.poll(() => desk.show(desk.shell, '#{pane_active}#{window_zoomed_flag}')).toBe('11');
  client.keys('C-b', 'K');
  await expect.poll(() => desk.show(pane, '#{pane_active}#{window_zoomed_flag}')).toBe('10');
  expect(await running(box)).toEqual(before);
});

it('ends when its pane is closed', async () => {
  const box = scratch();
  const desk = await startDesk(box, []);
  const pane = await desk.open();
  const [{ pid }] = await running(box);
  desk.tmux('kill-pane', '-t', pane.id);
  await expect.poll(() => running(box)).toEqual([]);
  await expect.poll(() => isRunning(pid)).toBe(false);
});
