import { KiwiError } from '../base/errors.ts';
import { fenced } from '../base/text/markdown.ts';
import { listBases } from '../knowledge/bases.ts';
import type { KnowledgeContext } from '../knowledge/sources.ts';
import type { CommandContext, SlashCommand } from './command.ts';
import { firstWord } from './extensions/actions.ts';

const USAGE = '[show|add PATH|add NOTE|search QUERY|update [NAME]|remove NAME|clear]';
const VERBS = ['show', 'add', 'search', 'update', 'remove', 'clear'];

async function perform(
  verb: string,
  rest: string,
  asked: CommandContext,
  context: KnowledgeContext,
): Promise<string> {
  const commands = await import('../knowledge/commands.ts');
  if (verb === 'show' || verb === 'list') return fenced(commands.show(rest, context.dirs));
  if (verb === 'update') return fenced(await commands.update(rest, context));
  if (verb === 'remove' && rest) return fenced(commands.remove(rest, context.dirs));
  if (verb === 'add' && rest) {
    const outcome = await commands.add(rest, undefined, context);
    asked.tell(`The user added to what the knowledge tool searches. ${outcome}`);
    return fenced(outcome);
  }
  if (verb === 'search' && rest) {
    const { hits, remarks } = await commands.search(rest, undefined, context);
    const list = hits.map(({ source, bestLine }) => `${source}\n  ${bestLine}`).join('\n');
    return [list && fenced(list), ...remarks].filter(Boolean).join('\n\n');
  }
  if (verb === 'clear' && !rest) {
    const options = [
      { label: 'No, keep it', value: false },
      { label: 'Yes, remove every note and index', value: true },
    ];
    const sure = await asked.ask.choose('Remove all knowledge?', options);
    return sure ? commands.clear() : 'Nothing was removed.';
  }
  throw new KiwiError(`Usage: /knowledge ${USAGE}`);
}

export const knowledgeCommand: SlashCommand = {
  name: 'knowledge',
  usage: USAGE,
  summary: 'Keep notes, files and folders for Kiwi to search',
  complete([verb, ...others]) {
    if (!verb) return VERBS;
    return ['show', 'update', 'remove'].includes(verb) && !others.length
      ? listBases().map(({ name }) => name)
      : [];
  },
  async run(args, context) {
    const [verb, typed] = firstWord(args);
    const rest = typed.replace(/^(["'])([^"']*)\1$/, '$2');
    let replace: ((markdown: string) => void) | undefined;
    const say = (markdown: string): void => {
      if (replace) replace(markdown);
      else replace = context.say(markdown);
    };
    say(
      await perform(verb || 'show', rest, context, {
        dirs: context.dirs,
        settings: context.settings.current,
        signal: context.signal,
        view: (root) => context.view('knowledge', root),
        progress: (text) => say(fenced(`Indexing ${text}`)),
      }),
    );
  },
};
