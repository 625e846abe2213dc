import type { Mode } from '../protocol/messages.ts';

/** The flags, which every subcommand that starts or judges a conversation takes. */
export interface Options {
  mode?: Mode;
  allowWrites?: boolean;
  allowBash?: boolean;
  yolo?: boolean;
  trust?: boolean;
  agent?: string;
  model?: string;
  continue?: boolean;
  resume?: string;
  worktree?: string;
  /** A socket, or false for --no-nvim. */
  nvim?: string | false;
  output?: 'text' | 'json' | 'jsonl';
  maxSteps?: number;
}

/** Clears the flags that named the first conversation, for one that starts later. */
export const ANOTHER_CONVERSATION = {
  continue: false,
  resume: undefined,
  worktree: undefined,
} satisfies Options;
