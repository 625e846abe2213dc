// What a command prints, for the few whose output often becomes a path or a script.
import { findProjectDirs } from '../../base/project-dirs.ts';
import { realPath } from '../../base/real-path.ts';
import { readGuard } from '../paths/guarded.ts';
import { parseFind } from './read-only/expressions.ts';
import { readingOf } from './read-only/form.ts';
import { PROGRAMS } from './read-only/programs.ts';
import { type Arg, joined, type Stream, spell } from './shell.ts';
import type { Scope } from './trace.ts';

/** Listings that pick files, or leave out the hidden and untracked ones, among which secrets are. */
const LISTINGS = [
  /^ls(?!.* -(\w*[aAf]|-a))( |$)/,
  /^find (.* )?(?<!(-not|!) )-i?name [^.\s]\S*\w( |$)/,
  /^fd(find)?(?!.* -(\w*[Hu]|-hidden|-unrestricted))( |$)/,
  /^git ls-files(?!.* -(\w*o|-others))( |$)/,
  /^git diff .*--name-only/,
  /^(rg|grep|git grep) (-\S+ )*(-[a-zA-Z]*l[a-zA-Z]*|--files(-with-matches)?)( |$)/,
];
/** Longer commands are not looked at, which keeps those patterns quick. */
const MAX_LISTING = 1000;
const KEEPS_LINES = /^(head|tail|sort|uniq|grep)$/;
/** Options with which those programs print text of the caller's choosing, or pieces of a name. */
const REWRITES =
  /^(-printf|-exec\w*|-[a-zA-Z]*[xX]|--(exec|format|label|replace|only-m|bytes|line-prefix|path-sep|time-style).*)$/;
const CUTS = /^-[a-zA-Z]*[oc]/;

function printsFoundNames(words: Arg[], stdin: Stream): boolean {
  const [{ text: program } = { text: '' }, ...args] = words;
  const line = spell(words);
  if (line.length > MAX_LISTING) return false;
  // To look a secret up by its name is to name it.
  if (args.some((arg) => arg.unknown || REWRITES.test(arg.text) || readGuard(`/${arg.text}`, [])))
    return false;
  const filter = KEEPS_LINES.test(program) && PROGRAMS.get(program);
  const passesOn =
    filter && !readingOf(filter, args).files.length && !args.some(({ text }) => CUTS.test(text));
  return Boolean(passesOn && stdin.names) || LISTINGS.some((listing) => listing.test(line));
}

/** The folders of which `find` prints everything. */
function wholeTrees(args: Arg[]): Arg[] {
  const { roots, selectsAll } = parseFind(args);
  return selectsAll ? roots : [];
}

export function outputOf(words: Arg[], { shell, stdin }: Scope): Stream {
  const [program, ...args] = words;
  const line = spell(words);
  if (line === 'cat') return stdin;
  if (line === 'pwd') return { text: shell.cwd };
  if (line === 'git rev-parse --show-toplevel')
    return { text: shell.cwd && findProjectDirs(realPath(shell.cwd)).project };
  if (printsFoundNames(words, stdin)) return { names: true };
  if (program?.text === 'find') return { trees: wholeTrees(args) };
  if (program?.text !== 'echo' && program?.text !== 'printf') return {};
  const output = joined(args.filter(({ text }, index) => index > 0 || !/^(-[neE]+|%s(\\n)?)$/.test(text)));
  const exact = program.text === 'echo' && !args[0]?.text.startsWith('-') && !output.text?.includes('\\');
  return { ...output, text: output.text?.replaceAll('\\n', '\n'), partial: output.partial || !exact };
}
