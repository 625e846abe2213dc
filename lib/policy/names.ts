import type { RE2JS } from 're2js';
import { escapeExpression } from '../base/text/expression.ts';
import { compileRule, globAsExpression, isMeantAsGlob, ruleFault } from '../config/settings-regex.ts';

/** Kiro's agent files use these where Kiwi's settings name a group of tools. */
const GROUP_SPELLINGS = new Map([
  ['fs_read', 'read'],
  ['fsRead', 'read'],
  ['fs_write', 'write'],
  ['fsWrite', 'write'],
  ['execute_bash', 'shell'],
  ['execute_cmd', 'shell'],
]);

const expressions = new Map<string, RE2JS>();

/** Anchored at both ends, in linear time. A dot also matches a newline, so that one cannot end a deny rule. */
export function matchesExpression(source: string, text: string): boolean {
  const expression = expressions.get(source) ?? compileRule(`(?s)${source}`);
  expressions.set(source, expression);
  return expression.matches(text);
}

/** `*` is any text and `?` any one character. */
export function matchesWildcard(pattern: string, name: string): boolean {
  if (!/[*?]/.test(pattern)) return pattern === name;
  return matchesExpression(escapeExpression(pattern).replaceAll('\\*', '.*').replaceAll('\\?', '.'), name);
}

/** A denial that is plainly meant as a glob denies both readings. */
export function matchesDenial(pattern: string, text: string): boolean {
  if (!isMeantAsGlob(pattern)) return matchesExpression(pattern, text);
  const sound = [pattern, globAsExpression(pattern)].filter(
    (source) => expressions.has(source) || !ruleFault(source),
  );
  return matchesWildcard(pattern, text) || sound.some((source) => matchesExpression(source, text));
}

/** Whether a name, alias, `@server` or wildcard in settings means the tool with these names. */
export function namesTool(pattern: string, names: readonly string[]): boolean {
  if (pattern === '*' || names.includes(pattern)) return true;
  if (names[0]?.startsWith('@')) {
    // A server chooses its tools' names, so a wildcard meant for built-in tools must not reach them.
    return /^@|::/.test(pattern) && names.some((name) => matchesWildcard(pattern, name));
  }
  if (pattern === '@builtin') return true;
  const own = pattern.replace(/^@builtin\//, '');
  return names.some((name) => matchesWildcard(own, name) || GROUP_SPELLINGS.get(own) === name);
}
