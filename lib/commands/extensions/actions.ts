import { KiwiError } from '../../base/errors.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { Services } from '../../tools/tool.ts';
import type { CommandContext, SlashCommand } from '../command.ts';

export interface Action {
  /** The names that may follow the action's word. */
  names?(services: Services): string[];
  run(args: string, context: CommandContext): Promise<void> | void;
}

export function firstWord(text: string): [word: string, rest: string] {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(text.trim()) ?? [];
  return [word, rest];
}

/** A command whose first word picks what it does. With no word it does the first. */
export function commandWith(
  about: Pick<SlashCommand, 'name' | 'usage' | 'summary'>,
  actions: Record<string, Action>,
): SlashCommand {
  const table = new Map(Object.entries(actions));
  const words = [...table.keys()];
  return {
    ...about,
    complete([word, ...more], services) {
      if (word === undefined) return words;
      return more.length ? [] : (table.get(word)?.names?.(services) ?? []);
    },
    run(args, context) {
      const [word, rest] = firstWord(args);
      const action = table.get(word || (words[0] ?? ''));
      if (!action)
        throw new KiwiError(`/${about.name} has no "${oneLine(word)}". Use one of: ${words.join(', ')}.`);
      return action.run(rest, context);
    },
  };
}

/** An action on one named thing. When no name is typed, the user picks one under `title`. */
export function actionOnOne(
  title: string,
  names: (services: Services) => string[],
  run: Action['run'],
): Action {
  return {
    names,
    async run(typed, context) {
      if (typed) return run(typed, context);
      const choices = names(context);
      if (!choices.length) throw new KiwiError('There is none to choose from.');
      if (!context.ask.available) throw new KiwiError(`Give one of these names: ${choices.join(', ')}.`);
      const options = choices.map((name) => ({ label: name, value: name }));
      const picked = await context.ask.choose(title, options);
      if (picked) await run(picked, context);
    },
  };
}

/** With nobody to ask, the command as typed is the user's word. */
export async function confirm(title: string, action: string, { ask }: CommandContext): Promise<boolean> {
  if (!ask.available) return true;
  const options = [
    { label: 'Cancel', value: false },
    { label: action, value: true },
  ];
  return (await ask.choose(title, options)) ?? false;
}

/** Opens a Markdown document for the user. Undefined means cancelled. */
export function editDocument(
  title: string,
  value: string,
  { ask }: CommandContext,
): Promise<string | undefined> {
  if (!ask.available) throw new KiwiError('Editing needs the pane or Neovim.');
  return ask.input({ title, value, filetype: 'markdown' });
}
