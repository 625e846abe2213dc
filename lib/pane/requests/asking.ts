import { isDeepStrictEqual } from 'node:util';
import { type Check, FRESH_MS, type Request } from '../../protocol/messages.ts';
import type { Prompt } from '../input/prompt.ts';
import type { Key } from '../terminal/keys.ts';
import { ApprovalPanel } from './approval.ts';
import { FieldPanel } from './field.ts';
import { HunksPanel } from './hunks.ts';
import type { Attention, Panel, PanelContext } from './panel.ts';
import { PickPanel } from './pick.ts';

/** A letter answers only if no other follows within this time: "say hello" starts with a yes. */
const LONE_KEY_MS = 200;
const ANSWER_LETTERS = /^[ysnaAdefhrxuq]$/;

export interface AskingContext extends Omit<PanelContext, 'show'> {
  prompt: Prompt;
  redraw(): void;
}

const identity = (request: Request): object => ({ ...request, id: 0, check: undefined });

function panelFor(request: Request, context: PanelContext): Panel {
  switch (request.kind) {
    case 'approve':
      return new ApprovalPanel(request, context);
    case 'review':
      return new HunksPanel(request.title, request.files, context);
    case 'pick':
      return new PickPanel(request, context);
    case 'input':
      return new FieldPanel(request, context);
  }
}

/** The request that is showing. It decides which keys were meant for it, and which for the prompt. */
export class Asking {
  /** A copy, which gains what is learnt while it shows. */
  readonly request: Request;
  panel: Panel;
  attention: Attention = 'aside';
  private freshTimer: NodeJS.Timeout | undefined;
  private held: { key: Key; early: boolean; timer: NodeJS.Timeout } | undefined;

  constructor(
    request: Request,
    private readonly context: AskingContext,
  ) {
    const show = (panel: Panel): void => {
      this.panel = panel;
    };
    this.request = { ...request };
    this.panel = panelFor(this.request, { ...context, show });
    if (context.prompt.isEmpty) this.freshen();
  }

  /** Goes on where the user was, if `request` is this one again under a new id. */
  resume(request: Request): boolean {
    if (!isDeepStrictEqual(identity(request), identity(this.request))) return false;
    // Its panel reads the same object.
    Object.assign(this.request, request);
    if (this.context.prompt.isEmpty) this.freshen();
    else this.setAside();
    return true;
  }

  annotate(id: number, check: Check): void {
    if (this.request.id === id && this.request.kind === 'approve') this.request.check = check;
  }

  /** Takes the keys, after a moment in which none answers. */
  freshen(): void {
    this.release();
    this.attend('fresh');
    this.freshTimer = setTimeout(() => {
      this.attend('ready');
      this.context.redraw();
    }, FRESH_MS);
  }

  /** Leaves the keys to the prompt. */
  setAside(): void {
    if (this.held) this.context.prompt.key(this.held.key);
    this.release();
    this.attend('aside');
  }

  /** Returns false for a key that is left to the prompt or the pane. */
  key(key: Key): boolean {
    if (this.attention === 'aside') return this.keyAside(key);
    if (key.name === 'tab') {
      this.setAside();
      return true;
    }
    if (this.panel.bareKeys && key.text !== undefined) return this.letter(key);
    // "y" and then Enter, out of habit, is one answer.
    if (this.held && key.name === 'enter') return true;
    this.release();
    if (this.attention === 'fresh') {
      if (key.name === 'enter' || key.name === 'escape') return true;
      if (this.panel.bareKeys) return false;
      // Whoever types into a field or moves in a list has seen it.
      this.attend('ready');
    }
    return this.panel.key(key);
  }

  close(): void {
    clearTimeout(this.freshTimer);
    this.release();
  }

  private keyAside(key: Key): boolean {
    const { prompt } = this.context;
    if (key.name === 'tab' || key.name === 'escape') {
      // Tab also completes, so the letters after it may still belong to the prompt.
      if (key.name === 'tab' || !prompt.key(key)) this.freshen();
      return true;
    }
    if (key.name !== 'enter') return false;
    prompt.key(key);
    if (prompt.isEmpty) this.freshen();
    return true;
  }

  private letter(key: Key): boolean {
    const isPaging = this.panel.large && !this.held && 'jkgGb '.includes(key.name);
    if (isPaging) return this.panel.key(key);
    if (this.held || key.name === 'paste') {
      this.setAside();
      return false;
    }
    const timer = setTimeout(() => this.decide(), LONE_KEY_MS);
    this.held = { key, early: this.attention === 'fresh', timer };
    return true;
  }

  /** No second letter came. */
  private decide(): void {
    const { held } = this;
    if (!held) return;
    if (held.early && ANSWER_LETTERS.test(held.key.name)) {
      // It may have been the slow start of a word, whose next letter must not answer either.
      this.freshen();
    } else if (!held.early && this.panel.key(held.key)) this.release();
    else this.setAside();
    this.context.redraw();
  }

  private attend(attention: Attention): void {
    clearTimeout(this.freshTimer);
    this.attention = attention;
  }

  private release(): void {
    clearTimeout(this.held?.timer);
    this.held = undefined;
  }
}
