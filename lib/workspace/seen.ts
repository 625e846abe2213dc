import type { Workspace } from './workspace.ts';

/** Which text of each file one agent's model has seen. */
export declare class SeenFiles {
  /** Undefined forgets the file. */
  record(path: string, text: string | undefined): void;
  isCurrent(path: string, text: string): boolean;
  /** Files that changed since the model saw them. Each change is reported once. */
  changed(workspace: Workspace): Promise<string[]>;
}
