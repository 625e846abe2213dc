import { findProjectDirs } from '../../../base/project-dirs.ts';
import { addGlobFolders, expandGlobs } from '../globs.ts';
import { type Arg, pathOf } from '../shell.ts';
import type { Scope } from '../trace.ts';
import { findReading, printfReading, testReading } from './expressions.ts';
import { type Reading, readingOf } from './form.ts';
import { gitReading, isInBareRepository, parseGit } from './git.ts';
import { PROGRAMS } from './programs.ts';

const BY_HAND = new Map([
  ['find', findReading],
  ['test', testReading],
  ['[', testReading],
  ['printf', printfReading],
]);

function addReads({ readOnly, shows, files }: Reading, cwd: string | undefined, { trace }: Scope): void {
  for (const file of files.filter(({ unknown }) => !unknown?.numeric)) {
    if (!readOnly) trace.addFile('read', file, cwd, 'operand');
    else if (file.unknown?.fed || file.unknown?.found) {
      if (!shows) trace.addFile('read', file, cwd, file.unknown.found ? 'found' : 'fed');
    } else {
      const unnamed = pathOf(file, cwd) === undefined || (shows === 'names' && file.matched);
      trace.addFile('read', file, cwd, shows && shows !== 'text' && unnamed ? 'listed' : 'named');
    }
  }
}

/** Whether a call of `program` only reads. Records the files that it names either way. */
export function followReader(program: string, typed: Arg[], scope: Scope): boolean {
  const form = PROGRAMS.get(program);
  const read = form ? (args: Arg[]): Reading => readingOf(form, args) : BY_HAND.get(program);
  if (!read && program !== 'git') return false;
  const args = expandGlobs(typed, scope);
  let { cwd } = scope.shell;
  let reading = read?.(args);
  if (!reading) {
    const git = parseGit(args, cwd);
    reading = gitReading(git, findProjectDirs(git.cwd ?? '/').project);
    reading.readOnly &&= !isInBareRepository(git.cwd, scope.trace.project);
    if (git.cwd !== cwd && reading.readOnly) scope.trace.addFile('read', { text: '.' }, git.cwd, 'named');
    cwd = git.cwd;
  }
  addReads(reading, cwd, scope);
  const onlyTracked = !read && !args.some(({ text }) => /^--(no-index|untracked)$/.test(text));
  for (const folder of reading.swept ?? [])
    scope.trace.addSweep(folder, cwd, onlyTracked ? 'tracked' : 'all');
  if (reading.readOnly) addGlobFolders(typed, scope);
  return reading.readOnly;
}

/** Whether no argument can make `program` write, so that a rule may allow it with any. */
export function alwaysReads(program: string): boolean {
  const form = PROGRAMS.get(program);
  return form !== undefined && !form.never && !form.when && form.only === undefined;
}
