import type { Mode } from '../protocol/messages.ts';

/** The flags, which every subcommand that starts or judges a conversation takes. */
export interface Options {
  mode?: Mode;
  allowWrites?: boolean;
  allowBash?: boolean;
  yolo?: boolean;
  agent?: string;
  model?: string;
  continue?: boolean;
  resume?: string;
  /** A socket, or false for --no-nvim. */
  nvim?: string | false;
  output?: 'text' | 'json' | 'jsonl';
  maxSteps?: number;
}
