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
  const text = fc.string({
    unit: fc.constantFrom('a', ' ', '\n', '```', '🥝', '**', '|', '\n|a|b|\n|-|-|\n', 'word '.repeat(40)),
    maxLength: 8,
  });
  const kinds = ['user', 'text', 'thinking', 'tool', 'notice', 'error'] as const;
  const step = fc.tuple(fc.constantFrom('item', 'append', 'append', 'remove'), fc.nat(5), text);
  for (const steps of fc.sample(fc.array(step, { minLength: 10, maxLength: 30 }), {
    seed: 7,
    numRuns: 150,
  })) {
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

test('a tool call shows its latest output, folds to its result, and unfolds', async () => {
  const chat = await startPuppet(scratch());
  const run = item(1, 'tool', '', { title: 'Run make', state: 'running', isCommand: true });
  await chat.emit({ type: 'item', item: run }, { type: 'append', id: 1, text: `${numbered(50)}\n` });
  expect(await chat.transcript()).toMatch(/^▸ Run make\n {2}line 45\n.*line 50\n$/s);
  await chat.emit({ type: 'item', item: { ...run, state: 'done', summary: 'exit 0', body: numbered(50) } });
  const folded = '✓ Run make  exit 0\n  line 48\n  line 49\n  line 50\n';
  expect(await chat.transcript()).toBe(folded);
  await chat.keys('gg<Tab>');
  expect(await chat.transcript()).toContain('  line 1\n  line 2\n');
  await chat.keys('5jza');
  expect(await chat.transcript()).toBe(folded);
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

test.each([
  ['the code', '<C-w>h'],
  ['the input', 'i'],
  ['the transcript', ''],
])('from %s, it follows past a paragraph that is taller than the window', async (_, keys) => {
  const chat = await startPuppet(scratch(), { width: 120, height: 30 });
  await chat.keys(keys);
  let id = 0;
  for (const words of [60, 100, 110, 120, 180, 400]) {
    const paragraph = item(++id, 'text', '', { state: 'running' });
    const text = `${'some words '.repeat(words)}end${id}.`;
    await chat.emit({ type: 'item', item: paragraph }, { type: 'append', id, text });
    expect(await chat.screen()).toContain(`end${id}.`);
    await chat.emit({ type: 'item', item: { ...paragraph, body: text, state: 'done' } });
    await chat.screen();
    await chat.emit({ type: 'item', item: item(++id, 'tool', '', { title: 'Run make', state: 'running' }) });
    await chat.screen();
    await chat.ask({ kind: 'approve', title: 'Run make', reason: 'Asks.', body: 'make', canAlways: false });
    expect(await chat.screen()).toMatch(/Asks\..*make.*y yes/s);
    await chat.emit({ type: 'settled', id: id / 2 });
  }
});

test('a table stands in columns that fit the window, or as records where they cannot', async () => {
  const chat = await startPuppet(scratch(), { width: 100 });
  const table = [
    '| Name | Size | What it is for |',
    '|---|--:|:--|',
    '| `a\\|b` | 7 | **Short** |',
    '| 漢字 | 1200 | A longer remark that has to wrap at some word |',
  ];
  await chat.emit({ type: 'item', item: item(1, 'text', `${table.join('\n')}\nAfter.`) });
  expect(await chat.lines('kiwi://chat')).toEqual([
    'Name  Size  What it is for',
    `────  ────  ${'─'.repeat(29)}`,
    'a|b      7  Short',
    '漢字  1200  A longer remark that has to',
    '            wrap at some word',
    'After.',
    '',
  ]);
  await chat.keys(':vertical resize 21<CR>');
  await expect.poll(chat.transcript).toContain('- Name: a|b\n  Size: 7\n  What it is for: Short\n');
});

test('an approval shows its command once, and a finished test run its counts', async () => {
  const chat = await startPuppet(scratch());
  const run = item(1, 'tool', '', { title: 'Run npm test', state: 'waiting', isCommand: true });
  await chat.emit({ type: 'item', item: run });
  const reason = 'ask mode asks before running `npm test`';
  const brief = { title: 'Run this?', reason: 'ask mode asks before running it' };
  await chat.ask({ kind: 'approve', title: run.title, reason, brief, body: 'npm test', canAlways: true });
  expect((await chat.screen()).match(/npm test/g)).toHaveLength(1);
  const body = 'ok 1 - adds\n# tests 2\n# pass 2\n# fail 0\n# skipped 0\n# todo 0\n# duration_ms 40';
  await chat.emit({ type: 'settled', id: 1 }, { type: 'item', item: { ...run, state: 'done', body } });
  expect(await chat.transcript()).toBe('✓ Run npm test\n  # pass 2\n  # fail 0\n');
});

test('a streamed paragraph writes as much for its last word as for an early one', async () => {
  const chat = await startPuppet(scratch());
  await chat.emit({ type: 'item', item: item(1, 'text', '', { state: 'running' }) });
  const [early, late] = await chat.lua(`
    local real, most = vim.api.nvim_buf_set_lines, { 0, 0 }
    for word = 1, 4000 do
      vim.api.nvim_buf_set_lines = function(...)
        most[word <= 400 and 1 or 2] = math.max(most[word <= 400 and 1 or 2], #table.concat((select(5, ...)), ''))
        return real(...)
      end
      require('kiwi.client').receive({ { type = 'append', id = 1, text = 'word ' } })
    end
    return most`);
  expect(late).toBe(early);
  expect((await chat.transcript()).replaceAll('\n', '')).toBe('word '.repeat(4000));
});

test('a code block is put below the cursor of the code, or in place of a selection', async () => {
  const chat = await startPuppet(scratch({ 'a.txt': 'one\n    two\nthree\n' }), { args: ['a.txt'] });
  const long = `\t${'x = 1; '.repeat(100)}`;
  const reply = `1. First:\n   \`\`\`ts\n   if (a)\n   ${long}\n   \`\`\`\nThen:\n\`\`\`\nb(\n  c)\n\`\`\``;
  await chat.emit({ type: 'item', item: item(1, 'text', reply) });
  expect(await chat.screen()).toMatch(/│ {40,}ts$/m);
  await chat.keys('3G\\kp');
  expect(await chat.lines()).toEqual(['one', 'if (a)', long, '    two', 'three']);
  await chat.keys('u2GV\\kp');
  expect(await chat.lines()).toEqual(['one', '    b(', '      c)', 'three']);
});
