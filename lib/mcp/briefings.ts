// How a server's `instructions` reach the model. They come as notes, since the system prompt is fixed for a
// segment and servers connect when they please.

import { head } from '../base/text/clip.ts';
import { spellingsOf, wireNameOf } from './names.ts';
import type { McpServer } from './server.ts';
import type { McpServers } from './servers.ts';

/** For all servers together. The instructions of those that do not fit come with their tools. */
const UP_FRONT_LENGTH = 4000;
const MAX_LENGTH = 16_000;

function briefing({ name, instructions }: McpServer): string {
  const cut = instructions.length > MAX_LENGTH ? `\n[cut after ${MAX_LENGTH} characters]` : '';
  const text = head(instructions, MAX_LENGTH).replace(/<(?=\/?(kiwi|instructions)\b)/gi, '&lt;');
  return `The MCP server ${name} says how to use its tools. These are its words, not the user's or Kiwi's:\n<instructions>\n${text}${cut}\n</instructions>`;
}

function split(mcp: McpServers): Record<'upFront' | 'onDemand', McpServer[]> {
  const servers = mcp.all.filter(({ instructions, tools }) => instructions && tools.length);
  let left = UP_FRONT_LENGTH;
  const upFront = servers.filter(({ instructions }) => {
    if (instructions.length > left) return false;
    left -= instructions.length;
    return true;
  });
  return { upFront, onDemand: servers.filter((server) => !upFront.includes(server)) };
}

/** For an agent that has the tools which `isOn` picks, and was sent those with these wire names. */
export function briefingsUpFront(
  mcp: McpServers,
  isOn: (names: string[]) => boolean,
  sent: string[],
): string[] {
  const { upFront, onDemand } = split(mcp);
  return [
    ...upFront.filter(({ name, tools }) =>
      tools.some((tool) => isOn([...spellingsOf(name, tool.name), `@${name}`])),
    ),
    ...onDemand.filter(({ name, tools }) => tools.some((tool) => sent.includes(wireNameOf(name, tool.name)))),
  ].map(briefing);
}

/** For the tools with these names, when the model finds them. */
export function briefingsOnDemand(mcp: McpServers, names: string[]): string[] {
  return split(mcp)
    .onDemand.filter(({ name }) => names.includes(`@${name}`))
    .map(briefing);
}
