import type { ProjectDirs } from '../base/project-dirs.ts';
import type { FileQuery } from './search/files.ts';
import type { Scope } from './search/scope.ts';
import type { Workspace } from './workspace.ts';

/** The workspace as one call may see it: what turns up in a search passes `visible` first. */
export class WorkspaceView {
  constructor(
    readonly source: Workspace,
    private readonly dirs: ProjectDirs,
    readonly visible: (path: string) => boolean,
  ) {}

  /** Drops the entries that this call may not see. */
  keepVisible<T extends { path: string }>(entries: T[]): T[] {
    return entries.filter(({ path }) => this.visible(path));
  }

  /** What a search from `root` covers. `pattern` is a glob; without a slash it matches names at any depth. */
  async scope(root: string, pattern?: string): Promise<Scope> {
    const { Scope } = await import('./search/scope.ts');
    return new Scope(root, this.dirs, this.visible, pattern);
  }

  /** Files below `root`, absolute and sorted, honouring ignore files. `pattern` is as for `scope`. */
  async files(
    root: string,
    options: FileQuery & { pattern?: string },
  ): Promise<{ paths: string[]; cut: boolean }> {
    const { findFiles } = await import('./search/files.ts');
    return findFiles(await this.scope(root, options.pattern), this.source, options);
  }
}
