import { runTmux, tmuxAddress } from '../../tmux/tmux.ts';
import type { Row } from '../draw/cells.ts';
import { Canvas } from './canvas.ts';
import { type Key, KeyDecoder } from './keys.ts';
import type { Terminal } from './terminal.ts';

// Bracketed paste, mouse buttons in SGR form, no wrapping at the edge, and keys such as Shift-Enter.
const MODES_ON = '\x1b[?2004h\x1b[?1000h\x1b[?1006h\x1b[?7l\x1b[>4;1m';
const MODES_OFF = '\x1b[>4m\x1b[?7h\x1b[?1006l\x1b[?1000l\x1b[?2004l';

export interface TtyListener {
  key(key: Key): void;
  redraw(): void;
  /** The terminal has gone. */
  hangUp(): void;
}

/** This process's own terminal. */
export class Tty implements Terminal {
  /** Whether another program has it. */
  lent = false;
  private canvas: Canvas | undefined;
  private listener: TtyListener | undefined;

  open(listener: TtyListener): void {
    this.listener = listener;
    const decoder = new KeyDecoder(listener.key);
    process.stdin.setEncoding('utf8').on('data', (chunk: string) => decoder.feed(chunk));
    process.stdin.on('end', listener.hangUp).on('error', listener.hangUp);
    process.stdout.on('error', listener.hangUp);
    process.on('exit', () => this.close());
    this.enter();
  }

  close(): void {
    this.listener = undefined;
    this.leave();
  }

  get size(): Terminal['size'] {
    return this.canvas?.size;
  }

  paint(rows: Row[]): void {
    this.canvas?.paint(rows);
  }

  clear(): void {
    this.canvas?.clear();
  }

  bell(bytes = '\x07'): void {
    process.stdout.write(bytes);
  }

  async copy(text: string): Promise<void> {
    const address = tmuxAddress();
    // By default tmux ignores OSC 52 from a pane, but sends its own for a buffer.
    if (address) await runTmux(address, ['load-buffer', '-w', '-'], { input: text });
    else process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  async lend<T>(work: () => Promise<T>): Promise<T> {
    this.leave();
    this.lent = true;
    try {
      return await work();
    } finally {
      this.lent = false;
      this.enter();
    }
  }

  private enter(): void {
    if (!this.listener || this.canvas) return;
    process.stdin.setRawMode(true).resume();
    // A serial line, or a terminal that a script made, reports a size of 0.
    process.stdout.columns ||= 80;
    process.stdout.rows ||= 24;
    this.canvas = new Canvas(process.stdout, !process.env.NO_COLOR, this.listener.redraw);
    process.stdout.write(MODES_ON);
    this.listener.redraw();
  }

  private leave(): void {
    const { canvas } = this;
    if (!canvas) return;
    this.canvas = undefined;
    process.stdout.write(MODES_OFF);
    canvas.close();
    process.stdin.setRawMode(false).pause();
  }
}
