import type { Prompt } from '../core/backend.ts';
import type { Conversation } from '../core/conversation.ts';
import type { Lifetime } from '../core/core.ts';
import type { Event, Todo } from '../protocol/messages.ts';
import type { Services } from '../tools/tool.ts';
import type { Checkpoints } from '../workspace/checkpoints.ts';
import type { WorkspaceView } from '../workspace/view.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface CommandContext extends Services {
  conversation: Conversation;
  /** Absent under -p. */
  lifetime: Lifetime | undefined;
  /** Puts a saved conversation, or a new one, in place of this one. If it cannot be opened, this one stays. */
  open(saved?: string): Promise<Conversation>;
  /** Sends an event to the frontend that sent the command, and to no other. */
  reply(event: Event): void;
  /** Aborted by an interrupt. */
  signal: AbortSignal;
  workspace(): Workspace;
  /** The workspace as the tool `tool` would see it after the user allowed it to search `root`. */
  view(tool: string, root: string): WorkspaceView;
  checkpoints: Checkpoints;
  commands: SlashCommand[];
  todos: { get(): Todo[]; set(todos: Todo[]): void };
  /** Shows Markdown to the user. The function that it returns replaces that text, for progress. */
  say(markdown: string): (markdown: string) => void;
  /** Tells the model something, with its next request. */
  tell(news: string): void;
  /** Sends `text` to the model as the user's prompt. The transcript shows the command as typed. */
  prompt(text: string, extras?: Partial<Prompt>): void;
  /** The turns of the chat as it stands, oldest first. Numbers only grow, and are never used again. */
  turns(): { turn: number; prompt: string }[];
  /** Stops the delegated agents, which may be changing files, and resolves with how many there were. */
  stopAgents(): Promise<number>;
}

export interface SlashCommand {
  /** Without the slash. */
  name: string;
  /** Its arguments, for /help: "[N] [files|chat|both]". */
  usage?: string;
  summary: string;
  isSkill?: true;
  /** Whether these arguments are refused while a turn runs. */
  needsIdle?(args: string): boolean;
  /** Candidates for the argument that follows the finished `words`. */
  complete?(words: string[], services: Services): string[];
  /** A KiwiError is shown as it is. */
  run(args: string, context: CommandContext): Promise<void> | void;
}
