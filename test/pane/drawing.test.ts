import fc from 'fast-check';
import stringWidth from 'string-width';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { cells, widthOf } from '../../lib/pane/draw/cells.ts';
import { highlight } from '../../lib/pane/draw/highlight.ts';
import { STYLE, SYMBOL } from '../../lib/pane/draw/theme.ts';
import type { Item } from '../../lib/protocol/messages.ts';
import { ctrl, fakePane, item, KEY, textOf } from '../support/fake-pane.ts';
import { STATUS } from '../support/status.ts';

// All text reaches the screen through cells(), so its calls measure the work of laying out.
vi.mock(import('../../lib/pane/draw/cells.ts'), { spy: true });
afterAll(() => vi.doUnmock('../../lib/pane/draw/cells.ts'));

const REPLY = `## Plan
Use **bold**, \`a < b\`, __init__ and [docs](https://example.com).
- one item that is long enough to need a second row here
  1. nested
> quoted

| Name | Use |
|---|---|
| 語 | \`x\` |

\`\`\`ts
# not a heading
\`\`\`
done`;

const numbered = (lines: number) =>
  Array.from({ length: lines }, (_, index) => `line ${index + 1}\n`).join('');

describe('Markdown', () => {
  it('is drawn without its markup', () => {
    const screen = fakePane([item(1, { body: REPLY })], { width: 44 }).screen();
    expect(screen.split('\n').slice(0, 14)).toEqual([
      '  Plan',
      '  Use bold, a < b, __init__ and docs',
      '  (https://example.com).',
      '  ∙ one item that is long enough to need a',
      '    second row here',
      '    1. nested',
      '  ╎ quoted',
      '',
      '  Name  Use',
      '  ╌╌╌╌  ╌╌╌',
      '  語    x',
      '',
      '    # not a heading',
      '  done',
    ]);
  });

  it('ends up the same when it comes a character at a time', () => {
    const pane = fakePane([item(1, {})]);
    for (const text of REPLY) {
      pane.receive({ type: 'append', id: 1, text });
      pane.wait(30);
    }
    expect(pane.seen.rows).toEqual(fakePane([item(1, { body: REPLY })]).seen.rows);
  });

  it('has highlighted code', () => {
    const row = highlight('const a = f("if", 12); // if', 'ts');
    const styled = (style: object) => textOf([row.filter((cell) => cell.style === style)]);
    const styles = [STYLE.keyword, STYLE.call, STYLE.string, STYLE.number, STYLE.muted];
    expect(styles.map(styled)).toEqual(['const', 'f', '"if"', '12', '// if']);
  });
});

describe('a tool call', () => {
  it('shows the end of its output while it runs, then folds to a line', () => {
    const call = item(1, { kind: 'tool', title: 'make', state: 'running', body: numbered(9) });
    const pane = fakePane([call]);
    expect(pane.screen()).toMatch(/make ▸\n {2}╎ line 5\n[\s\S]*line 9/);
    pane.receive({ type: 'item', item: { ...call, state: 'done', summary: 'exit 0' } });
    expect(pane.screen()).toMatch(/^✓ make {2}exit 0 ▸\n\n/);
  });

  it('says a short error once', () => {
    const failed = item(1, {
      kind: 'tool',
      title: 'Read a',
      state: 'failed',
      summary: 'No file.',
      body: 'No file.',
    });
    expect(fakePane([failed]).screen()).toMatch(/^✗ Read a ▸\n {2}╎ No file\.\n/);
  });

  it('unfolds by key, alone or with all others, and by a click', () => {
    const pane = fakePane(
      ['one', 'two'].map((title, id) => item(id, { kind: 'tool', title, body: `of ${title}` })),
    );
    const unfolded = () => pane.screen().match(/of \w+/g);
    pane.press(ctrl('o'));
    expect(unfolded()).toEqual(['of one', 'of two']);
    pane.press(ctrl('o'), '\x1bp', ctrl('o'));
    expect(unfolded()).toEqual(['of two']);
    pane.press('\x1b[<0;3;1M');
    expect(unfolded()).toEqual(['of one', 'of two']);
  });
});

it('stays where the user scrolled to while text arrives, and follows again at the end', () => {
  const pane = fakePane([item(1, { body: numbered(100) })]);
  pane.press(KEY.pageUp);
  const before = pane.screen();
  pane.receive({ type: 'append', id: 1, text: 'more\n' });
  expect(pane.screen()).toBe(before);
  pane.press(KEY.pageDown, KEY.pageDown);
  pane.receive({ type: 'append', id: 1, text: 'newest\n' });
  expect(pane.screen()).toContain('newest');
});

it('shows the todo list until it is done', () => {
  const pane = fakePane();
  pane.receive({
    type: 'todos',
    todos: [
      { text: 'read', status: 'done' },
      { text: 'fix', status: 'in_progress' },
    ],
  });
  expect(pane.screen()).toMatch(/todo 1\/2.*\n✓ read\n▸ fix/);
  pane.receive({ type: 'todos', todos: [{ text: 'fix', status: 'done' }] });
  expect(pane.screen()).not.toContain('todo');
});

it('keeps any text inside a screen of any size, and passes on no control character', () => {
  const part = fc.constantFrom(
    '語',
    '👩‍👩‍👧',
    '\x1b[8m',
    '\x1b]0;t\x07',
    '\x9b',
    '\t',
    '\r',
    '\n',
    '{red-fg}',
    '|',
    '```',
    '- ',
    '> ',
    '**',
    'word ',
    '\ud83d',
  );
  const text = fc.array(part, { maxLength: 30 }).map((parts) => parts.join(''));
  const pane = fakePane();
  const size = fc.record({
    width: fc.integer({ min: 20, max: 50 }),
    height: fc.integer({ min: 1, max: 60 }),
  });
  fc.assert(
    fc.property(
      text,
      size,
      fc.constantFrom('approve', 'pick', 'input', undefined),
      (body, { width, height }, kind) => {
        const kinds: Item['kind'][] = ['user', 'text', 'thinking', 'tool', 'notice', 'error'];
        const items = kinds.map((each, id) =>
          item(id, { kind: each, title: body, summary: body, body, state: 'failed' }),
        );
        const request = kind && {
          id: 1,
          kind,
          title: body,
          reason: body,
          body,
          value: body,
          canAlways: true,
          options: [{ label: body, detail: body }],
        };
        pane.terminal.size = { width, height };
        pane.receive({
          type: 'snapshot',
          version: 1,
          items,
          status: { ...STATUS, model: body },
          todos: [{ text: body, status: 'pending' }],
          request,
        });
        pane.wait(400);
        expect(pane.seen.rows).toHaveLength(height);
        expect(Math.max(...pane.seen.rows.map(widthOf))).toBeLessThanOrEqual(width);
        expect(pane.seen.rows.flat().filter((cell) => /\p{Cc}/u.test(cell.text))).toEqual([]);
      },
    ),
    { seed: 4, numRuns: 60 },
  );
});

it('draws the greeting, the help and a reply however narrow the pane is squeezed', () => {
  const pane = fakePane();
  const squeeze = (wanted: string) => {
    for (const width of [15, 12, 8, 5, 3, 2, 1, 60]) {
      pane.terminal.size = { width, height: 24 };
      pane.pane.redraw();
      pane.wait(30);
      expect(pane.seen.rows).toHaveLength(24);
    }
    expect(pane.screen()).toContain(wanted);
  };
  squeeze('Kiwi in project');
  pane.press('?');
  squeeze('new line');
  pane.press('q', 'typed words');
  pane.receive({ type: 'item', item: item(1, { body: '> > 100. quoted words\n\n| a | b |\n|-|-|' }) });
  squeeze('quoted words');
});

it('uses no symbol that East Asian terminals draw two cells wide', () => {
  const pane = fakePane([item(1, { body: REPLY.replace('語', '') })]);
  const drawn = [...Object.values(SYMBOL).join(''), ...pane.screen()];
  expect(drawn.filter((symbol) => stringWidth(symbol, { ambiguousIsNarrow: false }) > 1)).toEqual([]);
});

describe('the cost of drawing', () => {
  const shapes: Record<string, (lines: number) => Item[]> = {
    'many items': (lines) => Array.from({ length: lines }, (_, id) => item(id, { body: 'a *line*\n' })),
    'one reply': (lines) => [item(0, { body: 'a *line*\n'.repeat(lines) })],
    'one code block': (lines) => [item(0, { body: `\`\`\`ts\n${'let a = 1;\n'.repeat(lines)}` })],
  };

  it.each(Object.keys(shapes))('is the same at 100,000 lines as at 100, in %s', (shape) => {
    const work = (lines: number) => {
      const items = shapes[shape](lines);
      vi.mocked(cells).mockClear();
      const pane = fakePane(items);
      pane.receive({ type: 'append', id: items.length - 1, text: 'more\n' });
      pane.wait(100);
      pane.press(KEY.pageUp, KEY.pageUp, KEY.pageDown);
      pane.terminal.size = { width: 40, height: 20 };
      pane.press('x');
      return { laidOut: vi.mocked(cells).mock.calls.length, frames: pane.seen.frames };
    };
    const small = work(100);
    expect(small.laidOut).toBeGreaterThan(100);
    expect(work(100_000)).toEqual(small);
  });

  it('is nothing while idle, or while a request waits', () => {
    const pane = fakePane();
    pane.receive({ type: 'status', status: { ...STATUS, state: 'working' } });
    pane.wait(1000);
    expect(vi.getTimerCount()).toBe(1);
    pane.receive({ type: 'status', status: STATUS });
    pane.wait(200);
    expect(vi.getTimerCount()).toBe(0);
    pane.ask({ kind: 'input', title: 'Name' });
    expect(vi.getTimerCount()).toBe(0);
  });

  it('is one frame for the keys of a read, with no wait for the next', () => {
    const pane = fakePane();
    const before = pane.seen.frames;
    for (const keys of ['ab', 'cd']) {
      pane.feed(keys);
      pane.wait(0);
    }
    expect(textOf(pane.seen.rows)).toContain('❯ abcd');
    expect(pane.seen.frames - before).toBe(2);
  });

  it('is at most 40 frames for a second with 5,000 wheel events', () => {
    const pane = fakePane([item(1, { body: numbered(100) })]);
    const before = pane.seen.frames;
    vi.mocked(cells).mockClear();
    for (let ms = 0; ms < 1000; ms++) {
      pane.feed('\x1b[<64;1;1M'.repeat(5));
      pane.wait(1);
    }
    expect(pane.seen.frames - before).toBeLessThanOrEqual(41);
    expect(vi.mocked(cells).mock.calls.length).toBeLessThan(10_000);
    expect(pane.screen()).toMatch(/^ {2}line 1\n/);
  });
});
