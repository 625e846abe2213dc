import type { Input } from '../../protocol/messages.ts';
import { cells, type Hint, type Row } from '../draw/cells.ts';
import { STYLE, SYMBOL } from '../draw/theme.ts';
import { Editor } from '../input/editor.ts';
import type { Key } from '../terminal/keys.ts';
import { editOutside } from '../terminal/outside.ts';
import { type Attention, keyRows, type Panel, type PanelContext, titleRows } from './panel.ts';

/** A line, a secret or a document to type. */
export class FieldPanel implements Panel {
  readonly bareKeys = false;
  private readonly editor: Editor;

  constructor(
    private readonly request: Input,
    private readonly context: PanelContext,
  ) {
    this.editor = new Editor(request.value);
  }

  get typed(): string[] {
    const { secret, value = '' } = this.request;
    return secret || this.editor.text === value ? [] : [this.editor.text];
  }

  draw(width: number, height: number, attention: Attention): Row[] {
    const { title, secret, filetype } = this.request;
    const hints: Hint[] = [filetype ? ['ctrl-s', 'save'] : ['enter', 'confirm'], ['esc', 'cancel']];
    if (!secret) hints.push(['ctrl-g', '$EDITOR']);
    const [top, bottom] = [titleRows(title, width), [[], ...keyRows(hints, width, attention)]];
    const lead = cells(filetype ? '  ' : `${SYMBOL.prompt} `, STYLE.asking);
    const room = Math.max(1, height - top.length - bottom.length);
    return [
      ...top,
      ...this.editor.draw(lead, width, room, { focused: attention !== 'aside', masked: secret }),
      ...bottom,
    ];
  }

  key(key: Key): boolean {
    const { secret, filetype } = this.request;
    if (key.name === 'escape') this.context.answer({ choice: 'no' });
    else if (key.name === (filetype ? 'C-s' : 'enter'))
      this.context.answer({ choice: 'yes', text: this.editor.text });
    else if (key.name === 'enter') this.editor.key({ name: 'C-j' });
    else if (key.name === 'C-g' && !secret) this.context.attempt(this.edit());
    // A key that is copied from a web page often brings a line break along.
    else return this.editor.key(secret && key.name === 'paste' ? { ...key, text: key.text?.trim() } : key);
    return true;
  }

  private async edit(): Promise<void> {
    const name = `kiwi.${this.request.filetype ?? 'txt'}`;
    const [text = ''] = await editOutside(this.context.terminal, [{ name, text: this.editor.text }]);
    this.editor.set(text);
  }
}
