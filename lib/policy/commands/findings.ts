import { displayPath, findProjectDirs, isInside } from '../../base/project-dirs.ts';
import { realPath } from '../../base/real-path.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { Call, Decision, Effect, Policy } from '../effects.ts';
import { type Finding, findRule, TABLE } from '../finding.ts';
import { matchesDenial, matchesExpression, namesTool } from '../names.ts';
import { deniedPaths } from '../paths/denied.ts';
import { isProtected, type PathJudge } from '../paths/findings.ts';
import { mayBeTracked } from '../paths/tracked.ts';
import { awsDenial } from '../services.ts';
import type { Analysis, FileUse, Part } from './analysis.ts';

const SHELL = 'toolsSettings.shell';
const quote = (text: string): string => `\`${oneLine(text)}\``;

export function classOf({ blocked, parts, files }: Analysis): NonNullable<Decision['class']> {
  if (blocked) return 'blocked';
  const reads = parts.every((part) => part.readOnly) && files.every((file) => file.access === 'read');
  return reads ? 'read-only' : 'writes';
}

function commandRule(
  list: 'allowedCommands' | 'unsandboxedCommands' | 'deniedCommands',
  texts: string[],
  policy: Policy,
): string | undefined {
  const matches = list === 'deniedCommands' ? matchesDenial : matchesExpression;
  return findRule(`${SHELL}.${list}`, policy.rules.toolsSettings.shell[list], (pattern) =>
    [...new Set(texts)].some((text) => matches(pattern, text)),
  );
}

function rowOf(part: Part, leavesSandbox: boolean, { sandboxed }: Policy): Finding['row'] {
  if (part.readOnly && part.free) return TABLE.read;
  if (part.readOnly) return leavesSandbox ? TABLE.command : TABLE.readOnlyCommand;
  if (part.risk) return TABLE.riskyCommand;
  return sandboxed ? TABLE.sandboxedCommand : TABLE.command;
}

function partFinding(part: Part, leavesSandbox: boolean, call: Call, policy: Policy): Finding {
  const { autoAllowReadonly, denyByDefault } = policy.rules.toolsSettings.shell;
  const allowedBy =
    commandRule('allowedCommands', part.allowedAs, policy) ??
    (part.readOnly && autoAllowReadonly ? `${SHELL}.autoAllowReadonly` : undefined);
  const trusted = (): boolean => policy.rules.allowedTools.some((pattern) => namesTool(pattern, call.names));
  const unlisted = denyByDefault && !part.free && !allowedBy && !trusted();
  const { rule } = part;
  const looksOnly = policy.mode === 'plan' || policy.explore;
  const remark = part.risk ?? (looksOnly && !part.readOnly ? 'not known to be read-only' : undefined);
  const where = leavesSandbox ? ' outside the sandbox' : '';
  // `npm test` runs what the model wrote, so a rule that allows it must not also be a way out.
  const list = leavesSandbox ? 'unsandboxedCommands' : 'allowedCommands';
  const spared = leavesSandbox ? commandRule(list, part.allowedAs, policy) : allowedBy;
  return {
    action: `running ${quote(part.text)}${where}${remark ? ` (${remark})` : ''}`,
    row: rowOf(part, leavesSandbox, policy),
    deniedBy:
      commandRule('deniedCommands', [...part.allowedAs, ...part.deniedAs], policy) ??
      (part.awsService === undefined ? undefined : awsDenial(part.awsService, policy)) ??
      (unlisted ? `${SHELL}.denyByDefault` : undefined),
    allowedBy: spared ?? (part.readOnly && policy.explore ? 'the explore agent' : undefined),
    flag: '--allow-bash',
    offer: rule === undefined ? undefined : () => ({ key: `${SHELL}.${list}`, values: [rule] }),
  };
}

function unknownFileFindings({ access, text, how }: FileUse, policy: Policy): Finding[] {
  if (how === 'operand') return [];
  const name = `${quote(text)} (a path known only when the command runs)`;
  if (access === 'write') return [{ action: `changing ${name}`, row: TABLE.writeElsewhere }];
  const mayBeDenied = policy.rules.toolsSettings.read.deniedPaths.length > 0;
  // It then reads no more than `grep -r` would in the same folders.
  if (how === 'found' && !mayBeDenied) return [];
  const harmless = how === 'listed' || (how === 'fed' && !mayBeDenied);
  return [
    {
      action: `reading ${how === 'fed' || how === 'found' ? 'the files that another command lists' : name}`,
      row: harmless ? TABLE.readUnnamed : TABLE.readElsewhere,
      flag: mayBeDenied ? undefined : '--allow-bash',
    },
  ];
}

/** Kiwi's own searches leave denied files out. A command's does not. */
function sweepFindings(path: string, sweep: FileUse['sweep'], { rules, dirs, sandboxed }: Policy): Finding[] {
  const patterns = rules.toolsSettings.read.deniedPaths;
  if (!patterns.length) return [];
  const folder = realPath(path);
  // The sandbox hides the project's denied files, but not git's copies of them.
  if (sandboxed && sweep === 'all' && isInside(realPath(dirs.project), folder)) return [];
  const { paths, complete } = deniedPaths(patterns, dirs).below(folder);
  const [denied] = sweep === 'tracked' ? mayBeTracked(paths, findProjectDirs(folder).project) : paths;
  if (!denied && complete) return [];
  const name = (each: string): string => quote(displayPath(dirs, each));
  const holds = denied ? `holds the denied ${name(denied)}` : 'may hold denied files';
  return [
    { action: `reading all of ${name(folder)} (it ${holds})`, row: TABLE.readElsewhere, guarded: true },
  ];
}

function fileFindings(file: FileUse, judgePath: PathJudge, policy: Policy): Finding[] {
  if (file.path === undefined) return unknownFileFindings(file, policy);
  if (file.sweep) return sweepFindings(file.path, file.sweep, policy);
  const findings = judgePath(file.access, file.path);
  if (file.how === 'operand') return findings.filter(isProtected);
  // `ls *` shows no more of a protected file than `ls` does.
  return file.how === 'listed' ? findings.filter((finding) => !isProtected(finding)) : findings;
}

export function commandFindings(
  { command: line, unsandboxed }: Extract<Effect, { kind: 'command' }>,
  analysis: Analysis,
  judgePath: PathJudge,
  call: Call,
  usual: Policy,
): Finding[] {
  const leavesSandbox = Boolean(unsandboxed && usual.sandboxed);
  const policy = leavesSandbox ? { ...usual, sandboxed: false } : usual;
  const findings = [
    ...analysis.parts.map((part) => partFinding(part, leavesSandbox, call, policy)),
    ...analysis.files.flatMap((file) => fileFindings(file, judgePath, policy)),
  ];
  // A deny rule may describe a whole pipeline. An allow rule never does.
  const deniedBy = commandRule('deniedCommands', [line.trim()], policy);
  return deniedBy
    ? [...findings, { action: `running ${quote(line)}`, row: TABLE.command, deniedBy }]
    : findings;
}
