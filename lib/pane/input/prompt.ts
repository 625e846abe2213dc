import { tail } from '../../base/text/clip.ts';
import type { Command, Event } from '../../protocol/messages.ts';
import { cells, type Row, shorten } from '../draw/cells.ts';
import { STYLE, SYMBOL } from '../draw/theme.ts';
import type { Key } from '../terminal/keys.ts';
import { Editor } from './editor.ts';
import type { History } from './history.ts';
import { menuRows, STEPS } from './menu.ts';

type Completions = Extract<Event, { type: 'completions' }>;

const MENU_ROWS = 7;
/** A slash command on one line, or a mention at the cursor. */
const COMPLETABLE = /^\/.*$|(?:^|\s)@\S*$/;

/** A `!` that was not typed gets a space before it, and so stays a prompt, in the history too. */
const asPrompt = (text: string): string => text.replace(/^!/, ' !');

/** Where prompts are typed: the editor, with history and the core's completions. */
export class Prompt {
  readonly editor = new Editor();
  private menu: (Completions & { current: number }) | undefined;
  /** `take` means that Tab was pressed before the answer came. */
  private asked = { id: 0, text: '', take: false };
  /** While going through the history: where, and what had been typed. */
  private browsing: { index: number; draft: string } | undefined;

  constructor(
    private readonly history: History,
    private readonly send: (command: Command) => void,
  ) {}

  get isEmpty(): boolean {
    return this.editor.text === '';
  }

  get isShell(): boolean {
    return this.editor.text.startsWith('!');
  }

  /** Returns whether the key meant anything here. */
  key(key: Key): boolean {
    if (this.menuKey(key.name)) return true;
    const { text, cursor } = this.editor;
    const isPasteAtStart = key.name === 'paste' && cursor === 0;
    if (key.name === 'enter') this.enter();
    else if (key.name === 'tab') this.complete(true);
    else if (key.name === 'C-r') this.recall(-1, this.browsing?.draft ?? text);
    else if (this.editor.key(isPasteAtStart ? { ...key, text: asPrompt(key.text ?? '') } : key)) {
      if (text !== this.editor.text) this.browsing = undefined;
      if (text !== this.editor.text || cursor !== this.editor.cursor) this.complete(false);
    } else if (STEPS[key.name]) this.recall(STEPS[key.name] ?? 0, '');
    else return false;
    return true;
  }

  /** Empties it. What it held stays in the history. */
  clear(): void {
    this.history.add(this.editor.text);
    this.editor.set('');
    this.browsing = undefined;
    this.closeMenu();
  }

  /** Puts a prompt above whatever has been typed, and leaves the cursor in that. */
  giveBack(text: string): void {
    const { editor } = this;
    const { text: typed, cursor } = editor;
    if (typed === text) return;
    editor.replace(0, 0, asPrompt(typed ? `${text}\n` : text));
    editor.cursor += cursor;
    this.browsing = undefined;
    this.closeMenu();
  }

  offer(completions: Completions): void {
    if (completions.id !== this.asked.id || this.asked.text !== this.editor.before) return;
    this.menu = completions.items.length > 0 ? { ...completions, current: -1 } : undefined;
    if (this.asked.take && completions.items.length === 1) this.take();
  }

  draw(width: number, height: number, focused: boolean, placeholder: string): Row[] {
    const lead = cells(
      `${SYMBOL.prompt} `,
      focused ? (this.isShell ? STYLE.asking : STYLE.accent) : STYLE.muted,
    );
    if (this.isEmpty) {
      const row = cells(placeholder, STYLE.muted).map((cell, index) => ({
        ...cell,
        cursor: focused && !index,
      }));
      return [[...lead, ...shorten(row, width - lead.length)]];
    }
    const rows = this.editor.draw(lead, width, height, { focused });
    if (!this.menu || !focused) return rows;
    const entries = this.menu.items.map(({ text, detail }) => ({ label: text, detail }));
    return [...rows, ...menuRows(entries, this.menu.current, width, Math.min(height, MENU_ROWS))];
  }

  private enter(): void {
    const { editor } = this;
    const { text, cursor } = editor;
    if (editor.before.endsWith(' \\')) editor.replace(cursor - 2, cursor, '\n');
    else if (text.trim()) {
      const { isShell } = this;
      this.clear();
      this.send({ type: 'submit', text, ...(isShell && { shell: true }) });
    }
  }

  private menuKey(name: string): boolean {
    const { menu } = this;
    // The menu stays up while a newer one is on its way, but no longer fits the text.
    if (!menu || menu.id !== this.asked.id) return false;
    const step = STEPS[name];
    if (step)
      menu.current =
        (Math.max(menu.current, step < 0 ? 0 : -1) + step + menu.items.length) % menu.items.length;
    else if (name === 'tab' || (name === 'enter' && menu.current >= 0)) this.take();
    else if (name === 'escape') this.closeMenu();
    else return false;
    return true;
  }

  private take(): void {
    const { menu, editor } = this;
    const text = menu?.items[Math.max(0, menu.current)]?.text;
    if (!menu || text === undefined) return;
    editor.replace(editor.cursor - menu.word.length, editor.cursor, /[/ ]$/.test(text) ? text : `${text} `);
    this.closeMenu();
    this.complete(false);
  }

  private closeMenu(): void {
    this.menu = undefined;
    this.asked = { id: this.asked.id + 1, text: '', take: false };
  }

  private complete(take: boolean): void {
    const text = this.editor.before;
    if (!COMPLETABLE.test(tail(text, 1000))) {
      this.closeMenu();
      return;
    }
    this.asked = { id: this.asked.id + 1, text, take };
    this.send({ type: 'complete', id: this.asked.id, text });
  }

  /** Goes to the next older or newer prompt that holds `part`, and past the newest back to the draft. */
  private recall(step: number, part: string): void {
    const { entries } = this.history;
    const { index: from, draft } = this.browsing ?? { index: entries.length, draft: this.editor.text };
    let index = from + step;
    while (entries[index]?.toLowerCase().includes(part.toLowerCase()) === false) index += step;
    if (index < 0 || index > entries.length) return;
    this.editor.set(entries[index] ?? draft);
    this.browsing = { index, draft };
    this.closeMenu();
  }
}
