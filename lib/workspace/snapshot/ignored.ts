import { basename, dirname, join, relative } from 'node:path';
import ignore from 'ignore';
import { configPath, dataPath, statePath } from '../../base/folders.ts';
import { gitFolders } from '../../base/git-folders.ts';
import { realPath } from '../../base/real-path.ts';
import { fields, openRepository } from '../../process/git.ts';
import { IgnoreRules, readIgnoreFile } from '../search/ignore-rules.ts';

export type IsIgnored = (path: string, isFolder: boolean) => boolean;

/** What only git can say: which files it tracks though a rule ignores them, and where the user's own rules are. */
async function askGit(root: string): Promise<{ tracked: string[]; excludesFile?: string }> {
  try {
    if (!gitFolders(root)) return { tracked: [] };
    const { git } = await openRepository({ cwd: root, project: root });
    const [tracked, excludesFile] = await Promise.all([
      git(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']),
      git(['config', '--path', '--default', '', 'core.excludesFile']),
    ]);
    return { tracked: fields(tracked), excludesFile: excludesFile.trim() || undefined };
  } catch {
    // Without git there are still the project's own ignore files.
    return { tracked: [] };
  }
}

/** What git would pass over below `root`. Each call of the result reads the .gitignore files afresh. */
export async function ignoreRulesOf(root: string): Promise<() => IsIgnored> {
  const { tracked, excludesFile = join(dirname(configPath()), 'git/ignore') } = await askGit(root);
  const forced = new Set<string>();
  for (const name of tracked)
    for (let path = join(root, name); path !== root; path = dirname(path)) forced.add(path);
  const outerFiles = [excludesFile, join(gitFolders(root)?.common ?? join(root, '.git'), 'info/exclude')];
  const outer = ignore({ ignorecase: false, allowRelativePaths: true }).add(
    outerFiles.map(readIgnoreFile).join('\n'),
  );
  const kiwisOwn = new Set([dataPath(), statePath()].map(realPath));
  return () => {
    const rules = new IgnoreRules(root, ['.gitignore']);
    return (path, isFolder) => {
      if (basename(path) === '.git' || kiwisOwn.has(path)) return true;
      if (forced.has(path)) return false;
      return rules.ignores(path, isFolder) || outer.ignores(relative(root, path) + (isFolder ? '/' : ''));
    };
  };
}
