import { KiwiError, messageOf } from '../../base/errors.ts';
import { displayPath } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import {
  addMemory,
  editMemory,
  MEMORY_SCOPES,
  type MemoryScope,
  memoryPath,
  readMemory,
} from '../../config/memory.ts';
import type { Todo } from '../../protocol/messages.ts';
import { formatTodos } from '../../tools/planning/todo.ts';
import type { CommandContext } from '../command.ts';
import { commandWith, editDocument, firstWord } from './actions.ts';

function showTodos({ todos, say }: CommandContext): void {
  const lines = formatTodos(todos.get()).split('\n');
  say(lines.map((line, index) => line.replace(/^-/, `${index + 1}.`)).join('\n'));
}

function setTodos(todos: Todo[], context: CommandContext): void {
  context.todos.set(todos);
  context.tell(`The user changed the todo list.\n${formatTodos(todos)}`);
  showTodos(context);
}

function itemAt(typed: string, { todos }: CommandContext): number {
  const index = Number(typed) - 1;
  if (!todos.get()[index]) throw new KiwiError('Give the number of an item, as /todo lists them.');
  return index;
}

export const todoCommand = commandWith(
  { name: 'todo', usage: '[add TEXT|done N|remove N|clear]', summary: 'Show or change the todo list' },
  {
    list: { run: (_args, context) => showTodos(context) },
    add: {
      run(text, context) {
        if (!text) throw new KiwiError('Give the text of the item: /todo add TEXT');
        setTodos([...context.todos.get(), { text: oneLine(text, 300), status: 'pending' }], context);
      },
    },
    done: {
      run(typed, context) {
        const done = itemAt(typed, context);
        setTodos(
          context.todos.get().map((todo, index) => (index === done ? { ...todo, status: 'done' } : todo)),
          context,
        );
      },
    },
    remove: {
      run: (typed, context) => setTodos(context.todos.get().toSpliced(itemAt(typed, context), 1), context),
    },
    clear: { run: (_args, context) => setTodos([], context) },
  },
);

const isScope = (word: string): word is MemoryScope => MEMORY_SCOPES.some((scope) => scope === word);

function showMemory({ dirs, say }: CommandContext): void {
  const sections = MEMORY_SCOPES.map((scope) => {
    const title = scope === 'user' ? '**Every project**' : '**This project**';
    const memory = readMemory(dirs, scope);
    const file = displayPath(dirs, memoryPath(dirs, scope));
    return memory ? `${title} (\`${file}\`)\n\n${memory}` : `${title}: nothing yet.`;
  });
  say(
    [...sections, '`/memory edit [user]` edits it, and `/memory add [user] TEXT` adds a note.'].join('\n\n'),
  );
}

/** Text that cannot be saved goes back to the user with the reason, so that none of it is lost. */
async function edit(scope: MemoryScope, context: CommandContext): Promise<void> {
  const { dirs } = context;
  const before = readMemory(dirs, scope);
  let text = await editDocument(`The ${scope} memory`, before && `${before}\n`, context);
  while (text !== undefined && text.trim() !== before) {
    try {
      editMemory(dirs, scope, before, text);
      context.tell(
        `The user edited the ${scope} memory. It now reads:\n${readMemory(dirs, scope) || '(empty)'}`,
      );
      return void context.say(`Saved the ${scope} memory.`);
    } catch (error) {
      text = await editDocument(`The ${scope} memory is not saved: ${messageOf(error)}`, text, context);
    }
  }
  context.say('The memory is as it was.');
}

export const memoryCommand = commandWith(
  { name: 'memory', usage: '[edit [user]|add [user] TEXT]', summary: 'Show or edit what Kiwi remembers' },
  {
    show: { run: (_args, context) => showMemory(context) },
    edit: {
      names: () => [...MEMORY_SCOPES],
      run(typed, context) {
        const scope = typed || 'project';
        if (!isScope(scope)) throw new KiwiError('Use /memory edit project or /memory edit user.');
        return edit(scope, context);
      },
    },
    add: {
      names: () => [...MEMORY_SCOPES],
      run(args, context) {
        const [word, rest] = firstWord(args);
        const [scope, text] = isScope(word) ? [word, rest] : ['project' as const, args];
        if (!addMemory(context.dirs, scope, text))
          return void context.say(`The ${scope} memory already holds this.`);
        context.tell(`The user added to the ${scope} memory: ${text}`);
        context.say(`Added to the ${scope} memory: ${text}`);
      },
    },
  },
);
