import { copyFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { History } from '../../lib/pane/input/history.ts';
import { type Key, KeyDecoder } from '../../lib/pane/terminal/keys.ts';
import { ctrl, fakePane, KEY, paste } from '../support/fake-pane.ts';
import { repository, scratch } from '../support/scratch.ts';
import { STATUS } from '../support/status.ts';

function decode(...chunks: string[]) {
  const keys: Key[] = [];
  const decoder = new KeyDecoder((key) => keys.push(key));
  for (const chunk of chunks) decoder.feed(chunk);
  return keys;
}

describe('keys', () => {
  it.each(['\r', '\n', '\r\n', '\x1b[13u', '\x1b[13;1u', '\x1b[27;1;13~', '\x1b[106;5u', '\x1b[27;5;106~'])(
    'takes %j in a paste as a line break',
    (ending) => {
      expect(decode(paste(`a${ending}b`))).toEqual([{ name: 'paste', text: 'a\nb' }]);
    },
  );

  it('are the same wherever a read cuts them', () => {
    const bytes = `a\x1b[1;5D${paste('x\r\ny')}\x1b[<64;3;9M\x1bb\x1b[13;2u\x1b[27;5;97~\x1bOA\x1b[I語`;
    const names = ['a', 'C-left', 'paste', 'wheel-up', 'M-b', 'S-enter', 'C-a', 'up', '語'];
    expect(decode(bytes).map((key) => key.name)).toEqual(names);
    expect(decode(...bytes)).toEqual(decode(bytes));
  });
});

describe('the prompt', () => {
  it.each([
    [['one two', ctrl('w'), 'three'], 'one three'],
    [['b', ctrl('a'), 'a', ctrl('e'), 'c'], 'abc'],
    [['one two', '\x1bb', ctrl('k'), ctrl('a'), ctrl('y')], 'twoone '],
    [['a b c', ctrl('w'), ctrl('w'), ctrl('y'), ctrl('y')], 'a b cb c'],
    [['one two', ctrl('a'), '\x1bd', ctrl('d')], 'two'],
    [['kept', ctrl('u'), ctrl('_')], 'kept'],
    [['teh', ctrl('t')], 'the'],
    [['a👩‍👩‍👧e\u0301', KEY.left, KEY.backspace], 'ae\u0301'],
    [['one', '\x1b\r', 'two', ctrl('j'), 'x', KEY.up, KEY.up, '-'], 'o-ne\ntwo\nx'],
    [['one \\', KEY.enter, 'two'], 'one\ntwo'],
  ])('makes of %j %j', (keys, text) => {
    const pane = fakePane();
    pane.press(...keys, KEY.enter);
    expect(pane.prompts()).toEqual([text]);
  });

  it('shows one cursor and never splits a character, whatever is pressed', () => {
    const keys = fc.constantFrom(
      'a',
      ' ',
      '語',
      '👍🏽',
      '\t',
      ...[...'abdefjknptuwy_'].map(ctrl),
      KEY.backspace,
      '\x1bb',
      '\x1bf',
      paste('x\ty\n'.repeat(9)),
      paste('😀'.repeat(40)),
    );
    const pane = fakePane([], { width: 20 });
    fc.assert(
      fc.property(fc.array(keys, { maxLength: 25 }), (pressed) => {
        pane.press(...pressed);
        expect(pane.seen.rows.flat().filter((cell) => cell.cursor)).toHaveLength(1);
        pane.press(KEY.enter);
        expect(pane.prompts().at(-1)?.isWellFormed()).not.toBe(false);
      }),
      { seed: 4, numRuns: 40 },
    );
  });

  it('goes through the history and back to the draft, and searches it', () => {
    const pane = fakePane();
    pane.press('fix the parser', KEY.enter, 'run tests', KEY.enter, 'pars', KEY.up);
    expect(pane.screen()).toContain('❯ run tests');
    pane.press(KEY.down);
    expect(pane.screen()).toContain('❯ pars\n');
    pane.press(ctrl('r'));
    expect(pane.screen()).toContain('❯ fix the parser');
  });

  it('keeps a draft that is cleared, or left at the exit', () => {
    const pane = fakePane();
    pane.press('cleared', ctrl('c'), 'left');
    pane.pane.close();
    expect(pane.history.entries).toEqual(['cleared', 'left']);
  });

  it('completes from the core, and ignores an answer that comes too late', () => {
    const pane = fakePane();
    pane.press('see @s');
    const [early, late] = pane.sent.filter((command) => command.type === 'complete');
    pane.receive({ type: 'completions', id: early.id, word: '@', items: [{ text: '@buffer' }] });
    expect(pane.screen()).not.toContain('@buffer');
    pane.receive({
      type: 'completions',
      id: late.id,
      word: '@s',
      items: [{ text: '@selection' }, { text: '@src/' }],
    });
    pane.press(KEY.down, KEY.down, KEY.enter, 'a', KEY.enter);
    expect(pane.prompts()).toEqual(['see @src/a']);
  });

  it('interrupts with ctrl-c between turns too, for a delegated agent', () => {
    const pane = fakePane();
    pane.press(KEY.escape, ctrl('c'));
    expect(pane.sent).toEqual([{ type: 'interrupt' }]);
  });

  it('has keys to interrupt, move a command away, change the mode and exit', () => {
    const pane = fakePane();
    pane.receive({ type: 'status', status: { ...STATUS, state: 'working', canBackground: true } });
    pane.press(KEY.escape, ctrl('z'), '\x1b[Z', ctrl('d'), ctrl('c'));
    const mode = { type: 'submit', text: '/mode next' };
    expect(pane.sent).toEqual([{ type: 'interrupt' }, { type: 'background' }, mode, { type: 'interrupt' }]);
    expect(pane.seen.exits).toBe(0);
    pane.press(ctrl('c'));
    expect(pane.seen.exits).toBe(1);
  });
});

describe('the history file', () => {
  it('opens format 1, and goes on after a line that was cut short', () => {
    const path = join(scratch().root, 'history');
    copyFileSync(join(repository, 'test/fixtures/history/v1.jsonl'), path);
    new History(path).add('third');
    expect(new History(path).entries).toEqual(['first prompt', 'two\nlines', 'third']);
  });

  it('is private, and holds no command that may carry a key', () => {
    const path = join(scratch().root, 'state/history');
    const history = new History(path);
    for (const text of ['hello', '/config key sk-secret']) history.add(text);
    expect(new History(path).entries).toEqual(['hello']);
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  it('is left alone when a newer Kiwi wrote it', () => {
    const path = join(scratch().root, 'history');
    writeFileSync(path, '{"version":2}');
    const history = new History(path);
    history.add('hello');
    expect(history.problem).toContain('format 2');
    expect(readFileSync(path, 'utf8')).toBe('{"version":2}');
  });
});
