// An agent's context, part by part, for /context.
import { displayPath } from '../base/project-dirs.ts';
import { count, oneLine } from '../base/text/clip.ts';
import { MEMORY_SCOPES, memoryPath, memorySection } from '../config/memory.ts';
import type { Contents, ContextPart } from '../core/backend.ts';
import type { Frame } from '../history/format.ts';
import type { Note } from '../instructions/notes.ts';
import type { Agent } from './agent.ts';
import { estimateTokens, textBlock } from './history.ts';

const tokensIn = (text = ''): number => estimateTokens([textBlock(text)]);
const listed = (index: string): string => oneLine((index.match(/(?<=^- )\S+(?=: )/gm) ?? []).join(', '), 400);
const sum = (parts: ContextPart[]): number => parts.reduce((total, { tokens }) => total + tokens, 0);

export function contentsOf(
  { conversation, history, notes, briefed }: Agent,
  { system, tools }: Frame,
): Contents {
  const { dirs, skills, mcp, settings } = conversation.services;
  const agents = system.includes(settings.agents.index()) ? settings.agents.index() : '';
  const partOf = ({ file, namedBy, isPointer, text }: Note): ContextPart => ({
    file,
    what: isPointer ? 'only named' : namedBy && `by way of ${displayPath(dirs, namedBy)}`,
    tokens: tokensIn(text),
  });
  const inSystem: ContextPart[] = [
    { what: 'The list of MCP tools', tokens: tokensIn(mcp.index()) },
    { what: `The list of skills (${listed(skills.index())})`, tokens: tokensIn(skills.index()) },
    { what: `The list of agents (${listed(agents)})`, tokens: tokensIn(agents) },
    { file: settings.agent?.path, what: "the agent's prompt", tokens: tokensIn(settings.agent?.prompt) },
    ...MEMORY_SCOPES.map((scope) => ({
      file: memoryPath(dirs, scope),
      what: `${scope} memory`,
      tokens: tokensIn(memorySection(dirs, scope)),
    })),
    ...notes.fromStart.map(partOf),
  ];
  const inMessages = [
    ...notes.sinceStart.map(partOf),
    { what: 'The instructions of MCP servers', tokens: tokensIn([...briefed].join('')) },
  ];
  const messages = history.messages();
  const parts = [
    { what: "Kiwi's own instructions", tokens: tokensIn(system) - sum(inSystem) },
    { what: `The definitions of ${count(tools.length, 'tool')}`, tokens: tokensIn(JSON.stringify(tools)) },
    ...inSystem,
    ...inMessages,
    {
      what: count(messages.length, 'message'),
      tokens: estimateTokens(messages.flatMap(({ content }) => content)) - sum(inMessages),
    },
  ];
  return {
    parts: parts.filter(({ tokens }) => tokens > 0),
    waiting: notes.waiting.map(({ file, applies }) => ({
      file,
      globs: applies.when === 'touched' ? applies.globs : [],
    })),
    leftOut: notes.leftOut,
  };
}
