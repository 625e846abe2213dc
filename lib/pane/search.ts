import { cells, flow, hint, type Row } from './draw/cells.ts';
import { STYLE } from './draw/theme.ts';
import { Editor } from './input/editor.ts';
import type { Key } from './terminal/keys.ts';
import type { Transcript } from './transcript.ts';

const STEPS: Record<string, 1 | -1> = {
  enter: -1,
  up: -1,
  'C-p': -1,
  'C-r': -1,
  'C-f': -1,
  down: 1,
  'C-n': 1,
};

/** The line in which a search of the transcript is typed. It starts at the end, and goes back. */
export class Search {
  private readonly editor = new Editor();
  private miss = '';

  constructor(private readonly transcript: Transcript) {}

  /** Returns whether the key meant anything here. */
  key(key: Key): boolean {
    const { editor, transcript } = this;
    const before = editor.text;
    const step = STEPS[key.name];
    if (step)
      this.miss =
        !before || transcript.find(before, step) ? '' : `no ${step < 0 ? 'earlier' : 'later'} match`;
    else if (!editor.key(key)) return false;
    if (editor.text === before) return true;
    transcript.endSearch(false);
    this.miss = !editor.text || transcript.find(editor.text, -1) ? '' : 'no match';
    return true;
  }

  draw(width: number): Row[] {
    const keys = [hint(['up', 'earlier']), hint(['down', 'later']), hint(['esc', 'stay here'])];
    return [
      ...this.editor.draw(cells('Find: ', STYLE.accent), width, 1),
      ...flow(this.miss ? [cells(this.miss, STYLE.attention)] : keys, width).slice(0, 1),
    ];
  }
}
