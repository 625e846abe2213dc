import { foundIn } from './dangers.ts';
import { parseOptions } from './options.ts';
import { parseFind } from './read-only/expressions.ts';
import type { Arg } from './shell.ts';

/** Those that set up a project's environment, and then start the command in their arguments. */
const RUNNERS = /^((uv|poetry|pipenv|pdm|hatch|conda|pixi) run|(bundle|npm|pnpm|yarn) exec)$/;
const RUNNER_VALUED = '-n -p --name --package --python --with --project --directory --group --extra';

const afterOptions = (args: Arg[]): Arg[] =>
  parseOptions(args, { valued: RUNNER_VALUED, inOrder: true }).operands;

/** The commands that a program starts besides doing work of its own. */
export function commandsRunBy(program: string, args: Arg[]): Arg[][] {
  if (program === 'find') {
    const { roots, commands, selectsAll } = parseFind(args);
    const found = roots.map((root) => foundIn(root, selectsAll));
    return commands.map((command) => command.flatMap((word) => (word.text === '{}' ? found : word)));
  }
  if (program === 'fd' || program === 'fdfind') {
    const start = args.findIndex(({ text }) => /^(-[xX]|--exec(-batch)?)$/.test(text));
    return start < 0 ? [] : [args.slice(start + 1)];
  }
  if (program === 'npx') return [afterOptions(args)];
  return RUNNERS.test(`${program} ${args[0]?.text}`) ? [afterOptions(args.slice(1))] : [];
}
