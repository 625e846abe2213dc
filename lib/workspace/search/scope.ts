import { existsSync, lstatSync } from 'node:fs';
import { join, relative } from 'node:path';
import { findProjectDirs, isInside, type ProjectDirs } from '../../base/project-dirs.ts';
import { realPath } from '../../base/real-path.ts';
import { statOf } from '../paths.ts';
import { checkRegular } from '../text-file.ts';
import type { Document, Workspace } from '../workspace.ts';
import { globMatcher, globsOf } from './globs.ts';
import { GIT_IGNORE_FILES, IgnoreRules, KIWI_IGNORE_FILES } from './ignore-rules.ts';

/** Which files one search covers. ripgrep applies git's ignore files while it walks; all else is decided here. */
export class Scope {
  readonly isFolder: boolean;
  private readonly top: string;
  private readonly isInGit: boolean;
  /** Where ripgrep's walk starts. */
  private readonly start: string;
  private readonly kiwiRules: IgnoreRules;
  private readonly gitRules: IgnoreRules;
  private readonly matches: (path: string) => boolean;
  /** The glob, if there is just one and it starts from the root. Only then can it narrow the walk. */
  private readonly pattern?: string;

  /** `pattern` is a glob, or a list of them. Without a slash it is matched with file names, at any depth. */
  constructor(
    readonly root: string,
    dirs: ProjectDirs,
    private readonly visible: (path: string) => boolean,
    pattern?: string,
  ) {
    const stats = statOf(root);
    this.isFolder = stats?.isDirectory() ?? false;
    if (stats && !this.isFolder) checkRegular(root, stats);
    this.top = isInside(dirs.project, root) ? dirs.project : findProjectDirs(root).project;
    this.isInGit = existsSync(join(this.top, '.git'));
    this.kiwiRules = new IgnoreRules(this.top, KIWI_IGNORE_FILES);
    const gitRules = new IgnoreRules(this.top, GIT_IGNORE_FILES);
    // As with ripgrep, naming a folder that git ignores is the way to search it.
    this.gitRules = gitRules.ignores(root, this.isFolder)
      ? new IgnoreRules(root, GIT_IGNORE_FILES)
      : gitRules;
    const globs = pattern && this.isFolder ? globsOf(pattern, root, dirs) : [];
    this.matches = globMatcher(globs);
    if (globs.length === 1 && globs[0]?.base === root) this.pattern = globs[0].pattern;
    this.start = this.deepestNamed();
  }

  /** Whether the root is itself left out, so that nothing can be found. */
  get isExcluded(): boolean {
    return this.kiwiRules.ignores(this.root, this.isFolder) || this.isInGitFolder(this.root);
  }

  /** What makes ripgrep walk these files, and as few others as it can. */
  ripgrepArguments(): string[] {
    const outsideGit = this.isInGit ? [] : ['--no-require-git'];
    // Only a repository keeps it from the ignore files above the project, such as one in the home folder.
    const parents = this.isInGit && this.start !== this.top ? [] : ['--no-ignore-parent'];
    // A type, because --glob would override the ignore files. Only names that both read alike are passed.
    const name = this.pattern?.match(/(?:^|\/)((?:[\w.?-]|\*(?!\*)|\{[\w.]+(?:,[\w.]+)+\})+)$/)?.[1];
    const narrowed =
      name && !this.pattern?.startsWith('!') ? [`--type-add=wanted:${name}`, '--type=wanted'] : [];
    return ['--hidden', '--glob=!.git', ...outsideGit, ...parents, ...narrowed, '--', this.start];
  }

  private isInGitFolder(path: string): boolean {
    return relative(this.top, path).split('/').includes('.git');
  }

  /** The deepest folder that the pattern names and that a walk from the root would enter. */
  private deepestNamed(): string {
    const named = this.isFolder ? (this.pattern?.match(/^(?:[\w.@-]+\/)+/)?.[0] ?? '') : '';
    let start = this.root;
    for (const name of named.split('/')) {
      const folder = join(start, name);
      if (!statOf(folder, lstatSync)?.isDirectory() || name === '..' || name === '.git') break;
      if (this.gitRules.ignores(folder, true)) break;
      start = folder;
    }
    return start;
  }

  /** The cheap half of `admits`. */
  fits(path: string): boolean {
    return isInside(this.root, path) && this.matches(path);
  }

  /** For a path that ripgrep found. */
  admits(path: string, isFolder = false): boolean {
    const missedRules = !this.isInGit && this.start !== this.top;
    if (!this.fits(path) || (missedRules && this.gitRules.ignores(path, isFolder))) return false;
    return !this.kiwiRules.ignores(path, isFolder) && this.visible(path);
  }

  /** For a path that came another way. */
  covers(path: string, isFolder = false): boolean {
    return !this.isInGitFolder(path) && !this.gitRules.ignores(path, isFolder) && this.admits(path, isFolder);
  }

  /** The unsaved buffers in this scope, each under the path that a walk from the root would give it. */
  async unsaved(workspace: Workspace): Promise<Document[]> {
    const realRoot = realPath(this.root);
    return (await workspace.unsaved()).flatMap((document) => {
      const real = realPath(document.path);
      const path = join(this.root, relative(realRoot, real));
      return isInside(realRoot, real) && this.covers(path) ? { ...document, path } : [];
    });
  }
}
