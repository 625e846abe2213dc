import * as z from 'zod/mini';
import { KiwiError } from '../base/errors.ts';
import type { Command } from './messages.ts';

const indexes = z.optional(z.array(z.int().check(z.nonnegative())));
const text = z.optional(z.string());

const answer = z.object({
  choice: z.enum(['yes', 'no', 'all', 'always', 'reason']),
  text,
  sendBack: z.optional(z.boolean()),
  picked: indexes,
  files: z.optional(z.array(z.object({ path: z.string(), rejected: indexes, text }))),
});

const selection = z.pipe(
  // Lua cannot tell an empty map from an empty list.
  z.transform((value: unknown) => (Array.isArray(value) && value.length === 0 ? undefined : value)),
  z.optional(z.object({ path: z.string(), startLine: z.int(), endLine: z.int(), text: z.string() })),
);

const command = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('submit'),
    id: z.optional(z.int()),
    text: z.string(),
    selection: z.optional(selection),
    piped: text,
    about: text,
    shell: z.optional(z.boolean()),
  }),
  z.object({ type: z.literal('take_back') }),
  z.object({ type: z.literal('answer'), id: z.int(), answer }),
  z.object({ type: z.literal('edit'), id: z.int(), text: z.string(), selection: z.optional(selection) }),
  z.object({ type: z.literal('edit_answer'), id: z.int(), request: z.int(), answer }),
  z.object({ type: z.literal('edit_end'), id: z.int(), toChat: z.optional(z.boolean()) }),
  z.object({ type: z.literal('interrupt') }),
  z.object({ type: z.literal('background') }),
  z.object({ type: z.literal('complete'), id: z.int(), text: z.string() }),
]);

const hello = z.object({
  tmux: z.optional(z.object({ server: z.string(), pane: z.string().check(z.regex(/^%\d+$/)) })),
});

/** An older frontend says nothing of itself. */
export const parseHello = (value: unknown): z.infer<typeof hello> => hello.safeParse(value).data ?? {};

/** Checks a command that came from another process. */
export function parseCommand(value: unknown): Command {
  const parsed = command.safeParse(value);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join('.') || 'type';
  throw new KiwiError(`Kiwi ignored a command with a wrong \`${field}\`. Restart the frontend that sent it.`);
}
