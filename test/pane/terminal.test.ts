import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import stringWidth from 'string-width';
import { describe, expect, it } from 'vitest';
import { kiwi } from '../support/kiwi.ts';
import { call, gate, say } from '../support/model.ts';
import { ASKING, enter, IDLE, startDesk } from '../support/pane.ts';
import { scratch } from '../support/scratch.ts';

const DONE = say('All done.');
const WRITE = call('write_file', { path: 'new.txt', content: 'text\n' });

it.each(['off', 'on'])(
  'takes a paste of 1,000 lines whole and does not send it, with extended keys %s',
  async (keys) => {
    const desk = await startDesk(scratch(), [DONE]);
    desk.tmux('set-option', '-s', 'extended-keys', keys);
    const pane = await desk.open();
    const text = Array.from({ length: 1000 }, (_, index) => `line ${index + 1}\t語 {x}\n`).join('');
    desk.paste(pane, text);
    pane.type('the end');
    await pane.waitFor(/line 1000 +語 \{x\}\n {2}the end/);
    expect(desk.model.requests).toHaveLength(0);
    pane.keys('Enter');
    await pane.waitFor('All done.');
    expect(JSON.stringify(desk.model.requests[0].messages)).toContain(
      JSON.stringify(`${text}the end`).slice(1, -1),
    );
  },
);

it('is not answered by typing or a paste that an approval breaks into', async () => {
  const box = scratch();
  const { until, open } = gate();
  const desk = await startDesk(box, [{ ...WRITE, until }, DONE]);
  const pane = await desk.open(['go']);
  pane.type('and al');
  await pane.waitFor('❯ and al');
  open();
  await pane.waitFor('Press Tab to answer');
  for (const letter of 'so say ') pane.type(letter);
  desk.paste(pane, 'y\ny');
  await pane.waitFor('❯ and also say y\n  y');
  expect(existsSync(box.path('new.txt'))).toBe(false);
  expect(desk.show(pane, '#{window_bell_flag}')).toBe('1');
  pane.keys('Tab');
  await pane.waitFor(ASKING);
  pane.keys('y');
  await pane.waitFor('All done.');
  expect(box.read('new.txt')).toBe('text\n');
  expect(pane.screen()).toContain('❯ and also say y');
});

it('keeps its layout with CJK and emoji at 40 columns and through resizes, which leave no copies', async () => {
  const prose = '日本語のテキスト🥝と絵文字😀'.repeat(6);
  const desk = await startDesk(scratch(), [say(`${prose}\n\n| a | b |\n|-|-|\n| 語🥝 | x |\n| plain | y |`)]);
  const pane = await desk.open(['go'], '-l', '40');
  const rows = () =>
    pane
      .screen()
      .split('\n')
      .filter((row) => /[の😀]/u.test(row));
  for (const width of [40, 71, 41, 90, 40]) {
    desk.tmux(
      'resize-window',
      '-y',
      `${30 + (width % 7)}`,
      ';',
      'resize-pane',
      '-t',
      pane.id,
      '-x',
      `${width}`,
    );
    await pane.waitFor(new RegExp(`^╌{${width}}\n❯ ${IDLE}\n╌{${width}}\n ask `, 'm'));
    await pane.waitFor('  語🥝   x\n  plain  y');
    // Until the pane has drawn again, tmux shows the old rows cut off.
    await expect
      .poll(() =>
        rows()
          .map((row) => row.slice(2))
          .join(''),
      )
      .toBe(prose);
    expect(stringWidth(rows()[0])).toBeGreaterThanOrEqual(width - 1);
  }
  pane.type('語🥝é');
  await expect.poll(() => desk.show(pane, '#{cursor_x}')).toBe('7');
  expect(pane.screen('-S', '-').match(/❯ go/g)).toHaveLength(1);
  expect(desk.show(pane, '#{history_size}')).toBe('0');
});

it('shows escape codes and braces from a model, a file and a command as text', async () => {
  const text = '{red-fg}{/x} \x1b[8mseen \x1b]2;retitled\x07end';
  const box = scratch({ 'out.txt': text });
  const script = [
    call('bash', { command: 'cat out.txt' }, `model ${text}`),
    call('read_file', { path: 'out.txt' }),
    DONE,
  ];
  const desk = await startDesk(box, script);
  const pane = await desk.open(['--yolo', 'go']);
  await pane.waitFor('All done.');
  pane.keys('C-o');
  await pane.waitFor('╎ {red-fg}{/x} seen end');
  expect(pane.screen()).toContain('model {red-fg}{/x} seen end');
  expect(pane.screen('-e')).not.toContain('\x1b[8m');
  expect(desk.show(pane, '#{pane_title}')).not.toBe('retitled');
});

it.each([
  ['', true],
  ['1', false],
])('with NO_COLOR=%j, has colour: %s', async (value, coloured) => {
  const desk = await startDesk(scratch(), [WRITE], { env: { NO_COLOR: value } });
  const pane = await desk.open(['go']);
  await pane.waitFor(ASKING);
  expect(pane.screen()).toContain('1 + text');
  expect(/\[3[0-8][m;]/.test(pane.screen('-e'))).toBe(coloured);
});

it('takes a terminal that reports no size as 80 by 24, outside tmux', async () => {
  const { shell } = await startDesk(scratch(), [DONE]);
  enter(shell, 'stty rows 0 cols 0; env -u TMUX -u TMUX_PANE kiwi go');
  await shell.waitFor(/All done\.[\s\S]*^╌{80}$/m);
});

describe('the terminal is restored', () => {
  it.each([
    ['C-d', 0],
    ['/exit', 0],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
    ['SIGINT', 130],
    ['a crash', 1],
  ])('after %s', async (how, code) => {
    const box = scratch();
    const crash = join(box.root, 'crash.cjs');
    writeFileSync(crash, "process.on('SIGUSR2', () => { throw new Error('planted fault'); });");
    const { shell, show } = await startDesk(box, []);
    // Under sh, which unlike an interactive shell puts nothing right by itself.
    enter(
      shell,
      `sh -c 'stty -g >before; NODE_OPTIONS=--require=${crash} kiwi; s=$?; stty -g >after; echo "ended $s"; cat'`,
    );
    await shell.waitFor(IDLE);
    await expect.poll(() => show(shell, '#{@kiwi_pane}')).not.toBe('');
    const modes = '#{alternate_on} #{mouse_any_flag} #{wrap_flag} #{cursor_flag}';
    expect(show(shell, modes)).toBe('1 1 0 1');
    if (how === 'C-d') shell.keys(how);
    else if (how === '/exit') enter(shell, how);
    else process.kill(Number.parseInt(show(shell, '#{@kiwi_pane}'), 10), how === 'a crash' ? 'SIGUSR2' : how);
    await shell.waitFor(`ended ${code}`);
    expect(show(shell, modes)).toBe('0 0 1 1');
    expect(box.read('after')).toBe(box.read('before'));
    expect(shell.screen().includes('planted fault')).toBe(how === 'a crash');
    await expect.poll(() => show(shell, '#{@kiwi_pane}#{@kiwi_status}')).toBe('');
  });

  it('while suspended, and taken again by fg', async () => {
    const { shell, show } = await startDesk(scratch(), []);
    enter(shell, 'kiwi');
    await shell.waitFor(IDLE);
    shell.keys('C-z');
    await shell.waitFor('Stopped');
    expect(show(shell, '#{alternate_on}')).toBe('0');
    enter(shell, 'fg');
    await shell.waitFor(IDLE);
    shell.type('back');
    await shell.waitFor('❯ back');
  });
});

it.each([
  [[], 'needs a terminal'],
  [['attach'], 'needs a terminal'],
  [['pane'], 'this is not tmux'],
])('says what is missing for kiwi %j', async (args, message) => {
  const { exitCode, stderr, stdout } = await kiwi(scratch(), args);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr).toContain(message);
});
