// Which tools an agent has, which of them are sent in full, and which one a call means.

import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { nearestNames } from '../base/text/similar.ts';
import type { Settings } from '../config/settings-schema.ts';
import { toolsForClaudeName } from '../dialects/claude.ts';
import { DIALECTS } from '../dialects/table.ts';
import type { McpServers } from '../mcp/servers.ts';
import { chosenModel } from '../models/choice.ts';
import type { ToolDefinition } from '../models/model.ts';
import { namesTool } from '../policy/gate.ts';
import { findMcpTool, mcpTools } from '../tools/extensions/mcp-tools.ts';
import { builtInTools, findCalledTool } from '../tools/index.ts';
import { applyPatch } from '../tools/patch/apply-patch.ts';
import { namesOf, type Tool, wireName } from '../tools/tool.ts';

/** How long a segment waits for the server of a pinned MCP tool. */
const PINNED_WAIT_MS = 3000;

const EDIT_TOOLS = ['write_file', 'edit_file', 'multi_edit', 'delete_file'];
/** Models that were trained to change files with apply_patch. */
const PATCH_WRITERS = /(?<![a-z])(gpt|codex)/i;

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
    const patches = this.offersPatch(settings);
    const isUsual = ({ name, deferred }: Tool): boolean =>
      patches && [...EDIT_TOOLS, applyPatch.name].includes(name) ? name === applyPatch.name : !deferred;
    const wanted = [
      ...builtInTools.filter((tool) => isUsual(tool) || isPinned(tool)),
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
    const tool =
      findCalledTool(name) ??
      (await findMcpTool(this.mcp, name, signal)) ??
      (name.startsWith('mcp__') && (await findMcpTool(this.mcp, toolsForClaudeName(name)[0] ?? '', signal)));
    if (tool) return tool;
    const known = [...builtInTools, ...mcpTools(this.mcp)].filter((each) => this.isOn(namesOf(each)));
    const spellings = new Map(
      known.flatMap((each) =>
        [wireName(each), ...(DIALECTS[each.name]?.claude ?? [])].map((spelled) => [spelled, wireName(each)]),
      ),
    );
    const near = [...new Set(nearestNames(name, [...spellings.keys()]).map((each) => spellings.get(each)))];
    throw new KiwiError(
      `There is no tool "${oneLine(name)}". ${near.length ? `The nearest: ${near.join(', ')}. ` : ''}Look for one with tool_search.`,
    );
  }

  /** Not where the user's settings tell the edit tools from apply_patch: they would stop meaning what they did. */
  private offersPatch(settings: Settings): boolean {
    if (!PATCH_WRITERS.test(chosenModel(settings).model)) return false;
    const isTrusted = (tool: Tool): boolean =>
      settings.allowedTools.some((pattern) => namesTool(pattern, namesOf(tool)));
    return [applyPatch, ...builtInTools.filter(({ name }) => EDIT_TOOLS.includes(name))].every(
      (tool) => this.isOn(namesOf(tool)) && (isTrusted(applyPatch) || !isTrusted(tool)),
    );
  }
}
