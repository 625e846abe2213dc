import type { Turn } from '../actions/turn.ts';
import type { Selection, Status } from '../protocol/messages.ts';

export interface Prompt {
  /** As the user typed it. */
  typed: string;
  /** For the model: the same with piped input, or what a skill's command stands for. */
  text: string;
  selection?: Selection;
}

/** What answers a conversation's prompts. All its effects go through `Actions`. What it cannot do, it leaves out. */
export interface Backend {
  /** Runs one turn, and returns its last words. The prompt is kept even if the turn is already aborted. */
  prompt(input: Prompt, turn: Turn): Promise<string>;
  /** Adds a prompt to the turn that runs. Without this, the prompt waits for a turn of its own. */
  steer?(input: Prompt): void;
  /** Tells the model something, with its next request. */
  tell(news: string): void;
  context(): Status['context'];
  /** Whether the history shrank. */
  compact?(focus: string, signal: AbortSignal): Promise<boolean>;
  /** The instructions or tools have changed, and are put together again for the next request. */
  reframe?(): void;
  /** Whether delegated agents work on, outside any turn. */
  readonly hasAgents?: boolean;
  /** Stops the delegated agents, which may be changing files, and resolves with how many there were. */
  stopAgents?(): Promise<number>;
  close?(): Promise<void>;
}
