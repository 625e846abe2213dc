import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { kiwi } from '../support/kiwi.ts';
import { call, say } from '../support/model.ts';
import { startNvim } from '../support/nvim.ts';
import { ASKING, enter, IDLE, nvimCommand, running, startDesk } from '../support/pane.ts';
import { scratch } from '../support/scratch.ts';

const edit = (from: string, to: string) =>
  call('edit_file', { path: 'a.ts', old_string: from, new_string: to });
const READ = call('read_file', { path: 'a.ts' });
const FILES = {
  'tsconfig.json': '{}',
  'a.ts': "import { double } from './b';\nexport const first = double(1);\n",
  'b.ts': 'export const double = (n: number) => n * 2;\n',
};
const editorOf = async (box: ReturnType<typeof scratch>) => (await running(box))[0].editor;

it('edits the unsaved buffer next door, with approvals from the pane, Neovim and the shell, then the disk', async () => {
  const box = scratch(FILES);
  const desk = await startDesk(
    box,
    [
      call('lsp', { operation: 'definition', path: 'a.ts', line: 3, symbol: 'double' }),
      edit('double(20)', 'double(21)'),
      edit('double(21)', 'double(22)'),
      edit('double(22)', 'double(23)'),
      say('Three edits.'),
      edit('double(1)', 'double(5)'),
      say('One more.'),
    ],
    { width: 220 },
  );
  await desk.loadBindings();
  const client = await desk.client();
  const pane = await desk.open([], '-l', '60');
  const nvim = desk.split(nvimCommand(box, { plugin: true, servers: ['tsc'], args: ['a.ts'] }), '-l', '120');
  await nvim.waitFor('export const first');
  nvim.type('Goexport const typed = double(20);');
  nvim.keys('Escape');
  await nvim.waitFor('[+]');

  enter(pane, 'go');
  await pane.waitFor(/\+ .*double\(21\)[\s\S]*y yes/);
  expect(JSON.stringify(desk.model.results()[0])).toContain('b.ts:1');
  pane.keys('y');
  await pane.waitFor(/\+ .*double\(22\)[\s\S]*y yes/);
  await nvim.waitFor('typed = double(21)');

  enter(nvim, ':Kiwi');
  await nvim.waitFor('double(22)');
  expect(await running(box)).toHaveLength(1);
  // Neovim drops a key in a request's first moments, so it is pressed until it counts.
  await expect
    .poll(() => pane.screen().includes('double(23)') || void nvim.keys('\\', 'k', 'y'), {
      interval: 3000,
    })
    .toBe(true);

  await client.waitFor('kiwi asks:');
  await pane.waitFor(/\+ .*double\(23\)[\s\S]*y yes/);
  desk.tmux('select-pane', '-t', desk.shell.id);
  client.keys('C-b', 'Y');
  await pane.waitFor('Three edits.');
  await nvim.waitFor('Three edits.');
  await nvim.waitFor(/^export const typed = double\(23\)/m);
  expect(box.read('a.ts')).toBe(FILES['a.ts']);

  nvim.keys('Escape');
  enter(nvim, ':qa!');
  await expect.poll(() => editorOf(box)).toBeUndefined();
  enter(pane, 'again');
  await pane.waitFor(ASKING);
  pane.keys('y');
  await pane.waitFor('One more.');
  expect(box.read('a.ts')).toBe(FILES['a.ts'].replace('(1)', '(5)'));
});

it.each(['set', 'unset'])(
  'finds a Neovim without the plugin that starts later (XDG_RUNTIME_DIR %s), and no other',
  async (runtime) => {
    const box = scratch({ ...FILES, 'other/.git/HEAD': '' });
    if (runtime === 'unset') delete box.env.XDG_RUNTIME_DIR;
    const desk = await startDesk(box, [READ, say('First.'), READ, say('Second.')], { width: 200 });
    const unsaved = (text: string) =>
      nvimCommand(box, { args: [box.path('a.ts'), '-c', `call setline(1, '${text}')`] });
    const pane = await desk.open();
    await desk.split(unsaved('other project'), '-c', box.path('other')).waitFor('other project');
    const otherWindow = desk.tmux(
      'new-window',
      '-dP',
      '-F',
      '#{pane_id}',
      '-c',
      box.project,
      '--',
      ...unsaved('other window'),
    );
    await desk.pane(otherWindow.trim()).waitFor('other window');
    enter(pane, 'go');
    await pane.waitFor('First.');
    await desk.split(unsaved('next door')).waitFor('next door');
    enter(pane, 'again');
    await pane.waitFor('Second.');
    const [first, second] = desk.model.results().map((result) => JSON.stringify(result));
    expect(first).toContain('import { double }');
    expect(second).toContain('next door');
    expect(pane.screen()).toContain(await editorOf(box));
  },
);

it.each([
  ['a path with a space', (root: string) => ['--listen', `${root}/my nvim.sock`]],
  ['a relative path', () => ['--listen', './nvim.sock']],
  ['no screen', (root: string) => ['--headless', '--listen', `${root}/nvim.sock`]],
])('finds a Neovim next door that has --listen and %s', async (_, flags) => {
  const box = scratch(FILES);
  const desk = await startDesk(box, [READ, say('Read.')], { width: 200 });
  const pane = await desk.open();
  const args = [...flags(box.root), 'a.ts', '-c', "call setline(1, 'unsaved') | echo 'started'"];
  await desk.split(nvimCommand(box, { args })).waitFor('started');
  enter(pane, 'go');
  await pane.waitFor('Read.');
  expect(desk.model.results()[0].text).toContain('unsaved');
});

it('edits through a Neovim that opened while the approval waited', async () => {
  const box = scratch(FILES);
  delete box.env.XDG_RUNTIME_DIR;
  delete process.env.XDG_RUNTIME_DIR;
  const desk = await startDesk(box, [edit('double(1)', 'double(5)'), say('Edited.')], { width: 200 });
  const pane = await desk.open(['go']);
  await pane.waitFor(ASKING);
  const nvim = desk.split(nvimCommand(box, { args: ['a.ts', '-c', "call append(0, '// typed')"] }));
  await nvim.waitFor('// typed');
  pane.keys('y');
  await pane.waitFor('Edited.');
  await nvim.waitFor(/\/\/ typed[\s\S]*double\(5\)/);
  expect(box.read('a.ts')).toBe(FILES['a.ts']);
});

it.each([[[]], [['--listen', './nvim.sock']]])(
  'waits for a Neovim next door that is at a prompt, and says so (flags %j)',
  async (flags) => {
    const box = scratch(FILES);
    const desk = await startDesk(box, [READ, say('Read.')], { width: 200 });
    const nvim = desk.split(
      nvimCommand(box, { args: [...flags, 'a.ts', '-c', "call setline(1, 'unsaved')"] }),
    );
    await nvim.waitFor('unsaved');
    enter(nvim, ':ls');
    await nvim.waitFor('Press ENTER');
    const pane = await desk.open(['go']);
    await pane.waitFor('waiting for the editor');
    nvim.keys('Enter');
    await pane.waitFor(/Read\.[\s\S]*^╌+\n❯ Ask/m);
    expect(desk.model.results()[0].text).toContain('unsaved');
  },
);

it.each([
  ['$NVIM', [], true],
  ['--nvim', ['--nvim'], true],
  ['--no-nvim', ['--no-nvim'], false],
])('follows %s', async (_, flags, usesBuffers) => {
  const box = scratch(FILES);
  const nvim = await startNvim(box, { args: ['a.ts'] });
  await nvim.keys('Ounsaved<Esc>');
  const named = flags[0] === '--nvim';
  const desk = await startDesk(box, [READ, say('Read.')], { env: named ? {} : { NVIM: nvim.socket } });
  const pane = await desk.open([...flags, ...(named ? [nvim.socket] : []), 'go']);
  await pane.waitFor('Read.');
  expect(JSON.stringify(desk.model.results()).includes('unsaved')).toBe(usesBuffers);
});

it('names a --nvim socket that is not there', async () => {
  const { shell } = await startDesk(scratch(), []);
  enter(shell, 'kiwi --nvim ./gone.sock; echo "ended $?"');
  await shell.waitFor(/--nvim: .*gone\.sock[\s\S]*ended 2/);
});

it('joins from the pane what Neovim started, and goes on in the same process when Neovim quits', async () => {
  const box = scratch();
  const desk = await startDesk(box, [say('From Neovim.'), say('From the pane.')], { width: 220 });
  const nvim = desk.split(nvimCommand(box, { plugin: true }), '-l', '190');
  await nvim.waitFor('~');
  enter(nvim, ':Kiwi remember me');
  await nvim.waitFor('From Neovim.');
  enter(desk.shell, 'kiwi pane --mode plan');
  await expect.poll(() => desk.show(desk.shell, '#{window_panes}')).toBe('3');
  const pane = desk.pane(desk.tmux('display-message', '-p', '#{pane_id}').trim());
  await pane.waitFor(/From Neovim\.[\s\S]*Not applied:[\s╎]+--mode/);
  const [{ conversation, pid }] = await running(box);

  nvim.keys('Escape');
  enter(nvim, ':qa!');
  await expect.poll(() => running(box)).toMatchObject([{ attached: 1 }]);
  await pane.waitFor(IDLE);
  enter(pane, 'and now');
  await pane.waitFor('From the pane.');
  expect(JSON.stringify(desk.model.requests[1].messages)).toContain('remember me');
  expect(await running(box)).toMatchObject([{ conversation, pid }]);
});

it('lets a Neovim outside tmux /attach, and uses its buffers', async () => {
  const box = scratch(FILES);
  const desk = await startDesk(box, [say('Earlier.'), READ, say('Later.')]);
  const pane = await desk.open(['go']);
  await pane.waitFor('Earlier.');
  const nvim = await startNvim(box, { plugin: true, args: ['a.ts'], env: desk.model.env });
  await nvim.keys('Ounsaved<Esc>');
  await nvim.command('Kiwi /attach');
  await expect.poll(nvim.screen).toContain('Earlier.');
  await expect.poll(() => running(box)).toMatchObject([{ editor: expect.any(String) }]);
  await nvim.command('Kiwi read it');
  await pane.waitFor('Later.');
  expect(JSON.stringify(desk.model.results())).toContain('unsaved');
});

it("keeps #(...) and styles as text in tmux's status line and messages", async () => {
  const box = scratch();
  const command = 'echo "#(touch ~/ran) #[bg=red] %H #{pid}";';
  const desk = await startDesk(box, [call('bash', { command }), say('Refused.')], { width: 200 });
  await desk.loadBindings();
  await desk.loadBindings();
  const client = await desk.client();
  const pane = await desk.open(['go']);
  const statusLine = () => client.screen().trimEnd().split('\n').at(-1) ?? '';
  await expect.poll(statusLine).toContain(command);
  expect(statusLine().match(/kiwi asks/g)).toHaveLength(1);
  await pane.waitFor(ASKING);
  client.keys('C-b', 'N');
  await expect.poll(statusLine).toMatch(/^kiwi: Refused/);
  expect(statusLine()).toContain(command);
  await pane.waitFor('Refused.');
  expect(existsSync(`${box.home}/ran`)).toBe(false);
  expect((await kiwi(box, ['answer', 'yes'])).stderr).toContain('No approval is waiting');
});
