import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { displayPath, isInside } from '../../base/project-dirs.ts';
import { isFolder, realPath } from '../../base/real-path.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { Call, Policy } from '../effects.ts';
import { type Finding, TABLE } from '../finding.ts';
import { patternFor } from './patterns.ts';
import { type Access, pathRules } from './rules.ts';

/** One finding for the path as typed, and one for where it leads if that differs. */
export type PathJudge = (access: Access, path: string) => Finding[];

/** The folder to offer a rule for, unless that would hand over the whole home folder or more. */
function folderAround(path: string): string {
  const folder = isFolder(path) ? path : dirname(path);
  return isInside(folder, homedir()) ? path : folder;
}

export function pathJudge(call: Call, policy: Policy): PathJudge {
  const { dirs } = policy;
  const prepared: Partial<Record<Access, ReturnType<typeof pathRules>>> = {};
  return (access, path) => {
    prepared[access] ??= pathRules(access, call, policy);
    const standingOf = prepared[access];
    const [typed, real] = [resolve(path), realPath(path)];
    const spellings = [...new Set([typed, real])].map((each) => ({ path: each, ...standingOf(each) }));
    const remark =
      spellings.find(({ guard }) => guard)?.guard ??
      (spellings.some(({ near }) => !near) ? 'outside the project' : undefined);
    const notes = [real !== typed && `really ${oneLine(displayPath(dirs, real), 300)}`, remark].filter(
      Boolean,
    );
    const name = oneLine(displayPath(dirs, typed), 300) + (notes.length ? ` (${notes.join(', ')})` : '');
    return spellings.map(({ path, near, guard, deniedBy, allowedBy }): Finding => {
      const ordinary = near && !guard;
      return {
        action: `${access === 'read' ? 'reading' : 'changing'} ${name}`,
        row: TABLE[ordinary ? access : (`${access}Elsewhere` as const)],
        deniedBy,
        allowedBy,
        guarded: guard !== undefined,
        flag: ordinary && access === 'write' ? '--allow-writes' : undefined,
        offer: () => ({
          key: `toolsSettings.${access}.allowedPaths`,
          values: [patternFor(guard ? path : folderAround(path), dirs)],
        }),
      };
    });
  };
}

/** Whether a deny rule or a guard speaks, rather than only where the path is. */
export const isProtected = (finding: Finding): boolean => Boolean(finding.deniedBy || finding.guarded);
