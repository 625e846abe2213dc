import { resolve } from 'node:path';
import { isInside } from '../../base/project-dirs.ts';
import { pathResolver, withRealPath } from '../../base/real-path.ts';
import type { Call, Policy } from '../effects.ts';
import { namesTool } from '../names.ts';
import { matchingOnly } from '../permissions.ts';
import { denialOf, pathRules } from './rules.ts';

function visibility(call: Call, policy: Policy): (path: string) => boolean {
  const standingOf = pathRules('read', call, policy);
  const { ask } = policy.rules.permissions;
  const asking =
    ask.length && !policy.flags.yolo ? denialOf('read', call, matchingOnly(ask, policy)) : undefined;
  const resolveLinks = pathResolver();
  const covered = call.effects.flatMap((effect) => ('path' in effect ? withRealPath(effect.path) : []));
  const read = call.effects.flatMap((effect) =>
    effect.kind === 'read' && !effect.forEdit ? withRealPath(effect.path) : [],
  );
  const anywhere =
    policy.flags.yolo || policy.rules.allowedTools.some((pattern) => namesTool(pattern, call.names));

  function passes(path: string): boolean {
    const { near, guard, deniedBy, allowedBy } = standingOf(path);
    if (deniedBy) return false;
    // Consent to search a folder is not consent to read the secrets in it.
    if (guard || asking?.(path)) return read.includes(path);
    return Boolean(near || allowedBy || anywhere) || covered.some((root) => isInside(root, path));
  }

  return (path) => {
    const typed = resolve(policy.dirs.cwd, path);
    if (!passes(typed)) return false;
    const real = resolveLinks(typed);
    return real === typed || passes(real);
  };
}

/**
 * A fast filter for paths that turn up while `call` runs (search hits, LSP results, diffs). Denied and secret
 * files fail it, as do files that reading would have to ask about, unless the call's own effects cover them.
 */
export function visibleTo(call: Call, policy: Policy): (path: string) => boolean {
  let visible: ((path: string) => boolean) | undefined;
  return (path) => {
    // Most calls never ask, so the rules are prepared on first use.
    visible ??= visibility(call, policy);
    return visible(path);
  };
}
