// All that a frontend and the core say to each other. Optional fields are left out, never null.

export const PROTOCOL_VERSION = 1;

export const MODES = ['plan', 'ask', 'auto', 'work'] as const;
export type Mode = (typeof MODES)[number];

/** One run of changed lines, without line ends. With no `removed` lines, `added` goes before `oldStart`. */
export interface Hunk {
  /** 1-based, in the text before. */
  oldStart: number;
  /** 1-based, in the text after. */
  newStart: number;
  removed: string[];
  added: string[];
  /** Up to three unchanged lines on each side, never shared with a neighbouring hunk. */
  above: string[];
  below: string[];
}

export interface FileDiff {
  kind: 'create' | 'edit' | 'delete' | 'rename';
  /** Absolute. For a rename, where the file is now. */
  path: string;
  /** What to call it on screen. */
  label: string;
  hunks: Hunk[];
}

/** A diff with both whole texts. Unlike all other text in events, these and hunks hold raw control characters. */
export interface Proposal extends FileDiff {
  before: string;
  after: string;
}

/** One entry of the transcript. */
export interface Item {
  id: number;
  /** `user`, `text`, `thinking` and `notice` bodies are Markdown; `tool` and `error` bodies are plain. */
  kind: 'user' | 'text' | 'thinking' | 'tool' | 'notice' | 'error';
  /** One line. `tool` and `thinking` items fold to it; the other kinds may have an empty one. */
  title: string;
  /** A few words beside the title: "12 matches", "exit 1", what a subagent is doing. */
  summary?: string;
  state: 'running' | 'waiting' | 'done' | 'failed' | 'refused';
  body: string;
  diff?: FileDiff[];
  /** What the `show` tool handed over, or where a failed command points. */
  places?: Place[];
  /** The notice that words a turn's `Receipt`. `/diff last` reviews the latest. */
  isReceipt?: true;
  /** A shell command. How its output ends is its result, and shows while it is folded. */
  isCommand?: true;
  /** It starts unfolded, since the user asked for its output. */
  unfolded?: true;
  /** A prompt that the model has not seen yet. `take_back` withdraws the last such. */
  isQueued?: true;
}

/** How a command ended: "exit 0", "timed out". `outdated`: Kiwi edited a file after it. */
export interface CommandEnd {
  title: string;
  ended: string;
  ok: boolean;
  outdated: boolean;
}

/** What a turn changed and left open, as Kiwi saw it. Paths are absolute. */
export interface Receipt {
  files: { path: string; label: string; kind: FileDiff['kind']; added: number; removed: number }[];
  /** What changed with no copy kept. */
  unrecorded: string[];
  /** The last one. */
  command?: CommandEnd;
  /** An earlier one that failed, and was not run again. */
  failed?: CommandEnd;
  /** The errors and warnings that the turn brought, and that are still there. */
  diagnostics: {
    path: string;
    line: number;
    severity: 'error' | 'warning' | 'info' | 'hint';
    message: string;
  }[];
  /** Those that are not done. */
  todos: string[];
}

export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** In US dollars, where the price is known. */
  cost?: number;
}

export interface Status {
  state: 'idle' | 'working' | 'waiting';
  conversation: string;
  project: string;
  cwd: string;
  mode: Mode;
  model: string;
  agent?: string;
  usage: Usage;
  context: { used: number; window: number };
  /** Usage, cache hits, context and cost in a few words each, the most important first. */
  meters: string[];
  /** The editor whose buffers are in use. */
  editor?: string;
  /** Why nothing moves: "waiting for the editor", "retrying in 4 s". */
  activity?: string;
  /** Whether `background` would move a running command. */
  canBackground: boolean;
}

export interface OtherConversation {
  id: string;
  title: string;
  state: Status['state'];
}

export interface Todo {
  text: string;
  status: 'pending' | 'in_progress' | 'done';
}

/** An error or warning that a proposal would bring. */
export interface Problem {
  /** Absolute. It need not be among the proposal's files. */
  path: string;
  label: string;
  /** 1-based, in the text after. */
  line: number;
  severity: 'error' | 'warning';
  message: string;
}

/** What the language servers make of a proposal. */
export interface Check {
  state: 'running' | 'passed' | 'failed' | 'unchecked';
  /** "pyright: no new errors, 5 callers checked" */
  line: string;
  problems: Problem[];
}

export interface Approval {
  kind: 'approve';
  title: string;
  /** Why Kiwi asks. */
  reason: string;
  /** The subagent that asks. */
  agent?: string;
  /** The whole command, URL or arguments, and the language to highlight it as. */
  body?: string;
  language?: string;
  /** For where `body` is on show: the title and the reason, without repeating it. */
  brief?: { title: string; reason: string };
  /** To show in place of `body`, which says the same in plain text. */
  commit?: { message: string; files: FileDiff[] };
  /** The file changes. They can be answered hunk by hunk, or edited. */
  files?: Proposal[];
  /** What the diff does not show, such as the files that a rename left alone. One line each. */
  notes?: string[];
  /** It usually comes later, in a `checked` event. */
  check?: Check;
  /** Text that `e` lets the user change, when there are no `files`. */
  editable?: string;
  /** Whether the `always` answer has a rule to offer. */
  canAlways: boolean;
  /** It is about no call, so `all` and `reason` mean only yes and no, and are not offered. */
  yesOrNo?: boolean;
  /** The user's outside program for `d`, as its words. The two files go after them. */
  diffTool?: string[];
}

/** Changes that are already made: the files hold `after`, and a rejected hunk is reverted. */
export interface Review {
  kind: 'review';
  title: string;
  files: Proposal[];
}

export interface Pick {
  kind: 'pick';
  title: string;
  options: { label: string; detail?: string }[];
  multiple?: boolean;
  /** Whether a typed answer is taken too. */
  custom?: boolean;
}

export interface Input {
  kind: 'input';
  title: string;
  value?: string;
  /** Mask it, and keep it out of history. */
  secret?: boolean;
  /** Edit it as a document of this filetype, in a buffer or `$EDITOR`. */
  filetype?: string;
}

export type Question = Approval | Review | Pick | Input;
export type Request = Question & { id: number };

/** A request is deaf to keys for this long after it appears. */
export const FRESH_MS = 300;

/** What the user did with one file. A file without a verdict is taken whole. */
export interface Verdict {
  path: string;
  /** 0-based indexes of refused hunks. */
  rejected?: number[];
  /** The proposal as the user rewrote it. */
  text?: string;
}

/**
 * `no` refuses or cancels any request, and `yes` confirms it. For an approval there are also `all`, and
 * `always` and `reason`, which the core follows with an input request of its own.
 */
export type Choice = 'yes' | 'no' | 'all' | 'always' | 'reason';

export interface Answer {
  choice: Choice;
  /** With `no`: the model is told the check's problems, and asked for another try. */
  sendBack?: boolean;
  /** An input's text, a pick's typed answer, the changed `editable`, or why the user refuses all or part. */
  text?: string;
  /** 0-based indexes of the picked options. */
  picked?: number[];
  files?: Verdict[];
}

/** Lines that go along with a prompt: a range, a motion or the line of a diagnostic. */
export interface Selection {
  /** Absolute, or empty for a buffer that is no file. */
  path: string;
  startLine: number;
  endLine: number;
  text: string;
}

export interface Place {
  /** Absolute. */
  path: string;
  line: number;
  text: string;
}

/** An inline edit is a side conversation. It belongs to the link that began it, which chooses its `id`. */
export type EditCommand =
  /** Begins one, or says more to it. */
  | { type: 'edit'; id: number; text: string; selection?: Selection }
  | { type: 'edit_answer'; id: number; request: number; answer: Answer }
  | { type: 'edit_end'; id: number; toChat?: boolean };

/** The whole state of an inline edit. It lasts until `edit_end`. */
export interface EditEvent {
  type: 'edit';
  id: number;
  state: 'working' | 'waiting' | 'done' | 'failed';
  /** What it is doing, its last words, or why it failed. */
  note: string;
  request?: Request;
  /** Whether the turn that has ended changed a file. */
  changed?: boolean;
}

/** A prompt, a /command or a !command. An `id` gets `accepted`. */
export interface Submit {
  type: 'submit';
  id?: number;
  text: string;
  selection?: Selection;
  /** Appended as it is: nothing in it is a mention. */
  piped?: string;
  /** One line, shown with the prompt, that says what `piped` is. */
  about?: string;
  /** The user typed the `!` that starts `text`, so it is a command to run. Never for a paste or a script. */
  shell?: boolean;
}

export type Command =
  | EditCommand
  | Submit
  /** Withdraws the last queued prompt, which comes back as a `draft`. */
  | { type: 'take_back' }
  | { type: 'answer'; id: number; answer: Answer }
  | { type: 'interrupt' }
  | { type: 'background' }
  /** `text` is the input up to the cursor. */
  | { type: 'complete'; id: number; text: string };

export type Outcome = 'done' | 'failed' | 'interrupted';

export type Event =
  | EditEvent
  /** Replaces all that the frontend shows. First on every link, and again when the conversation changes. */
  | { type: 'snapshot'; version: number; items: Item[]; status: Status; todos: Todo[]; request?: Request }
  /** Adds an item at the end, or replaces the one with its id. */
  | { type: 'item'; item: Item }
  | { type: 'append'; id: number; text: string }
  | { type: 'remove'; id: number }
  | { type: 'status'; status: Status }
  | { type: 'todos'; todos: Todo[] }
  /** One at a time: the next comes only after `settled`. */
  | { type: 'request'; request: Request }
  /** Replaces the `check` of the approval on show. */
  | { type: 'checked'; id: number; check: Check }
  | { type: 'settled'; id: number }
  /** To the link that asked. Each item's `text` replaces `word`, the end of the input. */
  | { type: 'completions'; id: number; word: string; items: { text: string; detail?: string }[] }
  | { type: 'turn_start' }
  /** Under -p, a turn that is done brings the model's `answer` whole, however many replies it took. */
  | { type: 'turn_end'; outcome: Outcome; answer?: string; receipt?: Receipt }
  | { type: 'edited'; paths: string[] }
  /** To the link that rewound or took back a prompt. It goes in the input, above whatever is typed there. */
  | { type: 'draft'; text: string; selection?: Selection }
  /** To the link that sent /copy: text for the clipboard, and a few words on `what` it is. */
  | { type: 'copy'; text: string; what: string }
  /** To the link that sent it: the prompt is in the log, or the command has begun, or either was refused. */
  | { type: 'accepted'; id: number }
  /** To a link whose command was not understood. The link stays open. */
  | { type: 'error'; message: string }
  /** To the link that asked: it should show this conversation. Kiwi's own client does that for its frontend. */
  | { type: 'switch'; conversation: string }
  /** The project's other running conversations. */
  | { type: 'others'; conversations: OtherConversation[] }
  /** A conversation waits or has finished. `escape` makes the frontend's terminal notify. */
  | { type: 'news'; conversation: string; text: string; escape: string }
  /** The frontend should close: after /exit, /detach or /stop. */
  | { type: 'exit'; message?: string };

/** A frontend's end of a conversation, in this process or over a socket. */
export interface Link {
  send(command: Command): void;
  close(): void;
}
