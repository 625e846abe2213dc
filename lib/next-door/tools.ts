// Kiwi's file tools as an MCP server, for an agent that is not Kiwi's own. Every call passes the gate.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool as McpTool,
} from '@modelcontextprotocol/sdk/types.js';
import { runAction } from '../actions/action.ts';
import type { Actions } from '../actions/actions.ts';
import { openCall, stagesChanges, type ToolCall } from '../actions/call.ts';
import { runChanges } from '../actions/changes.ts';
import { fail, type Result } from '../actions/result.ts';
import type { Turn } from '../actions/turn.ts';
import { textBlock } from '../agent/history.ts';
import { KiwiError } from '../base/errors.ts';
import { redactKeys } from '../config/credentials.ts';
import { version } from '../package.ts';
import { readCall } from '../tools/calls/read-call.ts';
import { withSameNames } from '../tools/calls/same-name.ts';
import { builtInTool } from '../tools/index.ts';
import { definitionOf, namesOf, type Tool } from '../tools/tool.ts';
import { editorState } from './editor-state.ts';

/** What the server's calls belong to. */
export interface ToolHost {
  /** Asked for at each call, as the conversation may have been replaced. */
  actions(): Actions;
  /** Awaited before each call. */
  ready?(): Promise<void>;
  /** Gives `run` the turn that the call is part of. `cancelled` aborts if the client gives up on the call. */
  inTurn(call: ToolCall, cancelled: AbortSignal, run: (turn: Turn) => Promise<Result>): Promise<Result>;
}

const READING = ['read_file', 'grep', 'show'];
const CHANGING = ['edit_file', 'multi_edit', 'write_file', 'lsp'];
const TOOLS = [...[...READING, ...CHANGING].map(builtInTool), editorState];

const INSTRUCTIONS =
  "These tools work on the user's Neovim. Prefer them to your own for reading, searching and changing files: " +
  'they see unsaved text, the user reviews each change in the editor and can undo it, and the result lists the ' +
  'new diagnostics. When the user says "this" or "here", call editor_state. If the user or a rule refuses a ' +
  'change, do not make it with another tool.';

/** Clients that take progress as a sign of life then wait for as long as the user takes to decide. */
const HEARTBEAT_MS = 10_000;

function listed(tool: Tool): McpTool {
  const { name, description, input_schema } = definitionOf(tool);
  const annotations = { readOnlyHint: !CHANGING.includes(name), openWorldHint: false };
  // Claude Code would otherwise hide it until its model searches for it.
  const _meta = { 'anthropic/alwaysLoad': true };
  return { name, description, inputSchema: input_schema as McpTool['inputSchema'], annotations, _meta };
}

async function open(actions: Actions, name: string, input: unknown): Promise<ToolCall> {
  const tool = TOOLS.find((each) => each.name === name);
  if (!tool) throw new KiwiError(`There is no such tool. Use ${TOOLS.map(({ name }) => name).join(', ')}.`);
  const { dirs, workspace } = actions.conversation.project;
  const isUnsaved = async (path: string): Promise<boolean> =>
    (await workspace.unsaved()).some((document) => document.path === path);
  const meant = await withSameNames(readCall(tool, input, dirs), dirs, isUnsaved);
  if (!TOOLS.includes(meant.tool)) throw new KiwiError(`${name} cannot do that. Use a tool of your own.`);
  return { ...openCall(actions, meant.tool, meant.input), notes: meant.notes };
}

async function run(actions: Actions, turn: Turn, call: ToolCall): Promise<Result> {
  const [result] = (
    stagesChanges(call) ? await runChanges(actions, turn, [call]) : [await runAction(actions, turn, call)]
  ) as [Result];
  const late = await actions.late.take(turn).catch(() => undefined);
  return late ? { ...result, content: [...result.content, textBlock(late)] } : result;
}

async function answer(host: ToolHost, name: string, input: unknown, signal: AbortSignal): Promise<Result> {
  let call: ToolCall | undefined;
  try {
    await host.ready?.();
    const actions = host.actions();
    const opened = await open(actions, name, input);
    call = opened;
    return await host.inTurn(opened, signal, (turn) => run(actions, turn, opened));
  } catch (error) {
    return fail(call?.live ?? host.actions().actor.transcript.add('tool', { title: name }), error, signal);
  }
}

const forClient = ({ content, isError }: Result): CallToolResult => ({
  isError,
  content: content.map((block) =>
    block.type === 'text'
      ? { type: 'text', text: redactKeys(block.text) }
      : { type: 'image', data: block.data, mimeType: block.mediaType },
  ),
});

/** A server for one client. `connect` it to any of the SDK's transports. */
export function toolServer(host: ToolHost): Server {
  const server = new Server(
    { name: 'kiwi', version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: TOOLS.filter((tool) => host.actions().isOn(namesOf(tool))).map(listed),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const heartbeat = setInterval(() => {
      if (progressToken === undefined) return;
      const beat = { progressToken, progress: ++progress };
      sendNotification({ method: 'notifications/progress', params: beat }).catch(() => {});
    }, HEARTBEAT_MS);
    try {
      return forClient(await answer(host, params.name, params.arguments ?? {}, signal));
    } finally {
      clearInterval(heartbeat);
    }
  });
  return server;
}
