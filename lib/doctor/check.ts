import { messageOf } from '../base/errors.ts';

/** An `error` stops Kiwi or something that the user set up; a `warn` only costs an optional feature. */
export interface Check {
  name: string;
  status: 'ok' | 'warn' | 'error';
  detail: string;
  remedy?: string;
}

export type Finding = Omit<Check, 'name'>;

export const ok = (detail: string): Finding => ({ status: 'ok', detail });
export const warn = (detail: string, remedy: string): Finding => ({ status: 'warn', detail, remedy });
export const error = (detail: string, remedy: string): Finding => ({ status: 'error', detail, remedy });

/** What `look` throws is a finding too: the doctor is called when things are broken. */
export async function check(
  name: string,
  look: () => Finding | Finding[] | Promise<Finding | Finding[]>,
  remedy = 'Mend what is named, and run kiwi doctor again.',
): Promise<Check[]> {
  try {
    return [await look()].flat().map((finding) => ({ name, ...finding }));
  } catch (failure) {
    return [{ name, ...error(messageOf(failure), remedy) }];
  }
}
