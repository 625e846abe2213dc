import type { Turn } from '../actions/turn.ts';
import type { SetUp } from '../config/brought.ts';
import type { Hook } from '../config/hooks.ts';
import type { LeftOut } from '../config/left-out.ts';
import type { ImageBlock } from '../models/model.ts';
import type { Selection, Status } from '../protocol/messages.ts';

/** What a skill brings to the turn in which the user starts it. */
export interface SkillUse {
  name: string;
  /** For the files that it mentions. */
  body: string;
  setUp: SetUp;
  /** Run before the model is asked. */
  commands: { line: string; isAllowed: boolean }[];
  /** Given to a subagent, for a skill that runs in one. */
  fork?: { agent: string; prompt: string };
}

export interface Prompt {
  /** As the user typed it. */
  typed: string;
  /** For the model: the same with piped input, or what a skill's command stands for. */
  text: string;
  selection?: Selection;
  /** One line on what goes along with it. */
  about?: string;
  /** A backend that can `unsteer` calls this when it is too late for that. */
  onRead?(): void;
  /** Makes it a turn that Kiwi carries out itself, with no model. */
  perform?(turn: Turn): Promise<string>;
  images?: ImageBlock[];
  skill?: SkillUse;
  /** `text` is one of the backend's own commands. */
  isOwnCommand?: boolean;
}

export interface OwnCommand {
  name: string;
  summary: string;
  usage?: string;
}

export interface OwnModel {
  id: string;
  name: string;
}

export interface ContextPart {
  file?: string;
  what?: string;
  /** An estimate. */
  tokens: number;
}

export interface Contents {
  parts: ContextPart[];
  /** Rules that arrive when a file that they are about is touched. */
  waiting: { file: string; globs: string[] }[];
  leftOut: LeftOut[];
}

/** What answers a conversation's prompts. All its effects go through `Actions`. What it cannot do, it leaves out. */
export interface Backend {
  /** Runs one turn, and returns its last words. The prompt is kept even if the turn is already aborted. */
  prompt(input: Prompt, turn: Turn): Promise<string>;
  /** Adds a prompt to the turn that runs. Without this, the prompt waits for a turn of its own. */
  steer?(input: Prompt): void;
  /** Takes such a prompt back. False if the model has it already. */
  unsteer?(input: Prompt): boolean;
  /** Tells the model something, with its next request. */
  tell(news: string): void;
  context(): Status['context'];
  /** What the context is made of. */
  contents?(signal: AbortSignal): Promise<Contents>;
  /** Whether the history shrank. */
  compact?(focus: string, signal: AbortSignal): Promise<boolean>;
  /** The instructions or tools have changed, and are put together again for the next request. */
  reframe?(): void;
  /** Whether delegated agents work on, outside any turn. */
  readonly hasAgents?: boolean;
  /** Stops the delegated agents, which may be changing files, and resolves with how many there were. */
  stopAgents?(): Promise<number>;
  /** Gets ready ahead of the first prompt. Its commands are known after that. */
  start?(): Promise<void>;
  readonly commands?: OwnCommand[];
  /** With the next two, for a backend whose models are not those of Kiwi's settings. */
  readonly model?: string;
  listModels?(): Promise<OwnModel[]>;
  useModel?(id: string): Promise<void>;
  /** Whether it runs this hook without Kiwi. */
  runsItself?(hook: Hook): boolean;
  close?(): Promise<void>;
}
