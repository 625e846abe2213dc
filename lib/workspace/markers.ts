// What Kiwi shows a model in place of some text must never take that text's place in a file.
import { KiwiError } from '../base/errors.ts';
import { REDACTED_KEY, redactKeys, secretValues } from '../config/credentials.ts';

const CUT = /\[\.\.\. \d+ (?:more characters?\]|characters cut\. )/g;

const keysIn = (text: string): number => text.split(REDACTED_KEY).length - 1;

export const HIDDEN_KEY = `${REDACTED_KEY} is not the real text: Kiwi shows it in place of a secret key.`;

export const holdsHiddenKey = (text: string): boolean =>
  text.includes(REDACTED_KEY) && secretValues().length > 0;

/** Throws if `after` has gained a marker. A file that is about the markers themselves can have more. */
export function checkNoMarker(before: string, after: string): void {
  if (
    holdsHiddenKey(after) &&
    keysIn(after) > keysIn(before) &&
    (!keysIn(before) || redactKeys(before) !== before)
  )
    throw new KiwiError(
      `Nothing was changed. ${HIDDEN_KEY} Use edit_file on the text around it, or copy the file with a command.`,
    );
  const [cut] = after.match(CUT) ?? [];
  if (cut && !before.match(CUT))
    throw new KiwiError(
      `Nothing was changed. "${cut.trim()}" is not the real text: Kiwi shows it where it cut something short. Read the rest, or use edit_file on the text around it.`,
    );
}
