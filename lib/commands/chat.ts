import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { KiwiError, messageOf } from '../base/errors.ts';
import { absolutePath, displayPath } from '../base/project-dirs.ts';
import { count, unquote } from '../base/text/clip.ts';
import { parseLog } from '../history/reader.ts';
import {
  findConversation,
  firstPrompt,
  listConversations,
  newConversationPath,
  originalsOf,
} from '../history/saved.ts';
import { Checkpoints } from '../workspace/checkpoints.ts';
import { checkRegular } from '../workspace/text-file.ts';
import type { CommandContext, SlashCommand } from './command.ts';

const MAX_LISTED = 50;

function age(date: Date): string {
  const minutes = Math.floor((Date.now() - date.getTime()) / 60_000);
  if (minutes < 60) return `${count(minutes, 'minute')} ago`;
  return `${minutes < 1440 ? count(Math.floor(minutes / 60), 'hour') : count(Math.floor(minutes / 1440), 'day')} ago`;
}

async function pickConversation({
  dirs,
  conversation,
  ask,
  say,
}: CommandContext): Promise<string | undefined> {
  const saved = listConversations(dirs.project)
    .filter(({ id }) => id !== conversation.id)
    .slice(0, MAX_LISTED);
  if (!saved.length) throw new KiwiError('This project has no other saved conversation.');
  const options = await Promise.all(
    saved.map(async ({ id, path, changed }) => ({
      label: (await firstPrompt(path)) || id,
      detail: `${age(changed)}, ${id}`,
      value: path,
    })),
  );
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

const ACTIONS: Record<string, (rest: string, context: CommandContext) => Promise<void>> = {
  new: (_rest, { open }) => open(),
  async resume(id, context) {
    const path = id ? findConversation(context.dirs.project, id) : await pickConversation(context);
    if (!path || path.endsWith(`/${context.conversation.id}.jsonl`)) return;
    await context.open(path);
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
  usage: 'new|resume [ID]|save PATH|load PATH',
  summary: 'Start, resume, save or load a conversation',
  needsIdle: (args) => !args.startsWith('save'),
  complete(words, { dirs }) {
    if (!words.length) return Object.keys(ACTIONS);
    return words.join() === 'resume' ? listConversations(dirs.project).map(({ id }) => id) : [];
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
