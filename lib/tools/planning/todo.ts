import * as z from 'zod/mini';
import { oneLine } from '../../base/text/clip.ts';
import type { Todo } from '../../protocol/messages.ts';
import { defineTool } from '../tool.ts';

const MARKS: Record<Todo['status'], string> = { pending: ' ', in_progress: '>', done: 'x' };

export function formatTodos(todos: Todo[]): string {
  return (
    todos.map(({ text, status }) => `- [${MARKS[status]}] ${text}`).join('\n') || 'The todo list is empty.'
  );
}

function progress(todos: Todo[]): string {
  if (!todos.length) return 'empty';
  return `${todos.filter(({ status }) => status === 'done').length} of ${todos.length} done`;
}

export const todoWrite = defineTool({
  name: 'todo_write',
  groups: ['todo'],
  description: 'Replace the todo list that the user sees. For work of 3+ steps; keep one item in_progress.',
  schema: z.object({
    todos: z.array(z.object({ text: z.string(), status: z.enum(['pending', 'in_progress', 'done']) })),
  }),
  title: () => 'Update the todo list',
  effects: () => [],
  async run(input, context) {
    const todos = input.todos.map(({ text, status }) => ({ text: oneLine(text, 300), status }));
    if (todos.length > 100) return { text: 'A list holds at most 100 items. Merge some.', isError: true };
    if (todos.some(({ text }) => !text)) return { text: 'Every item needs a text.', isError: true };
    context.todos.set(todos);
    return { text: `Todo list: ${progress(todos)}.`, summary: progress(todos), body: formatTodos(todos) };
  },
});

export const todoRead = defineTool({
  name: 'todo_read',
  aliases: ['todo'],
  description: 'Read the todo list. [x] is done, [>] in_progress and [ ] pending.',
  deferred: true,
  schema: z.object({}),
  title: () => 'Read the todo list',
  effects: () => [],
  run: async (_input, { todos }) => ({ text: formatTodos(todos.get()), summary: progress(todos.get()) }),
});
