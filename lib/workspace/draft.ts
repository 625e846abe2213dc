import type { Change, Document, Workspace } from './workspace.ts';

/** Changes that tools have staged and nobody has applied. Consecutive calls share one, and see each other's. */
export declare class Draft {
  constructor(workspace: Workspace);
  /** The staged text, else the workspace's. */
  read(path: string): Promise<Document | undefined>;
  write(path: string, text: string): Promise<void>;
  delete(path: string): Promise<void>;
  rename(path: string, to: string): Promise<void>;
  /** Remembers the present state: `touched` lists the paths staged since, and `rollBack` unstages them. */
  mark(): { touched(): string[]; rollBack(): void };
  /** One net change per file. */
  changes(): Change[];
}
