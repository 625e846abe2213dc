import { Actions, type Actor } from '../actions/actions.ts';
import { untilAborted } from '../base/abort.ts';
import type { Settings } from '../config/settings-schema.ts';
import type { Conversation } from '../core/conversation.ts';
import type { Transcript } from '../core/transcript.ts';
import type { Frame, SegmentChange } from '../history/format.ts';
import { Instructions } from '../instructions/instructions.ts';
import { briefingsUpFront } from '../mcp/briefings.ts';
import { chosenModel } from '../models/choice.ts';
import type { Effect } from '../policy/effects.ts';
import { definitionOf } from '../tools/tool.ts';
import { SeenFiles } from '../workspace/seen.ts';
import { News } from './context/news.ts';
import { cleaned, type History, noteBlock } from './history.ts';
import { imagesToKeep } from './images.ts';
import { instructions, modeNote } from './instructions.ts';
import { noteReader } from './note-reader.ts';
import { Toolbox } from './toolbox.ts';

export interface AgentParts extends Actor {
  history: History;
}

/** One model at work, the main one or a subagent: what it has been told. */
export class Agent {
  readonly history: History;
  readonly transcript: Transcript;
  readonly toolbox: Toolbox;
  readonly actions: Actions;
  readonly news = new News(this);
  notes: Instructions;
  private toldMode?: string;
  readonly briefed = new Set<string>();
  private framed = false;

  constructor(
    readonly conversation: Conversation,
    readonly parts: AgentParts,
  ) {
    const { dirs } = conversation.project;
    this.history = parts.history;
    this.transcript = parts.transcript;
    this.notes = new Instructions(dirs);
    this.actions = new Actions(conversation, {
      ...parts,
      deferredTools: () => this.toolbox.unsent(this.history.frame?.tools ?? []),
    });
    this.toolbox = new Toolbox(this.actions.services.mcp, this.actions.isOn);
  }

  get settings(): Settings {
    return this.actions.settings;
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
      const frame = await untilAborted(this.buildFrame(signal), signal);
      // A resumed conversation keeps its segment, and so its cache and thinking, when nothing has changed.
      if (JSON.stringify(frame) !== JSON.stringify(this.history.frame)) this.history.startSegment(frame);
      this.framed = true;
    }
    await take?.();
    const { project, requests } = this.conversation;
    const mode = modeNote(this.settings.mode, project.options.flags, requests.available);
    if (mode !== this.toldMode && !this.parts.role?.explore) this.history.queue(noteBlock(mode));
    this.toldMode = mode;
    this.briefOnServers();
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

  /** The frame that the next request would have. It asks nothing, and starts no segment. */
  async nextFrame(): Promise<Frame> {
    return (this.framed && this.history.frame) || this.buildFrame();
  }

  async startSegment(change: SegmentChange, signal: AbortSignal): Promise<void> {
    const frame = await untilAborted(this.buildFrame(signal), signal);
    if (change.compact || change.withdraw) {
      this.actions.seen = new SeenFiles();
      this.notes.forgetLater();
      this.toldMode = undefined;
      this.briefed.clear();
    }
    this.history.startSegment(frame, change);
  }

  /** Passes on the instructions for the folders and files that these effects touch for the first time. */
  async noticeFolders(effects: Effect[], signal: AbortSignal): Promise<void> {
    for (const effect of effects) {
      if (effect.kind !== 'read' && effect.kind !== 'write') continue;
      const notes = await this.notes.newFor(effect.path, () => noteReader(this.actions, signal));
      if (notes.length) this.history.queue(...notes.map(noteBlock));
    }
  }

  private briefOnServers(): void {
    const sent = this.history.frame?.tools.map(({ name }) => name) ?? [];
    for (const briefing of briefingsUpFront(this.actions.services.mcp, this.actions.isOn, sent)) {
      if (!this.briefed.has(briefing)) this.history.queue(noteBlock(briefing));
      this.briefed.add(briefing);
    }
  }

  private identity(): string {
    const { provider, model, baseUrl } = chosenModel(this.settings);
    return cleaned(
      JSON.stringify([
        provider,
        model,
        baseUrl && new URL(baseUrl).host,
        this.conversation.services.settings.agent?.path,
      ]),
    );
  }

  private async buildFrame(signal?: AbortSignal): Promise<Frame> {
    const { services } = this.actions;
    const { role } = this.parts;
    const tools = (await this.toolbox.toSend(this.settings)).map(definitionOf);
    const system = instructions(services, {
      role: role
        ? [role.prompt, role.file?.prompt]
        : [
            services.settings.agent?.prompt,
            this.actions.isOn(['task', 'subagent']) ? services.settings.agents.index() : '',
          ],
      editTool: tools.some(({ name }) => name === 'apply_patch') ? 'apply_patch' : 'edit_file',
      deferred: this.toolbox.unsent(tools).map(({ name }) => name),
      projectNotes: await this.notes.atStart(
        noteReader(this.actions, signal),
        [role ? role.file : services.settings.agent].filter((file) => file !== undefined),
      ),
    });
    return cleaned({ identity: this.identity(), system, tools });
  }
}
