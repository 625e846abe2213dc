// A conversation is a file of these records, one JSON object a line. It only grows.
import type { Block, ResultBlock, ToolDefinition } from '../models/model.ts';
import type { Item, Todo, Usage } from '../protocol/messages.ts';

export const CONVERSATION_FORMAT = 2;

/** What stays the same in every request of a segment. */
export interface Frame {
  /** The provider, model and agent. What is opaque under one is not sent to another. */
  identity: string;
  system: string;
  tools: ToolDefinition[];
}

/** How a segment's history differs from the last one's, besides having no bound thinking. */
export interface SegmentChange {
  /** `summary` stands for all but the last `keep` messages. With `carry`, what was unanswered follows it too. */
  compact?: { summary: string; keep: number; carry?: boolean };
  /** The server rejected what it had signed, so all thinking and all that is opaque go. */
  shed?: boolean;
  /** What the user has sent since the last reply was too long, and goes. */
  withdraw?: boolean;
  /** The server rejected an image, so all of them go. */
  dropImages?: boolean;
  /** All but this many of the latest images go. */
  keepImages?: number;
  /** Everything since the start of this turn is taken back. */
  rewindTo?: number;
  /** With `rewindTo`: the turn stays up to this one of its replies, counted from 1. */
  beforeReply?: number;
  /** The last rewind is taken back, and so is all that was recorded since. */
  redo?: boolean;
}

export type Rewind = Pick<SegmentChange, 'rewindTo' | 'beforeReply'>;

export type HistoryRecord =
  | ({ type: 'segment'; frame: Frame } & SegmentChange)
  /** A prompt or news, which waits until `deliver` puts it in front of the model. */
  | { type: 'queue'; content: Block[] }
  /** The user took back the last waiting prompt with this text. */
  | { type: 'unqueue'; text: string }
  | { type: 'deliver' }
  /** `tokens` is the size of the request and this reply, as the server counted it. */
  | { type: 'reply'; content: Block[]; tokens?: number }
  | { type: 'result'; result: ResultBlock };

export type LogRecord =
  /** The first line. A log of an older format gets another, without the details, where its newer part starts. */
  | { type: 'header'; format: number; project?: string; created?: string }
  | HistoryRecord
  | { type: 'turn'; turn: number; prompt: string }
  | { type: 'item'; item: Item }
  | { type: 'remove'; id: number }
  | { type: 'todos'; todos: Todo[] }
  | { type: 'usage'; usage: Usage };
