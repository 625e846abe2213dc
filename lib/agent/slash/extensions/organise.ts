import { KiwiError, messageOf } from '../../../errors.ts';
import { displayPath } from '../../../place.ts';
import type { Todo } from '../../../protocol/messages.ts';
import {
  addMemory,
  editMemory,
  MEMORY_SCOPES,
  type MemoryScope,
  memoryPath,
  readMemory,
} from '../../../store/memory.ts';
import { oneLine } from '../../../text/clip.ts';
import { formatTodos } from '../../../tools/organise/todo.ts';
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

function showMemory({ place, say }: CommandContext): void {
  const sections = MEMORY_SCOPES.map((scope) => {
    const title = scope === 'user' ? '**Every project**' : '**This project**';
    const memory = readMemory(place, scope);
    const file = displayPath(place, memoryPath(place, scope));
    return memory ? `${title} (\`${file}\`)\n\n${memory}` : `${title}: nothing yet.`;
  });
  say(
    [...sections, '`/memory edit [user]` edits it, and `/memory add [user] TEXT` adds a note.'].join('\n\n'),
  );
}

/** Text that cannot be saved goes back to the user with the reason, so that none of it is lost. */
async function edit(scope: MemoryScope, context: CommandContext): Promise<void> {
  const { place } = context;
  const before = readMemory(place, scope);
  let text = await editDocument(`The ${scope} memory`, before && `${before}\n`, context);
  while (text !== undefined && text.trim() !== before) {
    try {
      editMemory(place, scope, before, text);
      context.tell(
        `The user edited the ${scope} memory. It now reads:\n${readMemory(place, scope) || '(empty)'}`,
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
        if (!addMemory(context.place, scope, text))
          return void context.say(`The ${scope} memory already holds this.`);
        context.tell(`The user added to the ${scope} memory: ${text}`);
        context.say(`Added to the ${scope} memory: ${text}`);
      },
    },
  },
);
