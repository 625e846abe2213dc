import { oneLine } from '../base/text/clip.ts';
import type { Mode } from '../protocol/messages.ts';
import type { Decision, RuleOffer } from './effects.ts';

export type Row = Record<Mode, Decision['decision']>;

/** What each mode does where no rule or flag speaks. */
export const TABLE = {
  read: { plan: 'allow', ask: 'allow', auto: 'allow', work: 'allow' },
  readElsewhere: { plan: 'ask', ask: 'ask', auto: 'ask', work: 'ask' },
  readUnnamed: { plan: 'ask', ask: 'ask', auto: 'allow', work: 'allow' },
  write: { plan: 'deny', ask: 'ask', auto: 'allow', work: 'allow' },
  writeElsewhere: { plan: 'deny', ask: 'ask', auto: 'ask', work: 'ask' },
  personal: { plan: 'ask', ask: 'ask', auto: 'ask', work: 'ask' },
  readOnlyCommand: { plan: 'allow', ask: 'ask', auto: 'allow', work: 'allow' },
  command: { plan: 'deny', ask: 'ask', auto: 'ask', work: 'allow' },
  sandboxedCommand: { plan: 'deny', ask: 'ask', auto: 'allow', work: 'allow' },
  riskyCommand: { plan: 'deny', ask: 'ask', auto: 'ask', work: 'ask' },
  web: { plan: 'allow', ask: 'ask', auto: 'ask', work: 'allow' },
  readOnlyMcp: { plan: 'ask', ask: 'ask', auto: 'ask', work: 'allow' },
  mcp: { plan: 'deny', ask: 'ask', auto: 'ask', work: 'allow' },
  host: { plan: 'deny', ask: 'ask', auto: 'ask', work: 'allow' },
  awsRead: { plan: 'ask', ask: 'ask', auto: 'ask', work: 'allow' },
  awsChange: { plan: 'deny', ask: 'ask', auto: 'ask', work: 'ask' },
  agentWithWeb: { plan: 'allow', ask: 'ask', auto: 'ask', work: 'allow' },
  agent: { plan: 'allow', ask: 'ask', auto: 'allow', work: 'allow' },
} as const satisfies Record<string, Row>;

/** One thing that a call would do, with the rules that speak about it. The gate weighs them. */
export interface Finding {
  /** Completes "ask mode asks before ...". */
  action: string;
  row: Row;
  deniedBy?: string;
  allowedBy?: string;
  /** The rule or hook that wants the question, whatever the mode. */
  askedBy?: string;
  /** Neither `allowedTools` nor a narrow flag allows it. */
  guarded?: boolean;
  flag?: '--allow-writes' | '--allow-bash';
  /** The narrow rule that would allow it. */
  offer?(): RuleOffer;
}

export function nameRule(key: string, pattern: string): string {
  return `the rule "${oneLine(pattern, 120)}" in ${key}`;
}

/** Names the first of `patterns` that `matches`. */
export function findRule(
  key: string,
  patterns: readonly string[],
  matches: (pattern: string) => boolean,
): string | undefined {
  const pattern = patterns.find(matches);
  return pattern === undefined ? undefined : nameRule(key, pattern);
}
