import type { Editor } from './editor.ts';

/** Keeps each conversation's unsent prompt while another is on show. */
export class UnsentPrompts {
  private readonly kept = new Map<string, string>();
  private whenAsked = '';

  constructor(private readonly editor: Editor) {}

  get texts(): string[] {
    return [...this.kept.values()];
  }

  /** A command goes out that may change the conversation. What is typed from here on is meant for the next. */
  mark(): void {
    this.whenAsked = this.editor.text;
  }

  /** Without `from`, the one before had no prompt and cannot be come back to, so its text comes along. */
  switch(from: string | undefined, to: string): void {
    const { text } = this.editor;
    const own = from && text.startsWith(this.whenAsked) ? this.whenAsked : '';
    if (from && own) this.kept.set(from, own);
    const next = [this.kept.get(to), text.slice(own.length)].filter(Boolean).join('\n');
    if (next !== text) this.editor.set(next);
    this.kept.delete(to);
    this.whenAsked = '';
  }
}
