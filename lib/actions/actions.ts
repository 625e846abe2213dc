import type { AgentFile } from '../config/agents.ts';
import type { Settings } from '../config/settings-schema.ts';
import type { Conversation } from '../core/conversation.ts';
import type { Transcript } from '../core/transcript.ts';
import type { McpServers } from '../mcp/servers.ts';
import type { Call, Policy } from '../policy/effects.ts';
import { namesTool, visibleTo } from '../policy/gate.ts';
import { builtInTool } from '../tools/index.ts';
import type { Services, Subagents, Tool, ToolContext } from '../tools/tool.ts';
import { namesOf } from '../tools/tool.ts';
import { SeenFiles } from '../workspace/seen.ts';
import { WorkspaceView } from '../workspace/view.ts';
import { LateDiagnostics } from './late.ts';
import type { Turn } from './turn.ts';

/** How a subagent differs from the main agent. */
export interface Role {
  name: string;
  prompt: string;
  file?: AgentFile;
  /** Whether it may have the tool with this own name. */
  has(tool: string): boolean;
  explore?: { web: boolean };
}

/** Whoever acts: one of Kiwi's agents, an outside one, or the user. */
export interface Actor {
  transcript: Transcript;
  todos: ToolContext['todos'];
  role?: Role;
  /** It runs its commands itself, outside Kiwi's sandbox. */
  isUnconfined?: boolean;
  /** For a subagent with servers of its own. */
  mcp?: McpServers;
  subagents?(turn: Turn): Subagents;
  deferredTools?(): Tool[];
}

/** An agent's `tools` list need not name these: two only lead to other tools, and a mention is the user's own. */
const ALWAYS_LISTED = ['tool_search', 'use_tool', 'mention'];

/** Besides rules. The only mode that a file can ask for is `plan`. */
const SUBAGENT_SETTINGS = ['model', 'effort', 'maxSteps', 'mode'];

/** Whether an agent's `tools` list has the tool with these names. */
export function isListed(patterns: readonly string[] | undefined, names: readonly string[]): boolean {
  return (
    !patterns ||
    ALWAYS_LISTED.includes(names[0] ?? '') ||
    patterns.some((pattern) => namesTool(pattern, names))
  );
}

/**
 * What one actor may do in a conversation, and what it has seen. It is the key to the only door to effects:
 * `openCall`, then `runAction` or `runChanges`.
 */
export class Actions {
  seen = new SeenFiles();
  readonly late = new LateDiagnostics(this);

  constructor(
    readonly conversation: Conversation,
    readonly actor: Actor,
  ) {}

  get services(): Services {
    const { services } = this.conversation;
    return { ...services, mcp: this.actor.mcp ?? services.mcp };
  }

  get settings(): Settings {
    const { current } = this.conversation.project.settings;
    const own = [...(this.actor.role?.file?.values ?? [])].filter(([key]) => SUBAGENT_SETTINGS.includes(key));
    return own.length ? { ...current, ...Object.fromEntries(own) } : current;
  }

  /** Whether the actor has the tool with these names. */
  readonly isOn = (names: readonly string[]): boolean => {
    const { settings, switchedOff } = this.conversation.project;
    const { role } = this.actor;
    const [name = ''] = names;
    const listed = isListed(settings.agent?.tools, names) && isListed(role?.file?.tools, names);
    return listed && !switchedOff.has(name) && (role?.has(name) ?? true);
  };

  /** The policy as it is at this moment, for a call to the tool with these names. */
  policy(names: readonly string[], turn?: Turn): Policy {
    const { dirs, settings, skills, options } = this.conversation.project;
    const { file, explore } = this.actor.role ?? {};
    const { mode } = this.settings;
    return {
      dirs,
      // `a` answers questions. It does not lift what `plan` denies.
      mode: turn?.asWork && mode !== 'plan' ? 'work' : mode,
      sandboxed:
        mode === 'auto' && !explore && !this.actor.isUnconfined && this.conversation.jobs.sandbox.confines,
      flags: options.flags,
      rules: file ? settings.rulesWith(file) : settings.current,
      switchedOff: new Set(this.isOn(names) ? [] : names.slice(0, 1)),
      skillFolders: skills.folders,
      explore,
    };
  }

  /** The workspace as a call with these names and effects may see it. */
  view(call: Call): WorkspaceView {
    const policy = { ...this.policy(call.names), switchedOff: new Set<string>() };
    return new WorkspaceView(this.conversation.project.workspace, policy.dirs, visibleTo(call, policy));
  }

  /** The same, for a search of `root`. */
  searchView(names: readonly string[], root: string): WorkspaceView {
    return this.view({ names, effects: [{ kind: 'read', path: root, search: true }] });
  }

  /** Whether the model may hear what is in a file without asking, such as its diagnostics. */
  mayRead(): (path: string) => boolean {
    return this.searchView(namesOf(builtInTool('read_file')), this.conversation.project.dirs.project).visible;
  }
}
