import { entriesOf } from '../config/permissions.ts';
import { analyse } from './commands/analyse.ts';
import { classOf, commandFindings } from './commands/findings.ts';
import type { Call, Decision, Effect, Policy, RuleOffer } from './effects.ts';
import { type Finding, findRule, TABLE } from './finding.ts';
import { namesTool } from './names.ts';
import { pathJudge } from './paths/findings.ts';
import { asWritten, matchingOnly, standInDenial, toolDenial } from './permissions.ts';
import { agentFinding, awsFinding, hostFinding, mcpFinding, offerTool, webFinding } from './services.ts';

export { namesTool } from './names.ts';
export { visibleTo } from './paths/visible.ts';

/** Tools that are refused what another would ask about. */
const NEVER_ASK = ['git_status', 'git_diff'];
const MAX_ACTIONS_NAMED = 3;

interface Survey {
  findings: Finding[];
  blocked?: string;
  class?: Decision['class'];
}

/** What `call` would do, and which of Kiwi's own lists speak about it. */
function examine(call: Call, policy: Policy): Survey {
  const judgePath = pathJudge(call, policy);
  const result: Survey = { findings: [] };

  function findingsOf(effect: Effect): Finding[] {
    switch (effect.kind) {
      case 'read':
        return judgePath('read', effect.path).filter((each) => !effect.forEdit || each.deniedBy);
      case 'write':
        return judgePath('write', effect.path);
      case 'command': {
        const dirs = { ...policy.dirs, cwd: effect.cwd ?? policy.dirs.cwd };
        const hasPrivateTmp = policy.sandboxed && !policy.explore && !effect.unsandboxed;
        const analysis = analyse(effect.command, dirs, hasPrivateTmp);
        result.class = classOf(analysis);
        result.blocked ??= analysis.blocked;
        return analysis.blocked ? [] : commandFindings(effect, analysis, judgePath, call, policy);
      }
      case 'commit':
        return [
          {
            action: 'committing',
            row: policy.sandboxed ? TABLE.sandboxedCommand : TABLE.command,
            flag: '--allow-bash',
            offer: () => offerTool(call),
          },
        ];
      case 'personal':
        return [{ action: effect.what, row: TABLE.personal, offer: () => offerTool(call) }];
      case 'web':
        return [webFinding(effect, call, policy)];
      case 'host':
        return [hostFinding(effect, policy)];
      case 'mcp':
        return [mcpFinding(effect)];
      case 'aws':
        return [awsFinding(effect, policy)];
      case 'agent':
        return [agentFinding(effect, policy)];
    }
  }

  result.findings = [
    ...toolDenial(call, policy),
    ...call.effects.flatMap((effect) =>
      findingsOf(effect).map((finding) => ({
        ...finding,
        deniedBy: finding.deniedBy ?? standInDenial(effect, policy),
      })),
    ),
  ];
  return result;
}

const matching = (rules: string[], call: Call, policy: Policy): Finding[] =>
  rules.length ? examine(call, matchingOnly(rules, policy)).findings.filter(({ deniedBy }) => deniedBy) : [];

function survey(call: Call, policy: Policy): Survey {
  const found = examine(call, policy);
  const { rules, dirs } = policy;
  const { advice } = call;
  const question = (askedBy: string, action: string): Finding => ({
    action,
    askedBy,
    row: TABLE.readElsewhere,
    guarded: true,
  });
  const findings = [
    ...found.findings.map((finding) => ({
      ...finding,
      deniedBy: finding.deniedBy && asWritten(finding.deniedBy, 'deny', rules, dirs),
    })),
    ...matching(rules.permissions.ask, call, policy).map(({ action, deniedBy = '' }) =>
      question(asWritten(deniedBy, 'ask', rules, dirs), action),
    ),
    ...(advice?.decision === 'ask'
      ? [question(advice.by, `using ${call.names[0]}${advice.reason ? ` (${advice.reason})` : ''}`)]
      : []),
  ];
  return { ...found, findings };
}

/** Whether a rule in Claude Code's syntax is about `call`. In doubt it is. */
export function matchesRule(rule: string, call: Call, policy: Policy): boolean {
  return !entriesOf('deny', rule).length || matching([rule], call, policy).length > 0;
}

/** The rule or flag that spares the question. */
function permission(finding: Finding, call: Call, { rules, flags }: Policy): string | undefined {
  if (finding.allowedBy) return finding.allowedBy;
  if (!finding.guarded) {
    const trusted = findRule('allowedTools', rules.allowedTools, (pattern) => namesTool(pattern, call.names));
    if (trusted) return trusted;
    if (call.advice?.decision === 'allow') return call.advice.by;
    if (finding.flag && (finding.flag === '--allow-bash' ? flags.allowBash : flags.allowWrites))
      return finding.flag;
  }
  return flags.yolo ? '--yolo' : undefined;
}

function refusal(findings: Finding[], { mode, explore }: Policy): string | undefined {
  const denied = findings.find((finding) => finding.deniedBy);
  if (denied) return `${denied.deniedBy} denies ${denied.action}`;
  const change = explore && findings.find(({ row }) => row.plan === 'deny' || row === TABLE.personal);
  if (change) return `the explore agent is read-only, which rules out ${change.action}`;
  const forbidden = findings.find(({ row }) => row[mode] === 'deny');
  return forbidden && `${mode} mode does not allow ${forbidden.action}`;
}

function questions(findings: Finding[], call: Call, policy: Policy): Finding[] {
  return findings.filter(
    (finding) => finding.row[policy.mode] === 'ask' && !permission(finding, call, policy),
  );
}

/** What even `work` would ask about comes first, so that a long line cannot hide it. */
function listActions(findings: Finding[]): string {
  const weight = ({ row, guarded }: Finding): number => Number(row.work === 'ask') + Number(guarded ?? false);
  const actions = [
    ...new Set(findings.toSorted((a, b) => weight(b) - weight(a)).map(({ action }) => action)),
  ];
  const rest = actions.splice(MAX_ACTIONS_NAMED);
  const last = rest.length ? `${rest.length} more` : actions.pop();
  return actions.length ? `${actions.join(', ')} and ${last}` : `${last}`;
}

function narrowestFlag(asked: Finding[]): Decision['flag'] {
  const flags = new Set(asked.map(({ flag }) => flag));
  if (flags.has(undefined)) return '--yolo';
  return flags.size > 1 ? '--allow-bash --allow-writes' : asked[0]?.flag;
}

function decide({ findings, blocked }: Survey, call: Call, policy: Policy): Decision {
  const [tool = 'this tool'] = call.names;
  const reason =
    blocked ??
    (policy.switchedOff.has(tool)
      ? `${tool} is switched off, by /tools or by the agent file's "tools"`
      : refusal(findings, policy));
  if (reason) return { decision: 'deny', reason };

  const asked = questions(findings, call, policy);
  if (asked.length) {
    const askedBy = asked.find((finding) => finding.askedBy)?.askedBy;
    const asks = `${askedBy ?? `${policy.mode} mode`} asks before ${listActions(asked)}`;
    if (policy.explore) return { decision: 'deny', reason: `${asks}, and the explore agent cannot ask` };
    if (NEVER_ASK.includes(tool)) return { decision: 'deny', reason: `${asks}, and ${tool} never asks` };
    return { decision: 'ask', reason: asks, flag: narrowestFlag(asked) };
  }

  const lifted = findings.find(({ row }) => row[policy.mode] === 'ask');
  if (lifted) {
    const by = asWritten(permission(lifted, call, policy) ?? '', 'allow', policy.rules, policy.dirs);
    return { decision: 'allow', reason: `${by} allows ${lifted.action}` };
  }
  if (!findings.length)
    return { decision: 'allow', reason: `this ${tool} call does nothing that needs permission` };
  return { decision: 'allow', reason: `${policy.mode} mode allows ${listActions(findings)}` };
}

/**
 * The first that applies decides: blocked commands; deny rules and switched-off tools; the mode's deny; ask
 * rules; allow rules and flags; the mode's table. A call is allowed only if all that it does is.
 */
export function judge(call: Call, policy: Policy): Decision {
  const found = survey(call, policy);
  return { ...decide(found, call, policy), ...(found.class && { class: found.class }) };
}

/** What `call` would ask about now, each with the place that it really touches. */
export function openQuestions(call: Call, policy: Policy): string[] {
  return questions(survey(call, policy).findings, call, policy).map(({ action }) => action);
}

/** Narrow rules that together would allow `call`. Empty when no rule can. */
export function offerRules(call: Call, policy: Policy): RuleOffer[] {
  const found = survey(call, policy);
  if (decide(found, call, policy).decision !== 'ask') return [];
  const offers = new Map<string, string[]>();
  for (const finding of questions(found.findings, call, policy)) {
    if (!finding.offer) return [];
    const { key, values } = finding.offer();
    offers.set(key, [...new Set([...(offers.get(key) ?? []), ...values])]);
  }
  return [...offers].map(([key, values]) => ({ key, values }));
}
