import { dirname } from 'node:path';
import { untilAborted } from '../base/abort.ts';
import type { AgentFile } from '../config/agents.ts';
import type { Settings } from '../config/settings-schema.ts';
import type { Host } from '../core/host.ts';
import type { Transcript } from '../core/transcript.ts';
import type { Frame, SegmentChange } from '../history/format.ts';
import type { Call, Effect, Policy } from '../policy/effects.ts';
import { judge, visibleTo } from '../policy/gate.ts';
import type { Mode } from '../protocol/messages.ts';
import { definitionOf, type Subagents, type ToolContext } from '../tools/tool.ts';
import { SeenFiles } from '../workspace/seen.ts';
import { WorkspaceView } from '../workspace/view.ts';
import { cleaned, type History, noteBlock } from './history.ts';
import { imagesToKeep } from './images.ts';
import { instructions, MODE_NOTES } from './instructions.ts';
import { type NoteSource, ProjectNotes } from './project-notes.ts';
import { isListed, Toolbox } from './toolbox.ts';

/** What holds for one turn. Subagents that the turn waits for share it. */
export interface Turn {
  signal: AbortSignal;
  /** The user answered `a`. */
  asWork?: boolean;
  /** Once the user has been asked about unsaved buffers: those that they agreed to save. */
  savable?: string[];
}

/** How a subagent differs from the main agent. */
export interface Role {
  name: string;
  prompt: string;
  file?: AgentFile;
  /** Whether it may have the tool with this own name. */
  has(tool: string): boolean;
  explore?: { web: boolean };
}

export interface AgentParts {
  history: History;
  transcript: Transcript;
  todos: ToolContext['todos'];
  role?: Role;
  subagents?(turn: Turn): Subagents;
}

/** One model at work, the main one or a subagent: what it may do, and what it has been told. */
export class Agent {
  readonly history: History;
  readonly transcript: Transcript;
  readonly toolbox: Toolbox;
  seen = new SeenFiles();
  private notes: ProjectNotes;
  private toldMode?: Mode;
  private framed = false;

  constructor(
    readonly host: Host,
    readonly parts: AgentParts,
  ) {
    this.history = parts.history;
    this.transcript = parts.transcript;
    this.notes = new ProjectNotes(host.services.dirs);
    this.toolbox = new Toolbox(host.services.mcp, (names) => {
      const [name = ''] = names;
      const listed =
        isListed(host.services.settings.agent?.tools, names) && isListed(parts.role?.file?.tools, names);
      return listed && !host.switchedOff.has(name) && (parts.role?.has(name) ?? true);
    });
  }

  get settings(): Settings {
    const { current } = this.host.services.settings;
    const model = this.parts.role?.file?.model;
    return model ? { ...current, model } : current;
  }

  /** The policy as it is at this moment, for a call to the tool with these names. */
  policy(names: readonly string[], turn?: Turn): Policy {
    const { dirs, settings, skills } = this.host.services;
    const { file, explore } = this.parts.role ?? {};
    const { mode } = settings.current;
    return {
      dirs,
      // `a` answers questions. It does not lift what `plan` denies.
      mode: turn?.asWork && mode === 'ask' ? 'work' : mode,
      flags: this.host.options.flags,
      rules: file ? settings.rulesWith(file) : settings.current,
      switchedOff: new Set(this.toolbox.isOn(names) ? [] : names.slice(0, 1)),
      skillFolders: skills.folders,
      explore,
    };
  }

  /** The workspace as a call with these names and effects may see it. */
  view(call: Call): WorkspaceView {
    const policy = { ...this.policy(call.names), switchedOff: new Set<string>() };
    return new WorkspaceView(this.host.workspace, policy.dirs, visibleTo(call, policy));
  }

  /** The same, for a search of `root`. */
  searchView(names: readonly string[], root: string): WorkspaceView {
    return this.view({ names, effects: [{ kind: 'read', path: root, search: true }] });
  }

  /** Has the instructions and tools put together again for the next request. */
  reframe(): void {
    this.framed = false;
  }

  /**
   * Puts the waiting prompts and news in front of the model, and returns the frame to send them in. `take` is
   * the last thing waited for, so that no prompt can slip in without it.
   */
  async prepare(signal: AbortSignal, take?: () => Promise<void>): Promise<Frame> {
    if (!this.framed || this.history.frame?.identity !== this.identity()) {
      const frame = await untilAborted(this.buildFrame(), signal);
      // A resumed conversation keeps its segment, and so its cache and thinking, when nothing has changed.
      if (JSON.stringify(frame) !== JSON.stringify(this.history.frame)) this.history.startSegment(frame);
      this.framed = true;
    }
    await take?.();
    const { mode } = this.settings;
    if (mode !== this.toldMode && !this.parts.role?.explore) this.history.queue(noteBlock(MODE_NOTES[mode]));
    this.toldMode = mode;
    this.history.deliver();
    const frame = this.history.frame as Frame;
    const keepImages = imagesToKeep(this.history.images);
    if (keepImages !== undefined) {
      this.history.startSegment(frame, { keepImages });
      this.transcript.notice(
        `One request can hold only so many images. The model keeps the latest ${keepImages}.`,
      );
    }
    return frame;
  }

  async startSegment(change: SegmentChange, signal: AbortSignal): Promise<void> {
    const frame = await untilAborted(this.buildFrame(), signal);
    if (change.compact) {
      this.seen = new SeenFiles();
      this.notes = new ProjectNotes(this.host.services.dirs);
      this.toldMode = undefined;
    }
    this.history.startSegment(frame, change);
  }

  /** Passes on the instructions of the subfolders that these effects touch for the first time. */
  async noticeFolders(effects: Effect[]): Promise<void> {
    for (const effect of effects) {
      if (effect.kind !== 'read' && effect.kind !== 'write') continue;
      const notes = await this.notes.newFor(dirname(effect.path), this.noteSource());
      if (notes.length) this.history.queue(...notes.map(noteBlock));
    }
  }

  private identity(): string {
    const { provider, model, baseUrl } = this.settings;
    return cleaned(
      JSON.stringify([
        provider,
        model,
        baseUrl && new URL(baseUrl).host,
        this.host.services.settings.agent?.path,
      ]),
    );
  }

  private noteSource(): NoteSource {
    const names = ['read_file', 'read'];
    const policy = { ...this.policy(names), switchedOff: new Set<string>() };
    return {
      workspace: this.host.workspace,
      warn: this.host.warn,
      refusal(path) {
        const { decision, reason } = judge({ names, effects: [{ kind: 'read', path }] }, policy);
        return decision === 'allow' ? undefined : reason;
      },
    };
  }

  private async buildFrame(): Promise<Frame> {
    const { services } = this.host;
    const { role } = this.parts;
    const tools = (await this.toolbox.toSend(this.settings)).map(definitionOf);
    const system = instructions(services, {
      role: role ? [role.prompt, role.file?.prompt] : [services.settings.agent?.prompt],
      deferred: this.toolbox.unsent(tools).map(({ name }) => name),
      projectNotes: await this.notes.atStart(this.noteSource()),
    });
    return cleaned({ identity: this.identity(), system, tools });
  }
}
