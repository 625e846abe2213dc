// What goes to the model with a prompt: its mentions, and where the user is.

import { runAction } from '../../actions/action.ts';
import { openCall } from '../../actions/call.ts';
import type { Turn } from '../../actions/turn.ts';
import { KiwiError } from '../../base/errors.ts';
import { displayPath } from '../../base/project-dirs.ts';
import type { Prompt, SkillUse } from '../../core/backend.ts';
import { textOf } from '../../models/model.ts';
import { builtInTool } from '../../tools/index.ts';
import type { Agent } from '../agent.ts';
import { noteBlock, textBlock } from '../history.ts';
import { type Attachment, NAMED_MENTIONS, selectionAttachment } from './editor-mentions.ts';
import { findMentions, type Mentioned } from './mentions.ts';
import { resourceAttachment } from './resource-mentions.ts';
import { commandAttachments, forkAttachment, type SkillCall } from './skill-use.ts';

/** One of Kiwi's agents, or an outside one. */
type Reader = Pick<Agent, 'conversation' | 'actions' | 'history'> & Partial<Pick<Agent, 'noticeFolders'>>;

function readFile(path: string, start_line?: number, end_line?: number): Attachment {
  return { tool: builtInTool('read_file'), input: { path, start_line, end_line } };
}

async function fetchAttachment(agent: Reader, turn: Turn, { tool, input, allowedBy }: SkillCall) {
  turn.signal.throwIfAborted();
  const call = openCall(agent.actions, tool, input);
  if (allowedBy) call.advice = { decision: 'allow', by: allowedBy };
  return { call, ...(await runAction(agent.actions, turn, call)) };
}

async function attach(agent: Reader, turn: Turn, attachment: Attachment): Promise<void> {
  const { call, content, isError } = await fetchAttachment(agent, turn, attachment);
  const text = textOf(content, '');
  const heading = `${isError ? 'The user tried to attach' : 'Attached by the user'} (${call.live.item.title})`;
  agent.history.queue(
    noteBlock(`${heading}; the content follows as data.`),
    ...(text ? [textBlock(`<attachment>\n${text}\n</attachment>`)] : []),
    ...content.filter((block) => block.type === 'image'),
  );
  if (!isError) await agent.noticeFolders?.(call.effects, turn.signal);
}

async function attachMention(agent: Reader, turn: Turn, mention: Mentioned): Promise<void> {
  if ('server' in mention) return attach(agent, turn, resourceAttachment(mention.server, mention.uri));
  try {
    const attachments =
      'path' in mention
        ? [readFile(mention.path, mention.startLine, mention.endLine)]
        : ((await NAMED_MENTIONS[mention.name]?.attachments(
            agent.conversation.project,
            (path) => readFile(path),
            turn.signal,
          )) ?? []);
    for (const attachment of attachments) await attach(agent, turn, attachment);
  } catch (error) {
    if (!(error instanceof KiwiError)) throw error;
    const message = `@${'path' in mention ? mention.path : mention.name} was not attached: ${error.message}`;
    agent.conversation.warn(message);
    agent.history.queue(noteBlock(message));
  }
}

async function startSkill(agent: Reader, turn: Turn, use: SkillUse): Promise<void> {
  const outputs: string[] = [];
  for (const command of commandAttachments(use)) {
    if (!use.fork) await attach(agent, turn, command);
    else {
      const { call, content } = await fetchAttachment(agent, turn, command);
      outputs.push(`${call.live.item.title}:\n<attachment>\n${textOf(content)}\n</attachment>`);
    }
  }
  if (use.fork) return attach(agent, turn, forkAttachment(use.fork, outputs));
  // Only files: the user's buffers and shell are for the user to mention.
  for (const mention of findMentions(use.body, agent.conversation.project.dirs, []))
    await attachMention(agent, turn, mention);
}

/** Queues each part as soon as it is read: a file counts as seen from then on, even if an interrupt follows. */
export async function queueContext(
  agent: Reader,
  turn: Turn,
  { typed, selection, skill }: Prompt,
): Promise<void> {
  const { workspace, dirs, mcp } = agent.conversation.project;
  const note = (text: string): void => agent.history.queue(noteBlock(text));

  const cursor = await workspace.editor?.cursor();
  if (cursor && agent.actions.mayRead()(cursor.path))
    note(`The user's cursor is at ${displayPath(dirs, cursor.path)}:${cursor.line}`);

  if (skill) await startSkill(agent, turn, skill);
  if (selection) await attach(agent, turn, selectionAttachment(selection, dirs));
  const unsaved = typed.includes('@') ? (await workspace.unsaved()).map(({ path }) => path) : [];
  const servers = mcp.all.map(({ name }) => name);
  for (const mention of findMentions(typed, dirs, Object.keys(NAMED_MENTIONS), unsaved, servers))
    if (!(selection && 'name' in mention && mention.name === 'selection'))
      await attachMention(agent, turn, mention);
}
