import { mentionOf } from '../agent/context/mentions.ts';
import { KiwiError } from '../base/errors.ts';
import { count } from '../base/text/clip.ts';
import { fenced } from '../base/text/markdown.ts';
import type { WorkEntry } from '../workspace/workspace.ts';
import type { CommandContext, SlashCommand } from './command.ts';

export const each: SlashCommand = {
  name: 'each',
  usage: 'INSTRUCTION',
  summary: "Do this for each entry of Neovim's quickfix list, and tick it off",
  async run(instruction, context) {
    const { editor } = context.workspace();
    if (!instruction.trim()) throw new KiwiError('Say what to do for each entry, as in: /each fix this');
    if (!editor)
      throw new KiwiError("/each works through Neovim's quickfix list, and no Neovim is connected.");
    if (context.conversation.turns.isBusy)
      throw new KiwiError('/each cannot run while Kiwi is busy. Wait, or interrupt it first.');

    const list = await editor.workList();
    const total = (await list.open()).length;
    if (!total) throw new KiwiError('The quickfix list has no entry that is not ticked off.');
    const left: WorkEntry[] = [];
    let done = 0;
    while (done + left.length < total && !context.signal.aborted) {
      // Read again each time: edits move its lines, and the user may prune it.
      const open = without(await list.open(), left);
      const [entry] = open;
      if (!entry) break;
      const seen = done + left.length;
      const result = await workOn(entry, `${seen + 1} of ${seen + open.length}`, instruction, context);
      if (result === 'stop') break;
      if (result === 'left') left.push(entry);
      else {
        await list.tick(entry);
        done++;
      }
    }
    const open = (await list.open()).length;
    const rest = open ? `, and ${open} left. /each goes on with ${open > 1 ? 'those' : 'it'}` : '';
    context.say(`${count(done, 'place')} ticked off${rest}.`);
  },
};

/** Entries that look alike are told apart by their order. */
function without(entries: WorkEntry[], left: WorkEntry[]): WorkEntry[] {
  const rest = [...entries];
  for (const { path, text } of left) {
    const at = rest.findIndex((entry) => entry.path === path && entry.text === text);
    if (at >= 0) rest.splice(at, 1);
  }
  return rest;
}

async function workOn(
  entry: WorkEntry,
  number: string,
  instruction: string,
  context: CommandContext,
): Promise<'done' | 'left' | 'stop'> {
  const { conversation, dirs, signal } = context;
  const { turns, transcript } = conversation;
  const place = mentionOf(dirs, entry.path, entry.line);
  if (!conversation.actions.mayRead()(entry.path)) {
    context.say(`Entry ${number} is left, since your rules keep its file from the model.`);
    return 'left';
  }
  const before = transcript.items.at(-1)?.id ?? 0;
  const typed = [`${instruction}\nEntry ${number}: ${place}`, entry.text && fenced(entry.text)]
    .join('\n')
    .trim();
  turns.send({ typed, text: `${typed}\nDeal with this entry only. The others follow.` }, signal);
  if ((await turns.outcome) !== 'done') return 'stop';
  const calls = transcript.items.filter(({ id, kind }) => id > before && kind === 'tool');
  const wasRefused = calls.some(({ state }) => state === 'refused') && !calls.some(({ diff }) => diff);
  return wasRefused ? 'left' : 'done';
}
