import { appendFileSync, mkdirSync } from 'node:fs';
import { redactKeys } from '../config/credentials.ts';
import { KiwiError, messageOf } from './errors.ts';
import { statePath } from './folders.ts';

/** Keeps the stack of an error that Kiwi did not expect, and returns the file that it went to. */
export function logFault(error: unknown): string {
  const path = statePath('kiwi.log');
  try {
    mkdirSync(statePath(), { recursive: true, mode: 0o700 });
    const details = error instanceof Error ? error.stack : String(error);
    appendFileSync(path, redactKeys(`${new Date().toISOString()} ${details}\n`), { mode: 0o600 });
  } catch {
    // The caller shows the error itself, which matters more than a failure to log it.
  }
  return path;
}

/** What to show for an error that ended a turn or a command. */
export function explain(error: unknown): string {
  if (error instanceof KiwiError) return error.message;
  return `${messageOf(error)}\nKiwi did not expect this. The details are in ${logFault(error)}`;
}
