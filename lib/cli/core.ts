import type { Event, Link } from '../protocol/messages.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Options } from './options.ts';

export interface Core {
  /** Joins a frontend. `receive` gets a snapshot before this returns. */
  connect(receive: (event: Event) => void): Link;
  /** The editor's workspace, or undefined to go on from disk. */
  useWorkspace(workspace: Workspace | undefined): void;
  setActivity(activity: string | undefined): void;
  /** Interrupts, saves, and ends every process. */
  close(): Promise<void>;
}

export interface Surroundings {
  cwd: string;
  /** Whether there is someone to ask. */
  interactive: boolean;
  /** For @pane: the recent output of the neighbouring tmux shell. A KiwiError says why there is none. */
  paneOutput(): Promise<string>;
}

/** Throws a UsageError for wrong settings or flags. */
export declare function startCore(options: Options, surroundings: Surroundings): Promise<Core>;
