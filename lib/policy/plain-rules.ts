// The `A` answer shows a rule in plain words, though it is kept as a regular expression.
import { escapeExpression } from '../base/text/expression.ts';

const IS_EXPRESSION = /\.((allowed|unsandboxed)Commands|trusted)$/;

const WHAT: Record<string, string> = {
  allowedCommands: 'running (… is any arguments)',
  unsandboxedCommands: 'leaving the sandbox (… is any arguments)',
  trusted: 'fetching',
  allowedHosts: 'commands to reach',
  readableServices: 'reading from AWS',
  allowedServices: 'any call, changes too, to AWS',
  trustedAgents: 'starting the agent',
  allowedTools: 'the tool',
};

/** Completes "always allow". */
export const describeList = (key: string): string =>
  WHAT[key.slice(key.lastIndexOf('.') + 1)] ?? (key.includes('.write.') ? 'changing' : 'reading');

/** For a rule that Kiwi offered. */
export function inPlainWords(key: string, rule: string): string {
  if (!IS_EXPRESSION.test(key)) return rule;
  const signs: Record<string, string> = { '( .*)?': ' …', '.*': '…', '\\n': '⏎' };
  return rule.replace(/\\.|\( \.\*\)\?$|\.\*$/g, (text) => signs[text] ?? text.slice(1));
}

/** For what the user typed over one. Three dots or a star do for the ellipsis, and an expression stays as it is. */
export function fromPlainWords(key: string, typed: string): string {
  const isExpression = /[\\[(|]|\.\*/.test(typed) && !/["'⏎…]| (\.\.\.|\*)$/.test(typed);
  if (!IS_EXPRESSION.test(key) || isExpression) return typed;
  const anything = key.endsWith('.trusted') ? /(…|\.\.\.|\*)$/ : /( ?…| \.\.\.| \*)$/;
  const fixed = escapeExpression(typed.replace(anything, '')).replaceAll('⏎', '\\n');
  if (!anything.test(typed)) return fixed;
  return fixed + (key.endsWith('.trusted') ? '.*' : '( .*)?');
}
