// A download that one line saves and then runs.
import { basename } from 'node:path';
import { INTERPRETERS, SHELLS } from './interpreters.ts';
import type { Arg } from './shell.ts';
import type { Scope } from './trace.ts';

/** Which word a downloader saves to depends on its options, so the last name of each counts. */
export function noteSavedNames(texts: string[], { trace }: Scope): void {
  for (const text of texts) trace.saved.add(basename(text.replace(/^--[\w-]+=|[?#].*/gs, '')));
}

export function runsSavedDownload(program: string, [name, ...args]: Arg[], { trace }: Scope): boolean {
  const interprets = SHELLS.test(program) || INTERPRETERS.test(program) || /^(source|\.)$/.test(program);
  const script = interprets ? args.find(({ text }) => !text.startsWith('-')) : undefined;
  const files = [script, name?.text.includes('/') ? name : undefined];
  return files.some((file) => file && trace.saved.has(basename(file.text)));
}
