// What goes with a loaded skill: the tools that it names, and a way back to it after a compaction.

import { isRecord } from '../../config/json-file.ts';
import { claudeNamesOf } from '../../dialects/claude.ts';
import type { Message } from '../../models/model.ts';
import { showDefinition } from '../../tools/extensions/definition.ts';
import { mcpTools } from '../../tools/extensions/mcp-tools.ts';
import { findCalledTool } from '../../tools/index.ts';
import { namesOf, type Tool } from '../../tools/tool.ts';
import type { Agent } from '../agent.ts';
import { noteBlock } from '../history.ts';

const MAX_LENGTH = 12_000;
/** How a skill's command wraps its instructions in a prompt. */
const IN_PROMPT = /^<skill name="([^"]+)">$/gm;
const GONE = 'Skills whose instructions are no longer here, to load again if you still need them:';

export const holdsSkill = (prompt: string): boolean => prompt.search(IN_PROMPT) >= 0;

/** Sends the definitions of the unsent tools that a skill's text names, which spares a tool_search for each. */
export function queueNamedTools({ toolbox, history, conversation, settings }: Agent, text: string): void {
  const sent = history.frame?.tools ?? [];
  const words = new Set(text.match(/[\w@][\w@/:-]*\w/g));
  // A name that is also a plain word, such as `code`, counts only as code.
  const isNamed = ({ name, aliases = [] }: Tool): boolean =>
    [name, ...aliases, ...claudeNamesOf(name)].some((each) =>
      /[_@:]/.test(each) ? words.has(each) : each === name && text.includes(`\`${each}\``),
    );
  const served = mcpTools(conversation.project.mcp, settings).filter(
    (tool) => toolbox.isOn(namesOf(tool)) && !sent.some(({ name }) => tool.aliases?.includes(name)),
  );
  let room = MAX_LENGTH;
  const shown = [...toolbox.unsent(sent), ...served]
    .filter(isNamed)
    .map(showDefinition)
    .filter(({ length }) => {
      room -= length;
      return room >= 0;
    });
  if (shown.length)
    history.queue(noteBlock(['The skill names these tools, for use_tool:', ...shown].join('\n\n')));
}

function skillsIn({ content }: Message): string[] {
  return content.flatMap((block) => {
    if (block.type === 'call' && findCalledTool(block.name)?.name === 'load_skill' && isRecord(block.input))
      return String(block.input.name ?? block.input.skill).replace(/^\//, '');
    if (block.type !== 'text') return [];
    const earlier =
      block.text
        .split(GONE)[1]
        ?.split('\n\n')[0]
        ?.matchAll(/^- (.+?): /gm) ?? [];
    return [...block.text.matchAll(IN_PROMPT), ...earlier].map(([, name]) => name as string);
  });
}

/** For a summary that replaces `messages`. Empty if they loaded no skill. */
export function skillsToReload({ conversation }: Agent, messages: Message[]): string {
  const names = new Set(messages.flatMap(skillsIn));
  const lines = conversation.project.skills.all
    .filter(({ name }) => names.has(name))
    .map(({ name, path }) => `- ${name}: load_skill, or read_file ${path}`);
  return lines.length ? [GONE, ...lines].join('\n') : '';
}
