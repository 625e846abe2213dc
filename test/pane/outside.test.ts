import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { call, gate, say } from '../support/model.ts';
import { ASKING, enter, nvimCommand, running, startDesk } from '../support/pane.ts';
import { type Scratch, scratch } from '../support/scratch.ts';

const DONE = say('All done.');
const EDIT = call('edit_file', { path: 'a.txt', old_string: 'two', new_string: 'proposed' });

function editorThatRuns(box: Scratch, script: string) {
  writeFileSync(join(box.root, 'edit.sh'), script);
  return { env: { EDITOR: `sh ${join(box.root, 'edit.sh')}` } };
}

it('writes a prompt in a real $EDITOR, and comes back to send it', async () => {
  const box = scratch();
  const desk = await startDesk(box, [DONE], { env: { EDITOR: nvimCommand(box).join(' ') } });
  const pane = await desk.open();
  pane.type('begun');
  pane.keys('C-x', 'C-e');
  await pane.waitFor('prompt.md');
  pane.type('A and ended');
  pane.keys('Escape', 'Z', 'Z');
  await pane.waitFor('❯ begun and ended');
  pane.keys('Enter');
  await pane.waitFor('All done.');
});

it('sends a prompt from $EDITOR with Enter, though an approval came meanwhile', async () => {
  const box = scratch({ 'a.txt': 'two\n' });
  const { until, open } = gate();
  const desk = await startDesk(
    box,
    [{ ...EDIT, until }],
    editorThatRuns(box, 'echo editing; head -n1 >"$1"'),
  );
  const pane = await desk.open(['go']);
  pane.keys('C-g');
  await pane.waitFor('editing');
  open();
  await expect.poll(() => running(box)).toMatchObject([{ state: 'waiting' }]);
  enter(pane, 'and this');
  await pane.waitFor(/Press Tab to answer[\s\S]*❯ and this/);
  pane.keys('Enter');
  await pane.waitFor(ASKING);
});

it('shows a proposal as it was edited, and applies it only after a yes', async () => {
  const box = scratch({ 'a.txt': 'one\r\ntwo\r\n' });
  const desk = await startDesk(box, [EDIT, DONE], editorThatRuns(box, 'sed -i.old s/proposed/mine/ "$1"'));
  const pane = await desk.open(['go']);
  await pane.waitFor(ASKING);
  pane.keys('e');
  await pane.waitFor(/\(edited\)[\s\S]*2 - two\n2 \+ mine[\s\S]*y yes/);
  expect(box.read('a.txt')).toBe('one\r\ntwo\r\n');
  pane.keys('y');
  await pane.waitFor('All done.');
  expect(box.read('a.txt')).toBe('one\r\nmine\r\n');
});

it('runs a command as it was edited', async () => {
  const box = scratch();
  const script = [call('bash', { command: 'echo theirs > out' }), DONE];
  const desk = await startDesk(box, script, editorThatRuns(box, 'echo "echo mine > out" > "$1"'));
  const pane = await desk.open(['go']);
  await pane.waitFor(ASKING);
  pane.keys('e');
  await pane.waitFor(/ {2}echo mine > out[\s\S]*y yes/);
  pane.keys('y');
  await pane.waitFor('All done.');
  expect(box.read('out')).toBe('mine\n');
});

it('keeps the prompt when $EDITOR is missing, and says so', async () => {
  const desk = await startDesk(scratch(), [], { env: { EDITOR: 'no-such-editor' } });
  const pane = await desk.open();
  pane.type('kept');
  pane.keys('C-g');
  await pane.waitFor(/❯ kept[\s\S]*no-such-editor was not found/);
});

it('opens diffTool for d, and takes a reason for r', async () => {
  const box = scratch({ 'a.txt': 'one\ntwo\n' });
  box.configure({ diffTool: 'diff -u' });
  const desk = await startDesk(box, [EDIT, DONE]);
  const pane = await desk.open(['go']);
  await pane.waitFor(ASKING);
  pane.keys('d');
  await pane.waitFor(/-two\n\+proposed[\s\S]*Press Enter/);
  pane.keys('Enter');
  await pane.waitFor(ASKING);
  pane.keys('r');
  await pane.waitFor('enter confirm');
  enter(pane, 'leave that line');
  await pane.waitFor('All done.');
  expect(JSON.stringify(desk.model.results())).toContain('leave that line');
  expect(box.read('a.txt')).toBe('one\ntwo\n');
});
