import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import type { SettingsStore } from '../config/settings.ts';
import { type McpListener, McpServers } from '../mcp/servers.ts';
import { hasModel } from '../models/provider.ts';
import type { Flags } from '../policy/effects.ts';
import { Skills } from '../skills/skills.ts';
import { disk } from '../workspace/disk.ts';
import type { Language } from '../workspace/language.ts';
import type { Recorder } from '../workspace/snapshot/recorder.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { WorkingFolder } from './folder.ts';

/** Language servers for when there is no editor. */
export interface HiddenEditor {
  /** Starts it if need be. */
  language(): Promise<Language>;
  /** The disk with its servers looking on, while it runs. */
  workspace(): Workspace | undefined;
}

const MAX_SKIPPED = 5;

export interface ProjectOptions {
  dirs: ProjectDirs;
  settings: SettingsStore;
  flags: Flags;
  /** False where nobody can ever answer, as under -p. While nobody is attached, requests only wait. */
  interactive: boolean;
  /** Kiwi only lends its tools. The agent that uses them starts its own MCP servers, and has its own session. */
  isNextDoor?: boolean;
  hidden: HiddenEditor;
  /** For @pane: the recent output of the neighbouring tmux shell. A KiwiError says why there is none. */
  paneOutput(): Promise<string>;
}

/** What lives as long as the process, whichever conversation it holds. */
export class Project {
  readonly dirs: ProjectDirs;
  readonly folder: WorkingFolder;
  readonly settings: SettingsStore;
  readonly skills: Skills;
  readonly mcp: McpServers;
  /** Own names of the tools that /tools has switched off. */
  readonly switchedOff = new Set<string>();
  editorWorkspace: Workspace | undefined;
  private recording?: Promise<Recorder>;

  constructor(
    readonly options: ProjectOptions,
    private readonly listener: McpListener,
  ) {
    this.dirs = options.dirs;
    this.folder = new WorkingFolder(this.dirs);
    this.settings = options.settings;
    this.skills = new Skills(this.dirs, this.settings.trust);
    this.settings.agents.reload();
    this.settings.trust.onChange(() => {
      const { agent } = this.settings;
      if (agent && !agent.acp) this.mcp.start(agent);
    });
    this.mcp = new McpServers(this.dirs, this.settings.trust, listener);
  }

  /** What notices programs' changes to the files. It copies nothing until it is warmed or used. */
  recorder(): Promise<Recorder> {
    this.recording ??= import('../workspace/snapshot/recorder.ts').then(
      ({ Recorder }) => new Recorder(this.dirs.project, () => this.workspace),
    );
    return this.recording;
  }

  /** At the end of a turn: records what programs changed unannounced. */
  async settle(): Promise<void> {
    await (await this.recording)?.settle();
  }

  async close(): Promise<void> {
    await Promise.all([this.mcp.close(), this.recording?.then((recorder) => recorder.close())]);
  }

  /** The buffers of an editor while there is one, else the disk. */
  get workspace(): Workspace {
    return this.editorWorkspace ?? this.options.hidden.workspace() ?? disk;
  }

  /** Whether there is anything to answer a prompt. */
  get canAnswer(): boolean {
    return Boolean(this.settings.agent?.acp) || hasModel(this.settings.current);
  }

  async language(): Promise<Language> {
    return this.workspace.language ?? this.options.hidden.language();
  }

  /** Names the files of other programs and of the project that could not be read. */
  warnOfSkipped(): void {
    const skills = this.skills.skipped.flatMap(({ path, source, reason }) =>
      source === 'user' ? [] : { file: path, why: reason },
    );
    const lines = [...skills, ...this.settings.agents.skipped]
      .filter(({ why }) => !why.includes('has the same name'))
      .map(({ file, why }) =>
        why.includes(file) ? why : `${displayPath(this.dirs, file)} is skipped, as ${why}.`,
      );
    if (lines.length > MAX_SKIPPED) lines.splice(MAX_SKIPPED, Infinity, 'More are skipped: see /context.');
    if (lines.length) this.listener.onWarning(lines.join('\n\n'));
  }

  /** Shows the agent file's warnings, and connects to its MCP servers and those of mcp.json. */
  startAgentFile(): void {
    const { agent } = this.settings;
    for (const warning of agent?.warnings ?? []) this.listener.onWarning(warning);
    if (!this.options.isNextDoor && !agent?.acp) this.mcp.start(agent);
  }
}
