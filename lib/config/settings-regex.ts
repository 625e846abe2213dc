import { RE2JS } from 're2js';
import { messageOf } from '../base/errors.ts';

/** A rule's regular expression. Its `matches` is anchored at both ends and takes linear time. */
export function compileRule(pattern: string): RE2JS {
  return RE2JS.compile(pattern);
}

/** Why `pattern` cannot be a rule, if it cannot. */
export function ruleFault(pattern: string): string | undefined {
  if (pattern.includes('\b')) return 'JSON reads \\b as a backspace: write \\\\b';
  try {
    compileRule(pattern);
    return undefined;
  } catch (error) {
    return /\(\?<?[=!]/.test(pattern)
      ? 'lookaround is not supported: put the exception in a deny rule'
      : messageOf(error);
  }
}

/** In an expression, such a star would repeat one plain character, which is hardly ever meant. */
const GLOB_STAR = /(?<![.)\]])\*+/g;

export const isMeantAsGlob = (pattern: string): boolean =>
  !pattern.includes('\\') && pattern.search(GLOB_STAR) >= 0;

/** The expression that says what a rule meant as a glob says. Other agents write `git push:*` for `git push *`. */
export const globAsExpression = (pattern: string): string =>
  pattern.replace(/[ :]\*$/, '( .*)?').replace(GLOB_STAR, '.*');

/** A denial may also be a glob, which need not be a sound expression. */
export const denialFault = (pattern: string): string | undefined =>
  isMeantAsGlob(pattern) && !/\(\?|[\b]/.test(pattern) ? undefined : ruleFault(pattern);
