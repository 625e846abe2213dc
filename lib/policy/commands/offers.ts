import { basename } from 'node:path';
import { escapeExpression } from '../names.ts';
import { gitCanHarm } from './dangers.ts';
import { INTERPRETERS, SHELLS } from './interpreters.ts';
import { alwaysReads } from './read-only/index.ts';
import type { Arg } from './shell.ts';

/** Programs that can do anything with other arguments. */
const OPEN_ENDED =
  /^(eval|source|\.|trap|rm|dd|find|fd|sed|[gmn]?awk|ssh|curl|wget|aws|chmod|chown|kill|pkill|export|declare|n?vim?|tmux)$/;
/** Programs whose first operand is a file, whatever it looks like. */
const NO_SUBCOMMAND = /^(touch|mkdir|cp|mv|tee)$/;
/** Subcommands that run whatever the next word names. */
const RUNS_NEXT = /^(run|run-script|exec|x|dlx|compose|tool)$/;

const isOpenEnded = (program: string): boolean =>
  [OPEN_ENDED, SHELLS, INTERPRETERS].some((kind) => kind.test(program));

const isName = (word: string | undefined): word is string => /^[a-z][\w:-]*$/i.test(word ?? '');

/** The program and its subcommand, unless a rule for all that starts with them would be too wide. */
function stemOf(program: string, words: Arg[]): string | undefined {
  const [name, first, second] = words.map((word) => (word.unknown ? '?' : word.text));
  if (words[0]?.unknown || isOpenEnded(program)) return undefined;
  if (alwaysReads(program) || NO_SUBCOMMAND.test(program)) return name;
  if (!isName(first) || (program === 'git' && (gitCanHarm(first) || first === 'config'))) return undefined;
  if (SHELLS.test(first) || INTERPRETERS.test(first)) return undefined;
  if (!RUNS_NEXT.test(first)) return `${name} ${first}`;
  return isName(second) && second !== 'git' && !isOpenEnded(second)
    ? `${name} ${first} ${second}`
    : undefined;
}

export function subcommandRule(program: string, words: Arg[]): string | undefined {
  const stem = stemOf(program, words);
  return stem && `${escapeExpression(stem)}( .*)?`;
}

/** A command whose text does not say what it runs gets no rule: its variables, or its input, could be anything. */
export function exactRule(text: string, words: Arg[]): string | undefined {
  const [last, beforeLast] = words
    .map((word) => basename(word.text))
    .filter((word) => !/^-./.test(word))
    .reverse();
  const reader = last === '-' ? beforeLast : last;
  const runsInput =
    [SHELLS, INTERPRETERS].some((kind) => kind.test(reader ?? '')) && !/ --version$/.test(text);
  if (runsInput || /[$`]/.test(text.replace(/'[^']*'|("[^"]*")/g, '$1'))) return undefined;
  return escapeExpression(text).replaceAll('\n', '\\n');
}
