// A server's prompts, as the commands /server:prompt.
import { unlessAborted } from '../../base/abort.ts';
import { KiwiError } from '../../base/errors.ts';
import { argumentsIn } from '../../base/text/words.ts';
import { isRecord } from '../../config/json-file.ts';
import type { ListedPrompt } from '../../mcp/listing.ts';
import { typedName } from '../../mcp/names.ts';
import type { McpServer } from '../../mcp/server.ts';
import type { McpServers } from '../../mcp/servers.ts';
import { readContent } from '../../tools/extensions/mcp-result.ts';
import type { CommandContext, SlashCommand } from '../command.ts';

/** `name=value` goes to that argument, and other words fill the rest in order. The last takes all that remain. */
function assign(
  typed: string,
  { arguments: wanted }: ListedPrompt,
): { values: Map<string, string>; rest: string } {
  const values = new Map<string, string>();
  const words = argumentsIn(typed).filter((word) => {
    const name = wanted.find((argument) => word.startsWith(`${argument.name}=`))?.name;
    if (name) values.set(name, word.slice(name.length + 1));
    return !name;
  });
  const open = wanted.filter(({ name }) => !values.has(name));
  // Pasted code or prose keeps its lines and quotes when it is all for one argument.
  if (wanted.length === 1 && open[0] && words.length > 1)
    return { values: values.set(open[0].name, typed), rest: '' };
  for (const [at, { name }] of open.entries())
    if (words.length) values.set(name, words.splice(0, at === open.length - 1 ? words.length : 1).join(' '));
  return { values, rest: wanted.length ? words.join(' ') : typed };
}

const usageOf = (prompt: ListedPrompt): string =>
  prompt.arguments.map(({ name, required }) => (required ? name : `[${name}]`)).join(' ');

async function run(
  server: McpServer,
  prompt: ListedPrompt,
  typed: string,
  context: CommandContext,
): Promise<void> {
  const { ask, signal } = context;
  const { values, rest } = assign(typed, prompt);
  for (const { name, description, required } of prompt.arguments) {
    if (!required || values.has(name)) continue;
    if (!ask.available) throw new KiwiError(`${name} is missing. The prompt takes: ${usageOf(prompt)}`);
    const value = await ask.input({ title: description ? `${name} (${description})` : name });
    if (value === undefined) return;
    values.set(name, value);
  }
  const params = { name: prompt.name, arguments: Object.fromEntries(values) };
  const result = await server.request(`The prompt ${prompt.name}`, 'prompts/get', params, { signal });
  const messages = (Array.isArray(result.messages) ? result.messages : []).filter(isRecord);
  const isDialogue = messages.some(({ role }) => role !== 'user');
  const parts = messages.map(({ role, content }) => ({ role, ...readContent([content].flat()) }));
  const text = parts.flatMap(({ role, texts }) =>
    texts.map((said) => (isDialogue ? `${role}: ${said}` : said)),
  );
  const images = parts.flatMap((part) => part.images);
  if (!text.length && !images.length) throw new KiwiError(`The prompt ${prompt.name} came back empty.`);
  context.prompt([...text, rest].join('\n\n').trim() || 'See the image.', { images });
}

export function promptCommands(mcp: McpServers): SlashCommand[] {
  return mcp.all.flatMap((server) =>
    server.prompts.map((prompt) => ({
      name: `${typedName(server.name)}:${typedName(prompt.name)}`,
      isSkill: true,
      usage: usageOf(prompt),
      summary: prompt.description || `A prompt of the MCP server ${server.name}`,
      complete: () => prompt.arguments.map(({ name }) => `${name}=`),
      run: (args, context) => run(server, prompt, args, context),
    })),
  );
}

/** Waits for the server whose prompt `command` would be. A KiwiError says why that is down. */
export async function awaitPrompts(mcp: McpServers, command: string, signal: AbortSignal): Promise<void> {
  const server = mcp.all.find(({ name }) => command.startsWith(`${typedName(name)}:`));
  await server?.whenReady(signal);
  if (server) await unlessAborted(server.promptsListed, signal);
}
