import type { Place } from '../place.ts';
import type { Workspace } from './workspace.ts';

/** The workspace as one call may see it: what turns up in a search passes `visible` first. */
export declare class WorkspaceView {
  constructor(source: Workspace, place: Place, visible: (path: string) => boolean);
  readonly source: Workspace;
  /** Drops the entries that this call may not see. */
  keepVisible<T extends { path: string }>(entries: T[]): T[];
  /** Files below `root`, honouring ignore files. `pattern` is a glob. */
  files(
    root: string,
    options: { pattern?: string; limit?: number; signal: AbortSignal },
  ): Promise<{ paths: string[]; cut: boolean }>;
}
