// Where files live: on disk, or in Neovim's buffers. Paths are absolute.

import type { Encoding } from '../base/text/codec.ts';
import type { Place, Selection } from '../protocol/messages.ts';
import type { Aftermath, Diagnostic, DiagnosticReport, Precheck } from './diagnostics.ts';
import type { Language } from './language.ts';
import type { Saves } from './snapshot/saves.ts';

export interface Document {
  path: string;
  /** Decoded, without a BOM, each line with the ending that it has or would get on disk. */
  text: string;
  /** Of an opaque file, whose `text` does not show whether it has changed. */
  signature?: string;
  /** Whether a buffer holds changes that are not on disk. */
  unsaved: boolean;
  /**
   * If it is known and is not UTF-8. An edit can leave a file plain ASCII, which looks like UTF-8; an undo then
   * puts the earlier encoding in its `before`, so that the same bytes come back.
   */
  encoding?: Encoding;
  /**
   * Set by the draft for a symlink or a file that is not text, which can only be deleted. `text` then says what
   * it is. Such a change never reaches `apply`.
   */
  opaque?: boolean;
}

/** `before` is what the change was computed from. */
export type Change =
  | { kind: 'create'; path: string; after: string }
  | { kind: 'edit'; path: string; before: Document; after: string }
  | { kind: 'delete'; path: string; before: Document }
  | { kind: 'rename'; path: string; to: string; before: Document; after: string };

export interface ApplyOptions {
  save: 'clean' | 'always' | 'never';
  /** Saves without the autocommands that run before a write, which would format an undone text again. */
  verbatim?: boolean;
  /** How long to wait for language servers; 0 does not ask them. */
  diagnosticsTimeoutMs: number;
  /** Does not wait for them before the change, since the user may type faster than they answer. */
  hurry?: boolean;
  /** Is given what the servers may still have to say, and must close it. */
  follow?(aftermath: Aftermath): void;
  signal: AbortSignal;
}

export interface AppliedFile {
  /** For a rename, the new path. */
  path: string;
  /** What it holds now, after any formatter. Absent once deleted. */
  text?: string;
  /** Why it is not on disk: the user's unsaved work, the `save` setting, or the write's error. */
  notSaved?: string;
  /** For the user and the model, such as a swap file that was found. */
  warning?: string;
}

export type Applied =
  /** Nothing changed, because these files are no longer what `before` says. */
  | { status: 'stale'; paths: string[] }
  | { status: 'applied'; files: AppliedFile[]; diagnostics?: DiagnosticReport };

/** What the user is looking at. Kiwi's own windows do not count. */
export interface Editor {
  /** For the status line. */
  readonly label: string;
  cursor(): Promise<{ path: string; line: number } | undefined>;
  /** The last visual selection. */
  selection(): Promise<Selection | undefined>;
  /** Listed buffers that are files. */
  buffers(): Promise<string[]>;
  diagnostics(): Promise<Diagnostic[]>;
  quickfix(): Promise<Place[]>;
  /** The function around these lines, or around the cursor. */
  enclosingFunction(signal: AbortSignal, lines?: Selection): Promise<Selection | undefined>;
  /** The end of the last used terminal buffer. */
  terminal(): Promise<string | undefined>;
  /** Puts the cursor there, and tmux's focus on the editor. */
  open(place: Place): Promise<void>;
  /** Adds a quickfix list, in place of the earlier one of this `kind`. */
  showPlaces(title: string, places: Place[], kind?: string): void;
  /** The quickfix list that is current now, whichever is later. */
  workList(): Promise<{ open(): Promise<WorkEntry[]>; tick(entry: WorkEntry): Promise<void> }>;
}

export interface WorkEntry extends Place {
  /** Its place in the list. */
  index: number;
}

export interface Workspace {
  /** Undefined if there is no such file. A KiwiError names why a file is not text that can be edited. */
  read(path: string): Promise<Document | undefined>;
  /** Buffers that differ from the disk. */
  unsaved(): Promise<Document[]>;
  /** Throws the refusal that `apply` would, so that nobody is asked to approve what cannot be done. */
  check?(change: Change): Promise<void>;
  /** What the language servers would say of these changes. Undefined if the files have none. */
  precheck?(
    changes: Change[],
    limits: { timeoutMs: number; signal: AbortSignal },
  ): Promise<Precheck | undefined>;
  /** Compare-and-set, all or nothing. A KiwiError is a refusal, with nothing changed. */
  apply(changes: Change[], options: ApplyOptions): Promise<Applied>;
  /** Writes these buffers, and returns those that could not be written. */
  save(paths: string[]): Promise<{ path: string; error: string }[]>;
  /** After a command: clean buffers follow the disk. */
  reload(): Promise<void>;
  /** What the user writes to disk from the editor. */
  readonly saves?: Saves;
  readonly editor?: Editor;
  readonly language?: Language;
}
