import type { Call, Decision, Policy, RuleOffer } from './effects.ts';

export declare function judge(call: Call, policy: Policy): Decision;

/**
 * A fast filter for paths that turn up while `call` runs (search hits, LSP results, diffs). Denied and secret
 * files fail it, as do files that reading would have to ask about, unless the call's own effects cover them.
 */
export declare function visibleTo(call: Call, policy: Policy): (path: string) => boolean;

/** Narrow rules that together would allow `call`. Empty when no rule can. */
export declare function offerRules(call: Call, policy: Policy): RuleOffer[];

/** Whether a name, alias, `@server` or wildcard in settings means the tool with these names. */
export declare function namesTool(pattern: string, names: readonly string[]): boolean;
