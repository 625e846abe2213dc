// The one streaming interface behind which every provider sits. Blocks are also what the log stores.
import { KiwiError } from '../base/errors.ts';
import type { Usage } from '../protocol/messages.ts';

export interface TextBlock {
  type: 'text';
  text: string;
}

export interface ImageBlock {
  type: 'image';
  source: {
    type: 'base64';
    media_type: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
    data: string;
  };
}

/** A provider that does not sign its thinking leaves `signature` empty. */
export type ThinkingBlock =
  { type: 'thinking'; thinking: string; signature: string } | { type: 'redacted_thinking'; data: string };

export interface ToolUseBlock {
  type: 'tool_use';
  id: string;
  name: string;
  input: unknown;
}

export interface ToolResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  content: (TextBlock | ImageBlock)[];
  is_error?: boolean;
}

export type Block = TextBlock | ImageBlock | ThinkingBlock | ToolUseBlock | ToolResultBlock;

export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
}

export interface ToolDefinition {
  name: string;
  description: string;
  input_schema: { type: 'object'; [keyword: string]: unknown };
}

export interface ModelRequest {
  model: string;
  system: string;
  tools: ToolDefinition[];
  messages: Message[];
  maxTokens: number;
  effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max';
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
  apiKey?: string;
  baseUrl?: string;
  /** How long a stream may stay silent. */
  idleTimeoutMs: number;
}

export interface Provider {
  /** One attempt: resolves with a whole reply, or throws a ModelError. The agent does the retrying. */
  stream(request: ModelRequest, options: StreamOptions): Promise<Reply>;
  listModels(signal: AbortSignal): Promise<string[]>;
}

/** What would help: waiting, a shorter history, shedding thinking, dropping images, or only the user. */
export type Remedy = 'retry' | 'compact' | 'shed-thinking' | 'drop-images' | 'none';

export class ModelError extends KiwiError {
  constructor(
    message: string,
    readonly remedy: Remedy,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** A call's arguments, if they are a whole JSON object. */
export function parseArguments(json: string): object | undefined {
  try {
    const input: unknown = JSON.parse(json);
    return input && typeof input === 'object' && !Array.isArray(input) ? input : undefined;
  } catch {
    return undefined;
  }
}
