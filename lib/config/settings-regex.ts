import type { RE2JS } from 're2js';
import { messageOf } from '../base/errors.ts';

/** A rule's regular expression. Its `matches` is anchored at both ends and takes linear time. */
export function compileRule(pattern: string, flags = 0): RE2JS {
  // Loading settings is synchronous, and most have no expression: `require` keeps the engine out of their start.
  const engine: typeof import('re2js') = require('re2js');
  return engine.RE2JS.compile(pattern, flags);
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
