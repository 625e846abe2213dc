// What Kiwi needs of an SDK, whichever revision of the protocol it speaks.
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { RemoteServer } from '../entry.ts';
import type { Fetch } from './remote.ts';

export type Json = Record<string, unknown>;
export type ListName = 'tools' | 'prompts' | 'resources';
export type Progress = { progress: number; total?: number; message?: string };

/** What a server may ask of Kiwi, or tell it. */
export interface Handlers {
  roots(): { roots: { uri: string; name: string }[] };
  elicit(params: Json, signal: AbortSignal): Promise<Elicited>;
  onListChanged(list: ListName): void;
  /** A stream broke. `isFinal` if the session cannot go on. */
  onStreamError(isFinal: boolean): void;
}

export type FieldValue = string | number | boolean | string[];
export type Elicited = { action: 'accept' | 'decline' | 'cancel'; content?: Record<string, FieldValue> };

/** Why a request failed: the HTTP status, or the code and data of the server's own error. */
export interface Fault {
  status?: number;
  code?: number;
  data?: unknown;
  /** The server has forgotten the session. */
  expired?: boolean;
}

export interface Dialect {
  connect(over: Transport | (RemoteServer & { fetch: Fetch })): Promise<void>;
  offers(list: ListName): boolean;
  instructions(): string | undefined;
  request(
    method: string,
    params: Json,
    options: { signal: AbortSignal; onprogress?(progress: Progress): void },
  ): Promise<Json>;
  faultOf(error: unknown): Fault;
  /** `politely` tells the server first. */
  close(politely: boolean): Promise<void>;
}

export const CAPABILITIES = { roots: {}, elicitation: { form: {}, url: {} } };
export const LISTS: ListName[] = ['tools', 'prompts', 'resources'];

/** Kiwi keeps its own clock, which stops while the user is answering the server. */
export const NO_TIMEOUT = { timeout: 2 ** 31 - 1 };
