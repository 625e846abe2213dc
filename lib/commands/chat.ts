import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { KiwiError, messageOf } from '../base/errors.ts';
import { absolutePath, displayPath } from '../base/project-dirs.ts';
import { oneLine, unquote } from '../base/text/clip.ts';
import { inlineCode } from '../base/text/markdown.ts';
import { type Chat, chatOption, chatsOf, checkoutOf, findChat } from '../history/chats.ts';
import { labelPath } from '../history/label.ts';
import { holderOf, lockLog } from '../history/lock.ts';
import { parseLog } from '../history/reader.ts';
import { findConversation, listConversations, newConversationPath, originalsOf } from '../history/saved.ts';
import { Checkpoints } from '../workspace/checkpoints.ts';
import { checkRegular } from '../workspace/text-file.ts';
import type { CommandContext, SlashCommand } from './command.ts';

async function pickOther({ dirs, conversation, ask, say }: CommandContext): Promise<Chat | undefined> {
  const chats = await chatsOf(dirs);
  const options = chats
    .filter((chat) => chat.id !== conversation.id)
    .map((value) => ({ ...chatOption(value), value }));
  if (!options.length) throw new KiwiError('This project has no other saved conversation.');
  if (!ask.available) say(options.map(({ label, detail }) => `- ${label} (${detail})`).join('\n'));
  return ask.choose('Resume a conversation', options);
}

async function pathFrom(
  typed: string,
  title: string,
  { dirs, ask }: CommandContext,
): Promise<string | undefined> {
  if (!typed && !ask.available) throw new KiwiError('A path is needed: /chat save PATH, or /chat load PATH.');
  const given = (typed || (await ask.input({ title })))?.trim();
  return given && absolutePath(dirs, unquote(given));
}

function onFile<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new KiwiError(`The conversation cannot be ${what}: ${messageOf(error)}`);
  }
}

const ACTIONS: Record<string, (rest: string, context: CommandContext) => Promise<unknown>> = {
  new: (_rest, { open }) => open(),
  async resume(id, context) {
    const { dirs, conversation, lifetime, reply, open } = context;
    const chosen = id || (await pickOther(context))?.id;
    if (!chosen) return;
    const path = findConversation(dirs.project, chosen);
    if (basename(path, '.jsonl') === conversation.id) return;
    const worktree = checkoutOf(dirs, path);
    if (lifetime && (holderOf(path) !== undefined || worktree))
      return reply({ type: 'switch', conversation: basename(path, '.jsonl') });
    if (worktree)
      throw new KiwiError(`That conversation works in ${worktree}. Use \`kiwi --resume ${chosen}\`.`);
    await open(path);
  },
  async rename(typed, { conversation, ask, say }) {
    const { record } = conversation;
    if (!typed && !ask.available) throw new KiwiError('A title is needed: /chat rename TITLE.');
    const title = unquote(typed) || (await ask.input({ title: 'Title', value: record.label.title }))?.trim();
    if (!title) return;
    record.rename(title);
    say(`Renamed to ${inlineCode(record.label.title ?? '')}.`);
  },
  async delete(id, context) {
    const { conversation, ask, open, dirs } = context;
    const chat = findChat(await chatsOf(dirs), id || conversation.id);
    const isShown = chat.id === conversation.id;
    if (!chat.path) throw new KiwiError('That conversation has had no prompt, so nothing of it is stored.');
    if (!isShown && holderOf(chat.path) !== undefined)
      throw new KiwiError(
        `Conversation ${chat.id} is running. End it first: \`kiwi send --id ${chat.id} /stop\`.`,
      );
    const options = [
      { label: 'Keep it', value: false },
      { label: 'Delete it', detail: 'its changes can then no longer be rewound', value: true },
    ];
    const title = `Delete "${oneLine(chat.title, 50)}" and its checkpoints?`;
    if (ask.available && !(await ask.choose(title, options))) return;
    const shown = isShown ? await open() : conversation;
    onFile('deleted', () => {
      const { path = '' } = chat;
      const unlock = lockLog(path);
      new Checkpoints(chat.id).delete();
      for (const file of [path, labelPath(path)]) rmSync(file, { force: true });
      unlock();
    });
    shown.transcript.notice(`Deleted conversation ${chat.id} and its checkpoints.`);
  },
  async save(typed, context) {
    const { conversation, dirs, ask, say } = context;
    if (!conversation.record.lastTurn) throw new KiwiError('There is nothing to save yet.');
    const path = await pathFrom(typed, 'Save the conversation as', context);
    if (!path) return;
    const name = displayPath(dirs, path);
    const options = [
      { label: 'Keep it', value: false },
      { label: 'Replace it', value: true },
    ];
    if (existsSync(path) && !(await ask.choose(`${name} exists`, options)))
      throw new KiwiError(`${name} exists, and was left as it is.`);
    onFile('saved', () => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, conversation.record.text(), { mode: 0o600 });
    });
    say(`Saved to ${name}. \`/chat load\` opens it.`);
  },
  async load(typed, context) {
    const source = await pathFrom(typed, 'Load the conversation in', context);
    if (!source) return;
    const text = onFile('loaded', () => {
      checkRegular(source, statSync(source));
      return readFileSync(source, 'utf8');
    });
    const lastTurn = parseLog(text, source).records.findLast((record) => record.type === 'turn')?.turn ?? 0;
    const original = originalsOf(context.dirs.project, text)
      .map((id) => new Checkpoints(id))
      .find(({ changed }) => changed > 0);
    const copy = newConversationPath(context.dirs.project);
    onFile('loaded', () => {
      mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
      writeFileSync(copy, text, { mode: 0o600 });
      original?.copyTo(basename(copy, '.jsonl'), lastTurn);
    });
    await context.open(copy);
  },
};

export const chat: SlashCommand = {
  name: 'chat',
  usage: 'new|resume [ID]|rename TITLE|delete [ID]|save PATH|load PATH',
  summary: 'Start, resume, rename, delete, save or load a conversation',
  needsIdle: (args) => !/^(save|rename)/.test(args),
  complete(words, { dirs }) {
    if (!words.length) return Object.keys(ACTIONS);
    return /^(resume|delete)$/.test(words.join()) ? listConversations(dirs.project).map(({ id }) => id) : [];
  },
  async run(args, context) {
    const [word = ''] = args.split(/\s/);
    if (!word && !context.ask.available) throw new KiwiError(`Use /chat ${chat.usage}.`);
    const name =
      word ||
      (await context.ask.choose(
        'Conversation',
        Object.keys(ACTIONS).map((label) => ({ label, value: label })),
      ));
    if (!name) return;
    if (!Object.hasOwn(ACTIONS, name)) throw new KiwiError(`Use /chat ${chat.usage}.`);
    await ACTIONS[name]?.(args.slice(word.length).trim(), context);
  },
};

export const clear: SlashCommand = {
  name: 'clear',
  summary: 'Start a new conversation. /resume brings this one back',
  needsIdle: () => true,
  async run(args, context) {
    if (args) throw new KiwiError('/clear takes no argument. /chat rename TITLE names this conversation.');
    await context.open();
  },
};

export const resume: SlashCommand = {
  name: 'resume',
  usage: '[ID]',
  summary: 'Go on with an earlier conversation',
  needsIdle: () => true,
  complete: (words, services) => chat.complete?.(['resume', ...words], services) ?? [],
  run: (id, context) => chat.run(`resume ${id}`, context),
};
