/** A failure that is no bug: its message says what happened and what to do, and is shown as it is. */
export class KiwiError extends Error {}

/** A wrong call or wrong settings, which end the process with status 2. */
export class UsageError extends KiwiError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether `error` is a system error with one of these codes, such as ENOENT. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
