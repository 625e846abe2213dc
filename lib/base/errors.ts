import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { mayWrite } from './files.ts';

/** A failure that is no bug: its message says what happened and what to do, and is shown as it is. */
export class KiwiError extends Error {}

/** A wrong call or wrong settings, which end the process with status 2. */
export class UsageError extends KiwiError {}

/** Node 20 reports a folder that it may not make as ENOENT. The nearest one that exists tells the real cause. */
function whyNotMade(folder: string): string | undefined {
  if (!existsSync(folder)) return whyNotMade(dirname(folder));
  return mayWrite(folder) ? undefined : `the folder ${folder} is read-only`;
}

export function messageOf(error: unknown): string {
  const { code, syscall, path } = (error ?? {}) as NodeJS.ErrnoException;
  const cause = code === 'ENOENT' && syscall === 'mkdir' && path ? whyNotMade(resolve(path)) : undefined;
  if (cause) return cause;
  return error instanceof Error ? error.message : String(error);
}

/** Whether `error` is a system error with one of these codes, such as ENOENT. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** For `catch`, where a KiwiError only means that there is nothing. A bug still throws. */
export const orElse =
  <T>(value: T) =>
  (error: unknown): T => {
    if (error instanceof KiwiError) return value;
    throw error;
  };
