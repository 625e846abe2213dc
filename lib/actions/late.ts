import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Aftermath,
  countDiagnostics,
  type Diagnostic,
  listDiagnostics,
} from '../workspace/diagnostics.ts';
import type { Actions } from './actions.ts';
import type { Turn } from './turn.ts';

/** What a step may cost a server that still owes an answer. */
const GLANCE_MS = 100;
/** A Neovim at a prompt answers nothing, and must not hold up the turn. */
const OVERTIME_MS = 150;
/** A wait that ends sooner is not worth a word in the status line. */
const SHOWN_AFTER_MS = 200;

/** Diagnostics that come after an edit has been reported, such as those of `cargo check`. */
export class LateDiagnostics {
  #aftermath?: Aftermath;
  /** A look that was not waited for to its end still leaves what it found. */
  #found: Diagnostic[] = [];
  #looking?: Promise<void>;

  constructor(private readonly actions: Actions) {}

  readonly follow = (aftermath: Aftermath): void => {
    if (this.#aftermath) aftermath.absorb(this.#aftermath);
    this.#aftermath = aftermath;
  };

  /** For the model, if there is news. `lastChance` waits for the checks that are still running. */
  async take(turn: Turn, lastChance = false): Promise<string | undefined> {
    const aftermath = this.#aftermath;
    if (!aftermath) return undefined;
    const { signal } = turn;
    const { conversation, settings, actor } = this.actions;
    const timeoutMs = lastChance ? settings.lsp.timeout * 1000 : GLANCE_MS;
    const silenceMs = lastChance ? settings.lsp.diagnosticsTimeout * 1000 : 0;
    const earlier = this.#looking;
    const look = async (): Promise<void> => {
      await earlier;
      this.#found.push(...(await aftermath.look({ timeoutMs, silenceMs, signal }).catch(() => [])));
    };
    this.#looking = look();
    const timer = setTimeout(() => conversation.setActivity(this, 'waiting for diagnostics'), SHOWN_AFTER_MS);
    await Promise.race([this.#looking, sleep(timeoutMs + OVERTIME_MS, undefined, { ref: false })]);
    clearTimeout(timer);
    conversation.setActivity(this, undefined);
    signal.throwIfAborted();

    if (lastChance && aftermath.unfinished().length > 0 && this.#found.length === 0)
      actor.transcript.notice(
        `Not finished in time, so errors may still show: ${aftermath.unfinished().join(', ')}.`,
      );
    const found = this.#found.splice(0);
    turn.diagnostics = [...(turn.diagnostics ?? []), ...found];
    // A turn that is over goes on only for what is grave.
    if (found.every(({ severity }) => lastChance && severity === 'info')) return undefined;
    const list = listDiagnostics(found, conversation.project.dirs, this.actions.mayRead()).join('\n');
    actor.transcript.add('tool', {
      title: 'Late diagnostics',
      summary: countDiagnostics(found),
      body: list,
      state: 'done',
    });
    return `New diagnostics have come since your edits were reported:\n${list}`;
  }

  /** At the end of a turn. */
  close(): void {
    this.#aftermath?.close();
    this.#aftermath = undefined;
    this.#looking = undefined;
    this.#found = [];
  }
}
