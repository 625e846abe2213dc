import { AcpBackend } from '../acp/backend.ts';
import { KiwiBackend } from '../agent/backend.ts';
import { UsageError } from '../base/errors.ts';
import { findProjectDirs, type ProjectDirs } from '../base/project-dirs.ts';
import type { Backend } from '../core/backend.ts';
import type { Conversation } from '../core/conversation.ts';
import { Core, type CoreOptions } from '../core/core.ts';
import type { HiddenEditor, ProjectOptions } from '../core/project.ts';
import { readLabel } from '../history/label.ts';
import { findConversation, listConversations } from '../history/saved.ts';
import { requireModel } from '../models/provider.ts';
import { recoverCheckpoints } from '../workspace/checkpoints/recovery.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { openSettings } from './open-settings.ts';
import type { Options } from './options.ts';

export interface Surroundings
  extends Pick<ProjectOptions, 'isNextDoor'>,
    Partial<Pick<CoreOptions, 'createBackend'>> {
  cwd: string;
  /** Whether there is someone to ask. */
  interactive: boolean;
  /** Nobody is there to go through the first-run set-up. */
  needsModel?: boolean;
  /** For @pane: the recent output of the neighbouring tmux shell. A KiwiError says why there is none. */
  paneOutput(): Promise<string>;
}

function conversationToResume(options: Options, { project }: ProjectDirs): string | undefined {
  if (options.resume !== undefined) return findConversation(project, options.resume);
  if (!options.continue) return undefined;
  const [latest] = listConversations(project);
  if (!latest)
    throw new UsageError('This project has no conversation to continue. Leave out --continue to start one.');
  return latest.path;
}

/** A conversation that began in a worktree goes on there, wherever in the repository it is resumed from. */
async function whereToWork(
  options: Options,
  here: ProjectDirs,
): Promise<{ dirs: ProjectDirs; saved?: string }> {
  const { worktree, resume } = options;
  const dirs =
    worktree === undefined ? here : await (await import('../worktrees/git.ts')).enterWorktree(here, worktree);
  const saved = conversationToResume(options, dirs);
  const checkout = saved && resume && (await import('../history/chats.ts')).checkoutOf(dirs, saved);
  if (checkout && worktree !== undefined)
    throw new UsageError(`That conversation works in ${checkout}. Resume it, and use /fork --worktree NAME.`);
  return { dirs: checkout ? findProjectDirs(checkout) : dirs, saved };
}

/** A hidden Neovim that starts when first needed, and again if it has gone. */
function hiddenNvim(dirs: ProjectDirs): HiddenEditor & { close(): Promise<void> } {
  let started: ReturnType<typeof import('../nvim/hidden.ts').startHiddenNvim> | undefined;
  let running: Workspace | undefined;
  const forget = (): void => {
    running = undefined;
    started = undefined;
  };
  return {
    workspace: () => running,
    async language() {
      if (!started) {
        started = import('../nvim/hidden.ts').then(({ startHiddenNvim }) => startHiddenNvim(dirs));
        started.then(({ closed }) => closed).then(forget, forget);
      }
      const nvim = await started;
      running = nvim.workspace;
      return nvim.language;
    },
    close: async () => started?.then((nvim) => nvim.close(), forget),
  };
}

function backendFor(conversation: Conversation): Backend {
  const { agent } = conversation.project.settings;
  return agent?.acp ? new AcpBackend(conversation, agent, agent.acp) : new KiwiBackend(conversation);
}

/** Throws a UsageError for wrong settings or flags. */
export async function startCore(
  options: Options,
  {
    cwd,
    interactive,
    needsModel = !interactive,
    paneOutput,
    isNextDoor,
    createBackend = backendFor,
  }: Surroundings,
): Promise<Core> {
  const { dirs, saved } = await whereToWork(options, findProjectDirs(cwd));
  const { settings, flags } = openSettings(options, dirs);
  const usual = (saved && readLabel(saved).session?.agent) || settings.current.agent;
  if (options.agent === undefined && usual && !isNextDoor) settings.useAgent(settings.agents.loadMain(usual));
  if (needsModel && !settings.agent?.acp) requireModel(settings.current);
  const hidden = hiddenNvim(dirs);
  const core = new Core(
    { dirs, settings, flags, interactive, isNextDoor, paneOutput, hidden },
    { saved, createBackend, onClose: hidden.close },
  );
  // Only now, since the checkpoints of a conversation that is open are never pruned.
  for (const warning of [...settings.warnings, ...(await recoverCheckpoints(dirs))])
    core.conversation.warn(warning);
  core.project.warnOfSkipped();
  core.project.startAgentFile();
  core.start();
  return core;
}
