// readline.emitKeypressEvents cannot do this job, on Node 20 or 24. It gives up in the middle of a mouse report
// (`ESC[<64;10;5M`) or of one of tmux's extended keys (`ESC[27;2;13~`), and passes the rest on as typed characters.

export interface Key {
  /** A character, or a name such as `enter`, `paste` or `wheel-up`, after any of `C-`, `M-` and `S-`. */
  name: string;
  /** What a printable key or a paste inserts. */
  text?: string;
  /** For the mouse, from 0. */
  row?: number;
}

const ESC = '\x1b';
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;
const SEQUENCE = new RegExp(`^${ESC}(?:\\[([0-?]*)[ -/]*([@-~])|O([A-Z]))`);
const UNFINISHED = new RegExp(`^${ESC}(?:\\[[0-?]*|O)?$`);
const ENCODED_KEY = new RegExp(`${ESC}\\[([\\d;]+)([u~])`, 'g');
/** How long a lone escape waits for the rest of a sequence. */
const ESCAPE_MS = 30;
/** A paste whose end never comes must not swallow the keyboard. */
const PASTE_MS = 3000;

const BY_LETTER: Record<string, string> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  H: 'home',
  F: 'end',
  P: 'f1',
  Z: 'S-tab',
};
const BY_NUMBER: Record<number, string> = {
  1: 'home',
  3: 'delete',
  4: 'end',
  5: 'pageup',
  6: 'pagedown',
  7: 'home',
  8: 'end',
  11: 'f1',
};
const BY_CODE: Record<number, string> = {
  8: 'backspace',
  9: 'tab',
  13: 'enter',
  27: 'escape',
  127: 'backspace',
};
const BY_BUTTON: Record<number, string> = { 0: 'click', 64: 'wheel-up', 65: 'wheel-down' };

function modified(name: string, modifiers = 1): Key {
  const held = (bit: number, prefix: string): string => ((modifiers - 1) & bit ? prefix : '');
  return { name: `${held(4, 'C-')}${held(2, 'M-')}${held(1, 'S-')}${name}` };
}

function character(code: number, modifiers = 1): Key {
  const named = BY_CODE[code];
  if (named) return modified(named, modifiers);
  if (code < 32) return modified(String.fromCharCode(code + 64).toLowerCase(), modifiers + 4);
  const text = String.fromCodePoint(Math.min(code, 0x10ffff));
  return modifiers > 2 ? modified(text, modifiers) : { name: text, text };
}

function sequence(parameters: string, final: string): Key | undefined {
  const [first = 1, second, third] = parameters
    .replace('<', '')
    .split(';')
    .map((part) => Number.parseInt(part, 10) || 0);
  if (parameters.startsWith('<')) {
    const name = BY_BUTTON[first];
    return name && final === 'M' ? { name, row: (third ?? 1) - 1 } : undefined;
  }
  if (final === 'u') return character(first, second);
  if (final === '~' && first === 27 && third) return character(third, second);
  const name = final === '~' ? BY_NUMBER[first] : BY_LETTER[final];
  return name ? modified(name, second) : undefined;
}

/** With extended keys on, tmux encodes the line breaks and tabs of a paste as keys. */
function pasted(raw: string): Key {
  const decoded = raw.replace(ENCODED_KEY, (whole, parameters: string, final: string) => {
    const name = sequence(parameters, final)?.name ?? '';
    if (name.endsWith('enter') || name === 'C-m') return '\r';
    if (name === 'C-j') return '\n';
    return name === 'tab' || name === 'C-i' ? '\t' : whole;
  });
  return { name: 'paste', text: decoded.replace(/\r\n?/g, '\n') };
}

/** Turns what a terminal sends into keys, wherever the reads happen to cut it. */
export class KeyDecoder {
  private rest = '';
  private paste: string[] | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly emit: (key: Key) => void) {}

  feed(chunk: string): void {
    clearTimeout(this.timer);
    this.rest += chunk;
    while (this.rest && (this.paste ? this.readPaste(this.paste) : this.readKey()));
    // On a busy machine the timer can be due before input that came in time has been read.
    const expire = (): void => {
      this.timer = setTimeout(() => this.giveUp(), 1);
    };
    if (this.paste || this.rest)
      this.timer = setTimeout(expire, this.paste || this.rest.length > 2 ? PASTE_MS : ESCAPE_MS);
  }

  private giveUp(): void {
    const { paste, rest } = this;
    this.paste = undefined;
    this.rest = '';
    if (paste) this.emit(pasted(paste.join('') + rest));
    else if (rest === ESC) this.emit({ name: 'escape' });
  }

  private readPaste(parts: string[]): boolean {
    const end = this.rest.indexOf(PASTE_END);
    parts.push(this.consume(end < 0 ? Math.max(0, this.rest.length - PASTE_END.length) : end));
    if (end < 0) return false;
    this.consume(PASTE_END.length);
    this.paste = undefined;
    this.emit(pasted(parts.join('')));
    return true;
  }

  private readKey(): boolean {
    if (UNFINISHED.test(this.rest)) return false;
    const match = SEQUENCE.exec(this.rest);
    if (match) {
      if (this.consume(match[0].length) === PASTE_START) this.paste = [];
      const key = sequence(match[1] ?? '', match[2] ?? match[3] ?? '');
      if (key) this.emit(key);
      return true;
    }
    const isMeta = this.rest[0] === ESC && this.rest[1] !== ESC;
    if (isMeta) this.consume(1);
    const code = this.rest.codePointAt(0) ?? 0;
    this.consume(code > 0xffff ? 2 : 1);
    this.emit(character(code, isMeta ? 3 : 1));
    return true;
  }

  private consume(length: number): string {
    const taken = this.rest.slice(0, length);
    this.rest = this.rest.slice(length);
    return taken;
  }
}
