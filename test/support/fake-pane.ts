import { onTestFinished, vi } from 'vitest';
import type { Row } from '../../lib/pane/draw/cells.ts';
import { History, historyPath } from '../../lib/pane/input/history.ts';
import { Pane } from '../../lib/pane/pane.ts';
import { KeyDecoder } from '../../lib/pane/terminal/keys.ts';
import type { Command, Event, Item, Question } from '../../lib/protocol/messages.ts';
import { STATUS } from './status.ts';

export const item = (id: number, fields: Partial<Item>): Item => ({
  id,
  kind: 'text',
  title: '',
  state: 'done',
  body: '',
  ...fields,
});

export const textOf = (rows: Row[]) =>
  rows
    .map((row) =>
      row
        .map((cell) => cell.text)
        .join('')
        .trimEnd(),
    )
    .join('\n');

let panes = 0;

/** The pane on a terminal that only records, with the clock in the test's hands. */
export function fakePane(items: Item[] = [], { width = 60, height = 24 } = {}) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const seen = { frames: 0, bells: 0, exits: 0, rows: [] as Row[], copied: [] as string[] };
  const sent: Command[] = [];
  const terminal = {
    size: { width, height },
    paint(rows: Row[]) {
      seen.frames++;
      seen.rows = rows;
    },
    clear() {},
    copy: async (text: string) => void seen.copied.push(text),
    bell: () => void seen.bells++,
    lend: <T>(work: () => Promise<T>) => work(),
  };
  const history = new History(historyPath(`/project-${++panes}`));
  const pane = new Pane(terminal, history, {
    send: (command) => sent.push(command),
    exit: () => seen.exits++,
  });
  const decoder = new KeyDecoder((key) => pane.key(key));
  const wait = (ms: number) => void vi.advanceTimersByTime(ms);
  const receive = (event: Event) => pane.receive(event);
  receive({ type: 'snapshot', version: 1, items, status: STATUS, todos: [] });
  wait(50);
  return {
    pane,
    seen,
    sent,
    history,
    terminal,
    wait,
    receive,
    /** Bytes as the terminal sends them, all at once. */
    feed: (bytes: string) => decoder.feed(bytes),
    /** One key after another, each with time to take effect. */
    press(...keys: string[]) {
      for (const key of keys) {
        decoder.feed(key);
        wait(250);
      }
    },
    /** Shows a request, and by default waits until it listens. */
    ask(question: Question, ms = 400) {
      receive({ type: 'request', request: { ...question, id: 7 } });
      wait(ms);
    },
    answers: () => sent.flatMap((command) => (command.type === 'answer' ? [command.answer] : [])),
    prompts: () => sent.flatMap((command) => (command.type === 'submit' ? [command.text] : [])),
    screen() {
      wait(30);
      return textOf(seen.rows);
    },
  };
}

export const KEY = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  up: '\x1b[A',
  down: '\x1b[B',
  left: '\x1b[D',
  pageUp: '\x1b[5~',
  pageDown: '\x1b[6~',
  backspace: '\x7f',
};
export const ctrl = (letter: string) => String.fromCharCode(letter.toUpperCase().charCodeAt(0) - 64);
export const paste = (text: string) => `\x1b[200~${text}\x1b[201~`;
