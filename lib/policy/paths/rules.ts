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

interface PathList {
  key: string;
  patterns: readonly string[];
  matcher: PathMatcher;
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

const searchOf = (access: Access, { names }: Call): 'glob' | 'grep' | undefined =>
  access === 'read' ? (['glob', 'grep'] as const).find((name) => name === names[0]) : undefined;

/** The lists of paths, for one purpose, that bind a call. */
function listsOf(purpose: 'allow' | 'deny', access: Access, call: Call, { rules, dirs }: Policy): PathList[] {
  const search = searchOf(access, call);
  const list = purpose === 'allow' ? 'allowedPaths' : 'deniedPaths';
  return (search ? [access, search] : [access]).map((section) => {
    const patterns = rules.toolsSettings[section][list];
    return {
      key: `toolsSettings.${section}.${list}`,
      patterns,
      matcher: cachedMatcher(patterns, dirs, purpose),
    };
  });
}

function covering(lists: PathList[], path: string): string | undefined {
  for (const { key, matcher } of lists) {
    const pattern = matcher(path);
    if (pattern) return nameRule(key, pattern);
  }
  return undefined;
}

/** Gives the rule that denies a path to this call, if one does. */
export function denialOf(access: Access, call: Call, policy: Policy): (path: string) => string | undefined {
  const denied = listsOf('deny', access, call, policy);
  return (path) => covering(denied, path);
}

/** Prepares the rules that bind one call, to be asked about any number of paths. */
export function pathRules(access: Access, call: Call, policy: Policy): (path: string) => Standing {
  const search = searchOf(access, call);
  const deniedBy = denialOf(access, call, policy);
  const allowed = listsOf('allow', access, call, policy);
  const anywhere =
    search && policy.rules.toolsSettings[search].allowReadOnly
      ? `toolsSettings.${search}.allowReadOnly`
      : undefined;
  const isNear = nearness(access, policy);
  const findGuard = guardFinder(access, policy.dirs);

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
      deniedBy: deniedBy(path),
      allowedBy,
      guard: allowedBy ? undefined : guard?.what,
    };
  };
}
