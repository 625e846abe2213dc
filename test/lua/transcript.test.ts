import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Event, Item } from '../../lib/protocol/messages.ts';
import { item, startPuppet, status } from '../support/chat.ts';
import { scratch } from '../support/scratch.ts';

const numbered = (count: number, word = 'line') =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}`).join('\n');
const snapshot = (items: Item[]): Event => ({ type: 'snapshot', version: 1, items, status, todos: [] });

test('any run of events leaves the same text as a snapshot of its result', async () => {
  const chat = await startPuppet(scratch());
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '```', '🥝', '**'), maxLength: 8 });
  const kinds = ['user', 'text', 'thinking', 'tool', 'notice', 'error'] as const;
  const step = fc.tuple(fc.constantFrom('item', 'append', 'append', 'remove'), fc.nat(5), text);
  for (const steps of fc.sample(fc.array(step, { minLength: 10, maxLength: 30 }), { seed: 7, numRuns: 40 })) {
    const items = new Map<number, Item>();
    const events = steps.flatMap(([type, id, body]): Event[] => {
      const known = items.get(id);
      if (type === 'remove') return items.delete(id) ? [{ type, id }] : [];
      if (type === 'append' && known) {
        known.body += body;
        return body ? [{ type, id, text: body }] : [];
      }
      const made = item(id, kinds[id], body, { state: 'running', title: id % 2 ? '' : 'Title' });
      items.set(id, { ...made });
      return [{ type: 'item', item: made }];
    });
    await chat.emit(snapshot([]), ...events);
    const streamed = await chat.transcript();
    await chat.emit(snapshot([...items.values()]));
    expect(streamed).toBe(await chat.transcript());
  }
});

test('an update writes and colours as many lines at 100,000 lines as at 100', async () => {
  const chat = await startPuppet(scratch());
  await chat.lua(`
    for _, name in ipairs({ 'nvim_buf_set_lines', 'nvim_buf_set_extmark' }) do
      local real = vim.api[name]
      vim.api[name] = function(...)
        work = work + (name == 'nvim_buf_set_lines' and #select(5, ...) or 1)
        return real(...)
      end
    end
    work = 0`);
  const workAt = async (lines: number) => {
    await chat.emit(
      snapshot([item(1, 'text', `${'- some `code`\n'.repeat(lines)}end`, { state: 'running' })]),
    );
    await chat.screen();
    return chat.lua(`work = 0
      require('kiwi.client').receive({ { type = 'append', id = 1, text = ' more\\n- and more' } })
      vim.cmd('redraw!')
      return work`);
  };
  const small = await workAt(100);
  expect(small).toBeGreaterThan(0);
  expect(await workAt(100_000)).toBe(small);
  expect(await chat.screen()).toContain('and more');
});

test('it follows the end only while the user is there', async () => {
  const chat = await startPuppet(scratch());
  await chat.emit({ type: 'item', item: item(1, 'text', numbered(200), { state: 'running' }) });
  expect(await chat.screen()).toContain('line 200');
  await chat.keys('gg');
  await chat.emit({ type: 'append', id: 1, text: '\nunseen' });
  expect(await chat.screen()).toMatch(/line 1$/m);
  await chat.keys('G<C-w>hityping');
  await chat.emit({ type: 'append', id: 1, text: `\n${numbered(60, 'later')}` });
  expect(await chat.screen()).toContain('later 60');
  expect(await chat.mode()).toEqual({ mode: 'i', blocking: false });
  expect(await chat.lines()).toEqual(['typing']);
});

test('from another window, the end stays in view past wrapped lines', async () => {
  const chat = await startPuppet(scratch(), { width: 80, height: 24 });
  await chat.keys('i');
  for (let id = 1; id <= 12; id++) {
    await chat.emit({ type: 'item', item: item(id, 'text', `${'many words '.repeat(id * 2)}end${id}.`) });
    expect(await chat.screen()).toContain(`end${id}.`);
  }
});

test('a tool call shows its latest output, folds to a line, and unfolds', async () => {
  const chat = await startPuppet(scratch());
  const run = item(1, 'tool', '', { title: 'Run make', state: 'running' });
  await chat.emit({ type: 'item', item: run }, { type: 'append', id: 1, text: `${numbered(50)}\n` });
  expect(await chat.transcript()).toMatch(/^▸ Run make\n {2}line 45\n.*line 50\n$/s);
  await chat.emit({ type: 'item', item: { ...run, state: 'done', summary: 'exit 0', body: numbered(50) } });
  expect(await chat.transcript()).toBe('✓ Run make  exit 0\n');
  await chat.keys('gg<Tab>');
  expect(await chat.transcript()).toContain('  line 1\n  line 2\n');
  await chat.keys('5jza');
  expect(await chat.transcript()).toBe('✓ Run make  exit 0\n');
});

test('Markdown marks are hidden on screen and kept in the buffer, and code is left alone', async () => {
  const chat = await startPuppet(scratch());
  const body =
    '## Plan\nUse **bold**, *this* and `a * b * c`, not 2 * 3 * 4.\n```lua\nlocal x = a **b** c\n```';
  await chat.emit({ type: 'item', item: item(1, 'text', body) });
  const screen = await chat.screen();
  expect(screen).toContain('│ Plan\n');
  expect(screen).toContain('Use bold, this and a * b * c, not 2 * 3 * 4.');
  expect(screen).toContain('local x = a **b** c');
  expect(await chat.transcript()).toBe(`${body}\n`);
});

test.each([
  ['lua', 'local x', '@keyword.lua'],
  ['python', 'return x', 'pythonStatement'],
])('code in %s is coloured, with or without a parser', async (language, line, group) => {
  const chat = await startPuppet(scratch());
  await chat.emit({ type: 'item', item: item(1, 'text', `\`\`\`${language}\n${line}\n\`\`\``) });
  const spans = () => chat.lua('return require("kiwi.ui.transcript").row_at(2).code.block.spans');
  await expect.poll(async () => JSON.stringify((await chat.screen()) && (await spans()))).toContain(group);
});

test('text in the winbars stays text', async () => {
  const chat = await startPuppet(scratch(), { width: 240 });
  const model = '%{execute("let g:ran=1")}%#Error#';
  const changed = { ...status, model, meters: ['50% used'], activity: '\u001b[2J100%\nsure' };
  await chat.emit({ type: 'status', status: changed });
  const screen = await chat.screen();
  expect(screen).toContain(`ask  ${model}`);
  expect(screen).toContain('50% used');
  expect(screen).toContain('^[[2J100%^Jsure');
  expect(await chat.lua('return vim.g.ran == nil')).toBe(true);
});

test('todos show until all are done', async () => {
  const chat = await startPuppet(scratch());
  const read = { text: 'Read', status: 'done' } as const;
  await chat.emit({ type: 'todos', todos: [read, { text: 'Mend', status: 'in_progress' }] });
  await chat.emit({ type: 'item', item: item(1, 'text', 'Hello') });
  expect(await chat.transcript()).toBe('Hello\n\nTodo  1 of 2 done\n  ✓ Read\n  ▸ Mend\n');
  await chat.emit({ type: 'todos', todos: [read] });
  expect(await chat.transcript()).toBe('Hello\n');
});

test('gf opens file:line beside the chat', async () => {
  const chat = await startPuppet(scratch({ 'src/a.txt': numbered(9), 'app/[id]/%b.txt': numbered(9) }));
  await chat.emit({ type: 'item', item: item(1, 'text', 'See `src/a.txt:4`, then app/[id]/%b.txt:7:3.') });
  const place = () => chat.lua('return { vim.fn.expand("%:."), vim.fn.line("."), vim.fn.col(".") }');
  await chat.keys('gggf');
  expect(await place()).toEqual(['src/a.txt', 4, 1]);
  await chat.keys('<C-w>pf7gf');
  expect(await place()).toEqual(['app/[id]/%b.txt', 7, 3]);
});

test('a file opened from the chat goes beside it, with the user’s own options', async () => {
  const chat = await startPuppet(scratch({ 'a.txt': 'text\n' }), { init: 'vim.o.number = true' });
  await chat.keys(':edit a.txt<CR>');
  await expect.poll(() => chat.lua('return vim.fn.winnr()')).toBe(1);
  expect(await chat.lua('return { vim.fn.bufname(), vim.wo.number, vim.wo.winbar }')).toEqual([
    'a.txt',
    true,
    '',
  ]);
  expect(await chat.lua('return vim.wo[vim.fn.bufwinid("kiwi://chat")].number')).toBe(false);
});

test('the windows close together, and the chat survives the loss of its buffer', async () => {
  const chat = await startPuppet(scratch());
  const windows = () => chat.lua('return vim.fn.winnr("$")');
  await chat.emit({ type: 'item', item: item(1, 'text', 'kept', { state: 'running' }) });
  for (const close of [':quit', ':bdelete', ':bwipeout', '<C-w>h:only']) {
    await chat.keys(`${close}<CR>`);
    await expect.poll(windows).toBe(1);
    await chat.emit({ type: 'append', id: 1, text: '!' });
    await chat.keys(':Kiwi more<CR><C-w>l');
    expect(await windows()).toBe(3);
  }
  expect(await chat.transcript()).toBe('kept!!!!\n');
  await chat.input('<C-w>h:quit<CR>');
  expect(await chat.exited).toEqual([0, null]);
});
