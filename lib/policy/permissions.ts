// What the gate needs from `permissions` besides the lists that they were translated into.
import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { entriesOf, type PermissionList } from '../config/permissions.ts';
import { settingsInForce } from '../config/settings-layer.ts';
import type { Rules } from '../config/settings-schema.ts';
import type { Call, Effect, Policy } from './effects.ts';
import { type Finding, findRule, nameRule, TABLE } from './finding.ts';
import { matchesExpression, namesTool } from './names.ts';

const asDenials = new WeakMap<readonly string[], Rules>();

/** `policy` with only these rules, as denials: whatever it denies, one of them matches. */
export function matchingOnly(rules: string[], policy: Policy): Policy {
  const denials = asDenials.get(rules) ?? settingsInForce(new Map([['permissions.deny', rules]]));
  asDenials.set(rules, denials);
  return { ...policy, rules: denials };
}

/** To deny `write` is to deny every call that changes a file, such as a rename by `lsp`. */
export function toolDenial({ names, effects }: Call, { rules }: Policy): Finding[] {
  const all = effects.some(({ kind }) => kind === 'write') ? [...names, 'write'] : names;
  const deniedBy = findRule('deniedTools', rules.deniedTools, (pattern) => namesTool(pattern, all));
  return deniedBy ? [{ action: `using ${names[0]}`, row: TABLE.read, deniedBy }] : [];
}

/** A rule such as Bash(git commit:*) also binds the tool that does the same without a shell. */
export function standInDenial(effect: Effect, { rules }: Policy): string | undefined {
  if (effect.kind !== 'commit' && effect.kind !== 'aws') return undefined;
  const command = effect.kind === 'aws' ? `aws ${effect.service} ${effect.operation}` : 'git commit -m';
  const entry = rules.permissions.deny
    .flatMap((rule) => entriesOf('deny', rule))
    .find(([key, pattern]) => key.endsWith('.deniedCommands') && matchesExpression(pattern, command));
  return entry && nameRule(...entry);
}

/** Gives a translated rule the name under which the user knows it, and its file. */
export function asWritten(name: string, list: PermissionList, rules: Rules, dirs: ProjectDirs): string {
  const rule = rules.permissions[list].find((each) =>
    entriesOf(list, each).some((entry) => nameRule(...entry) === name),
  );
  if (rule === undefined) return name;
  const file = rules.ruleFiles?.[rule];
  return nameRule(file ? displayPath(dirs, file) : `permissions.${list}`, rule);
}
