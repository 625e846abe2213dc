// A conversation is a file of these records, one JSON object a line. It only grows.
import type { Block, ToolDefinition, ToolResultBlock } from '../models/model.ts';
import type { Item, Todo, Usage } from '../protocol/messages.ts';

export const CONVERSATION_FORMAT = 1;

/** What stays the same in every request of a segment. */
export interface Frame {
  /** The provider, model and agent. Thinking signed under one is not sent to another. */
  identity: string;
  system: string;
  tools: ToolDefinition[];
}

/** How a segment's history differs from the last one's, besides having no thinking. */
export interface SegmentChange {
  /** `summary` stands for all but the last `keep` messages. */
  compact?: { summary: string; keep: number };
  /** The server rejected an image, so all of them go. */
  dropImages?: boolean;
  /** All but this many of the latest images go. */
  keepImages?: number;
  /** Everything since the start of this turn is taken back. */
  rewindTo?: number;
}

export type HistoryRecord =
  | ({ type: 'segment'; frame: Frame } & SegmentChange)
  /** A prompt or news, which waits until `deliver` puts it in front of the model. */
  | { type: 'queue'; content: Block[] }
  | { type: 'deliver' }
  /** `tokens` is the size of the request and this reply, as the server counted it. */
  | { type: 'reply'; content: Block[]; tokens?: number }
  | { type: 'result'; result: ToolResultBlock };

export type LogRecord =
  | { type: 'header'; format: number; project: string; created: string }
  | HistoryRecord
  | { type: 'turn'; turn: number; prompt: string }
  | { type: 'item'; item: Item }
  | { type: 'todos'; todos: Todo[] }
  | { type: 'usage'; usage: Usage };
