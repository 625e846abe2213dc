// Which tools an agent has, which of them are sent in full, and which one a call means.
import { KiwiError } from '../base/errors.ts';
import type { Settings } from '../config/settings-schema.ts';
import type { McpServers } from '../mcp/servers.ts';
import type { ToolDefinition } from '../models/model.ts';
import { namesTool } from '../policy/gate.ts';
import { findMcpTool, mcpTools } from '../tools/extensions/mcp-tools.ts';
import { builtInTools, findBuiltInTool } from '../tools/index.ts';
import { namesOf, type Tool } from '../tools/tool.ts';

/** How long a segment waits for the server of a pinned MCP tool. */
const PINNED_WAIT_MS = 3000;

export class Toolbox {
  constructor(
    private readonly mcp: McpServers,
    readonly isOn: (names: readonly string[]) => boolean,
  ) {}

  /** The tools whose definitions go into a new segment. */
  async toSend(settings: Settings): Promise<Tool[]> {
    const pinned = settings.pinnedTools;
    const servers = pinned.flatMap((pattern) => /^@([^/]+)/.exec(pattern)?.[1] ?? []);
    if (servers.length) await this.mcp.ready(servers, PINNED_WAIT_MS);
    const isPinned = (tool: Tool): boolean => pinned.some((pattern) => namesTool(pattern, namesOf(tool)));
    const wanted = [
      ...builtInTools.filter((tool) => !tool.deferred || isPinned(tool)),
      ...mcpTools(this.mcp, settings).filter(isPinned),
    ];
    return wanted.filter((tool) => this.isOn(namesOf(tool)));
  }

  /** The built-in tools that are on and not among `sent`: the rare ones, and any that was switched on since. */
  unsent(sent: readonly ToolDefinition[]): Tool[] {
    return builtInTools.filter(
      (tool) => !sent.some(({ name }) => name === tool.name) && this.isOn(namesOf(tool)),
    );
  }

  /** A tool that is off is found too, so that the gate can say why it is refused. */
  async find(name: string, signal: AbortSignal): Promise<Tool> {
    const tool = findBuiltInTool(name) ?? (await findMcpTool(this.mcp, name, signal));
    if (!tool) throw new KiwiError(`There is no tool "${name}". Look for one with tool_search.`);
    return tool;
  }
}
