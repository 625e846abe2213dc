// The one streaming interface behind which every provider sits. Blocks are also what the log stores.
import { KiwiError } from '../base/errors.ts';
import { jsonIn } from '../base/text/json.ts';
import type { Usage } from '../protocol/messages.ts';

export type Protocol = 'anthropic' | 'chat' | 'responses';

interface FromModel {
  /**
   * What the server wants back with this block, under its protocol's name: signatures, ids, encrypted reasoning.
   * Only that protocol's code looks inside, and it goes only to the model that made it.
   */
  opaque?: Partial<Record<Protocol, object>>;
}

export interface TextBlock extends FromModel {
  type: 'text';
  text: string;
}

export interface ImageBlock {
  type: 'image';
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  /** Base64. */
  data: string;
}

export interface ThinkingBlock extends FromModel {
  type: 'thinking';
  /** Empty where the server shows none of it. */
  text: string;
  /** It is signed against all that came before it, and is refused once any of that has changed. */
  bound?: boolean;
}

export interface CallBlock extends FromModel {
  type: 'call';
  id: string;
  name: string;
  input: unknown;
}

export interface ResultBlock {
  type: 'result';
  callId: string;
  content: (TextBlock | ImageBlock)[];
  isError?: boolean;
}

export type Block = TextBlock | ImageBlock | ThinkingBlock | CallBlock | ResultBlock;

export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
}

export interface ToolDefinition {
  name: string;
  description: string;
  input_schema: { type: 'object'; [keyword: string]: unknown };
}

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

export interface ModelRequest {
  model: string;
  system: string;
  tools: ToolDefinition[];
  messages: Message[];
  maxTokens: number;
  effort?: Effort;
}

export interface Reply {
  content: Block[];
  /** `cut`: out of output tokens. `full`: out of context. `invalid`: the server disowned its own reply. */
  stop: 'end' | 'tools' | 'cut' | 'full' | 'pause' | 'refusal' | 'invalid';
  /** Why the model refused. */
  detail?: string;
  /** Ids of calls whose arguments did not arrive whole. Their input is `{}`, and they never run. */
  unfinished: string[];
  usage: Usage;
}

export interface StreamOptions {
  signal: AbortSignal;
  onText(kind: 'text' | 'thinking', text: string): void;
}

export interface Endpoint {
  protocol: Protocol;
  baseUrl: string;
  apiKey?: string;
  /** The variable that the key comes from, or would. Undefined where none belongs to this server. */
  keyName?: string;
  /** Headers that the SDK would add from the environment, and that are not meant for this server. */
  withheld?: Record<string, null>;
  /** How long a stream may stay silent. */
  idleTimeoutMs: number;
}

export interface Provider {
  /** One attempt: resolves with a whole reply, or throws a ModelError. The agent does the retrying. */
  stream(request: ModelRequest, options: StreamOptions): Promise<Reply>;
  listModels(signal: AbortSignal): Promise<string[]>;
}

/**
 * What would help: waiting, fewer tokens (`compact`), fewer bytes (`shrink`), shedding thinking, dropping images,
 * or only the user.
 */
export type Remedy = 'retry' | 'compact' | 'shrink' | 'shed-thinking' | 'drop-images' | 'none';

export class ModelError extends KiwiError {
  constructor(
    message: string,
    readonly remedy: Remedy,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export const textOf = (blocks: Block[], separator = '\n\n'): string =>
  blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join(separator);

/** A call's arguments, if they are a whole JSON object. */
export function parseArguments(json: string): object | undefined {
  const input: unknown = jsonIn(json);
  return input && typeof input === 'object' && !Array.isArray(input) ? input : undefined;
}
