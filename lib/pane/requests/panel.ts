import type { Answer } from '../../protocol/messages.ts';
import { cells, flow, type Hint, hint, type Row, rule, wrap } from '../draw/cells.ts';
import type { Scroller } from '../draw/scroller.ts';
import { STYLE } from '../draw/theme.ts';
import type { Key } from '../terminal/keys.ts';
import type { Terminal } from '../terminal/terminal.ts';

/** `fresh`: just shown, and deaf to answers. `aside`: the keys go to the prompt. */
export type Attention = 'fresh' | 'ready' | 'aside';

/** One request on the screen. */
export interface Panel {
  /** Whether a single letter can answer it, which calls for care that the letter was meant. */
  readonly bareKeys: boolean;
  /** Whether it wants the whole screen. */
  readonly large?: boolean;
  readonly scroller?: Scroller;
  /** What the user has typed here, which must outlast a request that ends without it. */
  readonly typed?: string[];
  draw(width: number, height: number, attention: Attention): Row[];
  /** Returns whether the key meant anything here. */
  key(key: Key): boolean;
}

export interface PanelContext {
  terminal: Terminal;
  answer(answer: Answer): void;
  /** Shows another panel for the same request. */
  show(panel: Panel): void;
  /** Redraws after `work`, and tells the user if it fails. */
  attempt(work: Promise<unknown>): void;
}

/** The title on a rule, or under one where it is too long for that. */
export function titleRows(title: string, width: number, note = ''): Row[] {
  const [label, right] = [cells(title.replaceAll('\n', ' '), STYLE.asking), cells(note, STYLE.muted)];
  if (wrap(label, width - 4).length === 1) return [rule(width, label, right, STYLE.attention)];
  return [rule(width, [], right, STYLE.attention), ...wrap(label, width)];
}

/** The keys, shown once they work. The rows are there from the start, so that nothing jumps. */
export function keyRows(hints: Hint[], width: number, attention: Attention): Row[] {
  if (attention === 'aside') return flow([cells('Press Tab to answer', STYLE.asking)], width);
  return flow(hints.map(hint), width).map((row) => (attention === 'ready' ? row : []));
}

/** What fits of `scroller` between `top` and `bottom`. It says so when there is more. */
export function framed(top: Row[], scroller: Scroller, bottom: Row[], width: number, height: number): Row[] {
  const heading = top.slice(0, Math.max(1, height - bottom.length - 3));
  const body = scroller.view(width, Math.max(1, height - heading.length - bottom.length - 1));
  const more = scroller.hasMore ? rule(width, cells('more below: PgDn', STYLE.asking)) : [];
  return [...heading, ...body.map((row) => row.cells), more, ...bottom];
}

/** A pager's keys. Returns whether the key is one of them. */
export function pagerKey(scroller: Scroller, name: string): boolean {
  if (name === 'down' || name === 'j') scroller.scroll(1);
  else if (name === 'up' || name === 'k') scroller.scroll(-1);
  else if (name === ' ' || name === 'C-f' || name === 'C-d') scroller.page(1);
  else if (name === 'b' || name === 'C-b' || name === 'C-u') scroller.page(-1);
  else if (name === 'g' || name === 'home') scroller.show(0);
  else if (name === 'G' || name === 'end') scroller.show(Number.POSITIVE_INFINITY);
  else return false;
  return true;
}
