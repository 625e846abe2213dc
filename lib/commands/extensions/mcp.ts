import { unlessAborted } from '../../base/abort.ts';
import { KiwiError } from '../../base/errors.ts';
import { displayPath } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import { quotedWords } from '../../base/text/words.ts';
import { mcpFile, readEntries, saveEntry } from '../../mcp/config.ts';
import { parseEntry } from '../../mcp/entry.ts';
import { typedName } from '../../mcp/names.ts';
import type { McpServer } from '../../mcp/server.ts';
import type { Services } from '../../tools/tool.ts';
import type { CommandContext } from '../command.ts';
import { actionOnOne, commandWith, confirm, firstWord } from './actions.ts';
import { login, logout } from './mcp-login.ts';

const ADD_USAGE =
  '/mcp add NAME [VAR=VALUE...] COMMAND [ARGS...], or /mcp add NAME URL [http|sse] ["Header: value"...]';
const CONNECTING_WAIT_MS = 10_000;
const SHOWN_LINES = 200;

const names = ({ mcp }: Services): string[] => mcp.all.map(({ name }) => name);

const remoteNames = ({ mcp }: Services): string[] =>
  mcp.all.filter(({ authorizer }) => authorizer).map(({ name }) => name);

function statusLine({ name, source: { file }, status }: McpServer, { dirs }: Services): string {
  return `**${name}**${file === mcpFile() ? '' : ` (from \`${displayPath(dirs, file)}\`)`}: ${status}`;
}

/** The first of many lines, and how many more there are. */
function section(heading: string, lines: string[]): string {
  const more = lines.length > SHOWN_LINES ? [`and ${lines.length - SHOWN_LINES} more`] : [];
  const items = [...lines.slice(0, SHOWN_LINES), ...more].map((line) => `- ${line}`);
  return lines.length ? `${heading}:\n\n${items.join('\n')}` : '';
}

/** Under -p the servers have only just been started, and no news of them would follow. */
async function settle({ ask, mcp, signal }: CommandContext): Promise<void> {
  if (!ask.available) await unlessAborted(mcp.ready(['*'], CONNECTING_WAIT_MS), signal);
}

async function list(context: CommandContext): Promise<void> {
  const { mcp, dirs } = context;
  mcp.reload();
  await settle(context);
  const lines = mcp.all.map((server) => `- ${statusLine(server, context)}`);
  for (const { file, why } of mcp.passedOver)
    if (!mcp.fileProblems.includes(why)) lines.push(`- \`${displayPath(dirs, file)}\`: ${why}`);
  const hint = mcp.fileProblems.length
    ? 'An mcp.json could not be read: mend it, and run `/mcp` again.'
    : lines.length
      ? '`/mcp show NAME` lists its tools and its log.'
      : 'No MCP server is set up. `/mcp add` adds one.';
  context.say(`${lines.join('\n')}\n\n${hint} Your own file is \`${displayPath(dirs, mcpFile())}\`.`.trim());
}

async function show(name: string, context: CommandContext): Promise<void> {
  const server = context.mcp.get(name);
  await settle(context);
  await unlessAborted(server.promptsListed, context.signal);
  const resources = server.hasResources ? await unlessAborted(server.resources(), context.signal) : [];
  const { tools, withheld, prompts, instructions, notes, log } = server;
  const prefix = `${typedName(name)}:`;
  const logLines = log
    .split('\n')
    .slice(-30)
    .map((line) => `    ${oneLine(line, 300)}`);
  const parts = [
    statusLine(server, context),
    ...notes,
    section('Tools', [
      ...tools.map(
        (tool) => `\`${tool.name}\`${tool.readOnly ? ' (read-only)' : ''}: ${oneLine(tool.description)}`,
      ),
      ...[...withheld].map(([tool, key]) => `\`${tool}\`: switched off by "${key}"`),
    ]),
    section(
      'Prompts',
      prompts.map((prompt) => `\`/${prefix}${typedName(prompt.name)}\` ${oneLine(prompt.description)}`),
    ),
    section(
      'Resources',
      resources.map(({ uri, description }) => `\`@${prefix}${uri}\` ${oneLine(description)}`),
    ),
    instructions && `It tells the model: ${oneLine(instructions, 300)}`,
    log && `Its log ends:\n\n${logLines.join('\n')}`,
  ];
  context.say(parts.filter(Boolean).join('\n\n'));
}

function pairs(words: string[], separator: string): Record<string, string> | undefined {
  if (!words.length) return undefined;
  return Object.fromEntries(
    words.map((word) => {
      const at = word.indexOf(separator);
      if (at < 1) throw new KiwiError(`Put each header in quotes, as "Name: value". Use ${ADD_USAGE}`);
      return [word.slice(0, at).trim(), word.slice(at + 1).trim()];
    }),
  );
}

function entryFrom(line: string): object {
  const words = quotedWords(line.replace(/^--\s/, ''));
  if (!words) throw new KiwiError('A quote is not closed.');
  const [url = '', ...rest] = words;
  if (/^\w+:\/\//.test(url)) {
    const typed = rest.find((word) => word === 'http' || word === 'sse');
    const type = typed ?? (/\/sse\/?(\?|$)/.test(url) ? 'sse' : 'http');
    return {
      url,
      type,
      headers: pairs(
        rest.filter((word) => word !== typed),
        ':',
      ),
    };
  }
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  if (start < 0) throw new KiwiError(`Use ${ADD_USAGE}`);
  return { command: words[start], args: words.slice(start + 1), env: pairs(words.slice(0, start), '=') };
}

async function add(args: string, context: CommandContext): Promise<void> {
  const { ask, mcp } = context;
  const [typedName, typedLine] = firstWord(args);
  if (!typedLine && !ask.available) throw new KiwiError(`Use ${ADD_USAGE}`);
  const name = typedName || (await ask.input({ title: 'Name of the MCP server' }))?.trim();
  if (!name) return;
  if (readEntries().has(name) || mcp.find(name))
    throw new KiwiError(`There is an MCP server ${name} already. Remove it first, or take another name.`);
  const line = typedLine || (await ask.input({ title: `Command or URL of ${name}` }))?.trim();
  if (!line) return;
  const entry = entryFrom(line);
  try {
    parseEntry(name, entry);
  } catch (error) {
    throw error instanceof KiwiError ? new KiwiError(`${name} was not added, as ${error.message}.`) : error;
  }
  saveEntry(name, JSON.parse(JSON.stringify(entry)));
  mcp.reload();
  context.say(`Added ${name}. It is connecting.`);
}

async function remove(name: string, context: CommandContext): Promise<void> {
  const { mcp } = context;
  mcp.reload();
  const { file } = mcp.get(name).source;
  if (file !== mcpFile())
    throw new KiwiError(`${name} comes from ${displayPath(context.dirs, file)}. Remove it there.`);
  if (!(await confirm(`Remove ${name} and its settings from mcp.json?`, 'Remove', context))) return;
  saveEntry(name, undefined);
  mcp.reload();
  context.tell(`The user removed the MCP server ${name}; its tools are gone.`);
  context.say(`Removed ${name}.`);
}

function restart(name: string, { mcp, say }: CommandContext): void {
  const server = mcp.restart(name);
  say(server.state === 'off' ? `${name} is switched off in its entry.` : `Restarting ${name}.`);
}

export const mcpCommand = commandWith(
  {
    name: 'mcp',
    usage: '[show|add|login|logout|restart|remove] [NAME]',
    summary: 'List and change MCP servers',
  },
  {
    list: { run: (_args, context) => list(context) },
    show: actionOnOne('Show which MCP server?', names, show),
    add: { run: add },
    login: actionOnOne('Log in to which MCP server?', remoteNames, login),
    logout: actionOnOne('Log out of which MCP server?', remoteNames, logout),
    restart: actionOnOne('Restart which MCP server?', names, restart),
    remove: actionOnOne('Remove which MCP server?', names, remove),
  },
);
