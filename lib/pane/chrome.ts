// What surrounds the transcript: the todo list, the activity line, the status line and the greeting.
import { basename } from 'node:path';
import type { Mode, OtherConversation, Status, Todo } from '../protocol/messages.ts';
import { cells, flow, type Hint, hang, hint, type Row, rule, shorten, spaces } from './draw/cells.ts';
import { STYLE, type Style, SYMBOL } from './draw/theme.ts';

const MODE_STYLES: Record<Mode, Style> = {
  plan: STYLE.call,
  ask: STYLE.good,
  auto: STYLE.busy,
  work: STYLE.attention,
};
const TODO_ROWS = 5;
const TODO_LOOKS: Record<Todo['status'], [mark: string, style: Style]> = {
  done: [SYMBOL.done, STYLE.muted],
  in_progress: [SYMBOL.folded, STYLE.strong],
  pending: [SYMBOL.pending, STYLE.plain],
};

export function statusRows(status: Status, others: OtherConversation[], width: number): Row[] {
  const waiting = others.filter(({ state }) => state === 'waiting').length;
  const parts = [
    cells(` ${status.mode} `, { ...MODE_STYLES[status.mode], inverse: true, bold: true }),
    cells(status.agent ?? '', STYLE.keyword),
    cells(status.model),
    cells(status.editor ?? '', STYLE.good),
    cells(waiting ? `${waiting} more waiting` : '', STYLE.attention),
    ...status.meters.map((meter) => cells(meter, STYLE.muted)),
  ];
  return flow(
    parts.filter((part) => part.length > 0),
    width,
  ).slice(0, 3);
}

/** The steps around the one in hand. A list that is finished takes no room. */
export function todoRows(todos: Todo[], width: number): Row[] {
  const open = todos.findIndex((todo) => todo.status !== 'done');
  if (open < 0) return [];
  const top = Math.max(0, Math.min(open - 1, todos.length - TODO_ROWS));
  const done = todos.filter((todo) => todo.status === 'done').length;
  const rows = todos.slice(top, top + TODO_ROWS).map(({ text, status }) => {
    const [mark, style] = TODO_LOOKS[status];
    return shorten(cells(`${mark} ${text}`, style), width);
  });
  return [rule(width, cells(`todo ${done}/${todos.length}`, STYLE.muted)), ...rows];
}

export interface Activity {
  status: Status;
  /** Milliseconds since the work began. */
  elapsed: number;
  scrolledBack: boolean;
}

export const SPINNER_MS = 120;

export function activityRow({ status, elapsed, scrolledBack }: Activity, width: number): Row {
  const back = scrolledBack ? cells('more below: PgDn', STYLE.attention) : undefined;
  if (status.state !== 'working') return rule(width, cells(status.activity ?? '', STYLE.attention), back);
  const spinner = SYMBOL.spinner[Math.floor(elapsed / SPINNER_MS) % SYMBOL.spinner.length];
  const doing = status.activity ?? `working ${Math.floor(elapsed / 1000)}s`;
  const keys = hint(status.canBackground ? ['ctrl-z', 'background'] : ['esc', 'interrupt']);
  return rule(
    width,
    cells(`${spinner} ${doing}`, status.activity ? STYLE.attention : STYLE.busy),
    back ?? keys,
  );
}

const FIRST_STEPS: Hint[] = [
  ['/', 'commands'],
  ['@', 'a file, a buffer, or the shell: @pane'],
  ['!', 'run a command yourself'],
  ['shift-tab', 'plan, ask, auto (recommended) or work'],
  ['?', 'all keys'],
];

export function greeting(status: Status, width: number): Row[] {
  const name = [...cells('Kiwi', STYLE.accent), ...cells(` in ${basename(status.project)}`)];
  const steps = FIRST_STEPS.flatMap(([key, meaning]) =>
    hang(cells(`  ${key.padEnd(11)}`), cells(meaning, STYLE.muted), width),
  );
  return [[], ...hang(spaces(2), name, width), [], ...steps];
}
