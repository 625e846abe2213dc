import { basename } from 'node:path';
import { escapeExpression } from '../../base/text/expression.ts';
import { gitCanHarm } from './dangers.ts';
import { INTERPRETERS, SHELLS } from './interpreters.ts';
import { alwaysReads } from './read-only/index.ts';
import type { Arg } from './shell.ts';

/** Programs that can do anything with other arguments. */
const OPEN_ENDED =
  /^(eval|source|\.|trap|rm|dd|find|fd|sed|[gmn]?awk|ssh|curl|wget|aws|chmod|chown|kill|pkill|export|declare|n?vim?|tmux)$/;
/** Programs whose first operand is a file, whatever it looks like. */
const NO_SUBCOMMAND = /^(touch|mkdir|cp|mv|tee)$/;
/** Everyday checkers and test runners, whose operands are files. */
const CHECKERS =
  /^(pytest|py\.test|mypy|pyright|flake8|pylint|black|isort|vitest|jest|mocha|tsc|eslint|prettier|rspec|rubocop|phpunit|shellcheck|stylua|luacheck|busted|gofmt|rustfmt|ctest)$/;
/** Subcommands that run whatever the next word names. */
const RUNS_NEXT = /^(run|run-script|exec|x|dlx|compose|tool)$/;

const isOpenEnded = (program: string): boolean =>
  [OPEN_ENDED, SHELLS, INTERPRETERS].some((kind) => kind.test(program));

const isName = (word: string | undefined): word is string => /^[a-z][\w:-]*$/i.test(word ?? '');

/** What follows a script or a module is its own, and no longer the interpreter's. */
function scriptStem(program: string, [name, first = '', module = '', next]: string[]): string | undefined {
  if (/^\w[\w./-]*\.\w+$|^\.\/[\w./-]+$/.test(first))
    return [name, first, ...(isName(module) ? [module] : [])].join(' ');
  if (/^(deno|bun)$/.test(program) && /^(test|check|lint|fmt)$/.test(first)) return `${name} ${first}`;
  if (first === '--test' && program === 'node') return `${name} ${first}`;
  if (first !== '-m' || !program.startsWith('python')) return undefined;
  if (CHECKERS.test(module) || module === 'unittest') return `${name} -m ${module}`;
  return /^(pip|ruff|django)$/.test(module) && isName(next) ? `${name} -m ${module} ${next}` : undefined;
}

/** The program and its subcommand, unless a rule for all that starts with them would be too wide. */
function stemOf(program: string, words: Arg[]): string | undefined {
  const texts = words.map((word) => (word.unknown ? '?' : word.text));
  const [name, first, second] = texts;
  if (words[0]?.unknown) return undefined;
  if (INTERPRETERS.test(program) || SHELLS.test(program)) return scriptStem(program, texts);
  if (isOpenEnded(program)) return undefined;
  if (alwaysReads(program) || NO_SUBCOMMAND.test(program) || CHECKERS.test(program)) return name;
  if (!isName(first) || (program === 'git' && (gitCanHarm(first) || first === 'config'))) return undefined;
  if (SHELLS.test(first) || INTERPRETERS.test(first)) return undefined;
  if (!RUNS_NEXT.test(first)) return `${name} ${first}`;
  return isName(second) && second !== 'git' && !isOpenEnded(second)
    ? `${name} ${first} ${second}`
    : undefined;
}

const prefixRule = (stem: string): string => `${escapeExpression(stem)}( .*)?`;

export function subcommandRule(program: string, words: Arg[]): string | undefined {
  const stem = stemOf(program, words);
  return stem && prefixRule(stem);
}

/** For a program behind `uv run` or `CI=1`, which the rule must spell out too, as `text` does. */
export function wrappedRule(text: string, program: string, words: Arg[]): string | undefined {
  const stem = alwaysReads(program) || program === 'git' ? undefined : stemOf(program, words);
  const at = stem ? `${text} `.indexOf(` ${stem} `) : -1;
  const around = text.slice(0, at);
  return at > 0 && /^[\w =./:,-]+$/.test(around) ? prefixRule(`${around} ${stem}`) : undefined;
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
