import { homedir } from 'node:os';
import { join } from 'node:path';
import { configPath, dataPath, socketPath, spillPath, statePath } from '../../base/folders.ts';
import { isInside, type ProjectDirs } from '../../base/project-dirs.ts';
import { exists, realPath, withRealPath } from '../../base/real-path.ts';
import type { Call, Policy } from '../effects.ts';
import { nameRule } from '../finding.ts';
import { type Guard, linkedSetUpGuard, readGuard, SET_UP_FILES, writeGuard } from './guarded.ts';
import { type PathMatcher, pathMatcher } from './patterns.ts';

export type Access = 'read' | 'write';

/** What the rules say about one spelling of one path. */
export interface Standing {
  /** In the project; for a read, also among skills or spilled output. */
  near: boolean;
  deniedBy?: string;
  allowedBy?: string;
  /** What is special about the path, unless a rule names it. */
  guard?: string;
}

const matchers = new WeakMap<readonly string[], { dirs: ProjectDirs; matcher: PathMatcher }>();

function cachedMatcher(
  patterns: readonly string[],
  dirs: ProjectDirs,
  purpose: 'allow' | 'deny',
): PathMatcher {
  if (!patterns.length) return () => undefined;
  const cached = matchers.get(patterns);
  if (cached?.dirs === dirs) return cached.matcher;
  const matcher = pathMatcher(patterns, dirs, purpose);
  matchers.set(patterns, { dirs, matcher });
  return matcher;
}

function nearness(access: Access, { dirs, skillFolders }: Policy): (path: string) => boolean {
  const project = withRealPath(dirs.project);
  let others: string[] | undefined;
  return (path) => {
    if (project.some((folder) => isInside(folder, path))) return true;
    others ??= access === 'read' ? [spillPath(), ...skillFolders].flatMap(withRealPath) : [];
    return others.some((folder) => isInside(folder, path));
  };
}

function guardFinder(access: Access, { project }: ProjectDirs): (path: string) => Guard | undefined {
  // Each file is resolved too, since dotfile managers link them one by one.
  const secrets = [configPath('credentials.json'), configPath('mcp.json')];
  const folders = [configPath(), dataPath(), statePath(), socketPath(), configPath('agents')];
  const own = (access === 'read' ? secrets : [...folders, configPath('config.json'), ...secrets]).flatMap(
    withRealPath,
  );
  if (access === 'read') return (path) => readGuard(path, own);
  const setUp = [
    ...SET_UP_FILES.map((name) => join(project, name)),
    join(homedir(), '.claude/settings.json'),
  ];
  const targets = setUp.filter(exists).map(realPath);
  return (path) => writeGuard(path, own) ?? linkedSetUpGuard(path, targets);
}

/** Prepares the rules that bind one call, to be asked about any number of paths. */
export function pathRules(access: Access, call: Call, policy: Policy): (path: string) => Standing {
  const { toolsSettings } = policy.rules;
  const search =
    access === 'read' ? (['glob', 'grep'] as const).find((name) => name === call.names[0]) : undefined;
  const sections = search ? [access, search] : [access];
  const lists = (list: 'allowedPaths' | 'deniedPaths', purpose: 'allow' | 'deny') =>
    sections.map((section) => ({
      key: `toolsSettings.${section}.${list}`,
      patterns: toolsSettings[section][list],
      matcher: cachedMatcher(toolsSettings[section][list], policy.dirs, purpose),
    }));
  const denied = lists('deniedPaths', 'deny');
  const allowed = lists('allowedPaths', 'allow');
  const anywhere =
    search && toolsSettings[search].allowReadOnly ? `toolsSettings.${search}.allowReadOnly` : undefined;
  const isNear = nearness(access, policy);
  const findGuard = guardFinder(access, policy.dirs);

  function covering(among: typeof denied, path: string): string | undefined {
    for (const { key, matcher } of among) {
      const pattern = matcher(path);
      if (pattern) return nameRule(key, pattern);
    }
    return undefined;
  }

  function naming(path: string, guard: Guard): string | undefined {
    for (const { key, patterns } of allowed.filter(({ matcher }) => matcher(path))) {
      const pattern = patterns.find((each) => {
        const covers = pathMatcher([each], policy.dirs, 'allow');
        return covers(path) && !covers(guard.disguised);
      });
      if (pattern) return nameRule(key, pattern);
    }
    return undefined;
  }

  return (path) => {
    const guard = findGuard(path);
    const allowedBy = guard ? naming(path, guard) : (covering(allowed, path) ?? anywhere);
    return {
      near: isNear(path),
      deniedBy: covering(denied, path),
      allowedBy,
      guard: allowedBy ? undefined : guard?.what,
    };
  };
}
