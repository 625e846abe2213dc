import type { Pick } from '../../protocol/messages.ts';
import { cells, type Hint, hang, type Row, shorten, spaces, widthOf } from '../draw/cells.ts';
import { STYLE, SYMBOL } from '../draw/theme.ts';
import { Editor } from '../input/editor.ts';
import { type Entry, menuRows, STEPS } from '../input/menu.ts';
import type { Key } from '../terminal/keys.ts';
import { type Attention, keyRows, type Panel, type PanelContext, titleRows } from './panel.ts';

/** `index` is the option's place in the request. The typed answer has none. */
type Choice = Entry & { index?: number };

const MENU_ROWS = 12;

/** A list to pick from. Typing narrows it, and may be the answer itself. */
export class PickPanel implements Panel {
  readonly bareKeys = false;
  private readonly filter = new Editor();
  private readonly marked = new Set<number>();
  private current = 0;

  constructor(
    private readonly request: Pick,
    private readonly context: PanelContext,
  ) {}

  draw(width: number, height: number, attention: Attention): Row[] {
    const { title, multiple, custom } = this.request;
    const choices = this.choices();
    const top = titleRows(title, width, `${Math.min(this.current + 1, choices.length)}/${choices.length}`);
    const hints: Hint[] = [
      ['enter', 'choose'],
      ['esc', 'cancel'],
      ['type', custom ? 'an answer' : 'to filter'],
    ];
    if (multiple) hints.unshift(['space', 'mark']);
    const focused = attention !== 'aside';
    const field = this.filter.text
      ? this.filter.draw(cells(`${SYMBOL.prompt} `, STYLE.asking), width, 3, { focused })
      : [];
    const bottom = [
      ...this.inFull(choices[this.current], width),
      ...field,
      [],
      ...keyRows(hints, width, attention),
    ];
    const entries = choices.map((choice) => ({ ...choice, label: this.box(choice) + choice.label }));
    const room = Math.max(2, Math.min(MENU_ROWS, height - top.length - bottom.length));
    const nothing = [shorten(cells('  Nothing matches.', STYLE.muted), width)];
    return [
      ...top,
      ...(entries.length > 0 ? menuRows(entries, this.current, width, room) : nothing),
      ...bottom,
    ];
  }

  key(key: Key): boolean {
    const choices = this.choices();
    const choice = choices[this.current];
    const step = STEPS[key.name];
    if (step) this.current = (this.current + step + choices.length) % Math.max(1, choices.length);
    else if (key.name === 'escape') this.context.answer({ choice: 'no' });
    else if (key.name === 'enter') this.choose(choice);
    else if (key.name === ' ' && this.request.multiple && !this.filter.text && choice?.index !== undefined) {
      if (!this.marked.delete(choice.index)) this.marked.add(choice.index);
    } else if (this.filter.key(key)) this.current = 0;
    else return false;
    return true;
  }

  private choices(): Choice[] {
    const typed = this.filter.text.trim();
    const words = typed.toLowerCase().split(/\s+/);
    const holdsAll = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
    const options = this.request.options.map((option, index) => ({ ...option, index }));
    if (!typed) return options;
    const named = options.filter(({ label }) => label.toLowerCase() === typed.toLowerCase());
    const byLabel = options.filter((option) => holdsAll(option.label) && !named.includes(option));
    // Enter sends what was typed: "no" must not pick "Do nothing".
    if (this.request.custom)
      return [...(named.length > 0 ? named : [{ label: `Answer "${typed}"` }]), ...byLabel];
    return [
      ...named,
      ...byLabel,
      ...options.filter(({ label, detail }) => !holdsAll(label) && holdsAll(`${label} ${detail ?? ''}`)),
    ];
  }

  private box({ index }: Choice): string {
    if (!this.request.multiple || index === undefined) return '';
    return this.marked.has(index) ? '[x] ' : '[ ] ';
  }

  /** The current option again, where its row cannot hold it. */
  private inFull(choice: Choice | undefined, width: number): Row[] {
    if (choice?.index === undefined) return [];
    const row = cells([choice.label, choice.detail].filter(Boolean).join(': '), STYLE.muted);
    return widthOf(row) + 8 > width ? [[], ...hang(spaces(2), row, width).slice(0, 4)] : [];
  }

  private choose(choice: Choice | undefined): void {
    const marked = [...this.marked].sort((a, b) => a - b);
    if (!choice) return;
    if (choice.index === undefined)
      this.context.answer({ choice: 'yes', picked: marked, text: this.filter.text.trim() });
    else if (marked.length > 0 && !this.filter.text) this.context.answer({ choice: 'yes', picked: marked });
    // Space cannot mark while it is part of the filter, so the option that was looked for counts as marked.
    else this.context.answer({ choice: 'yes', picked: [...new Set([...marked, choice.index])] });
  }
}
