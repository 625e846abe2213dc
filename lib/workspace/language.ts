// The language servers of a Neovim, as the lsp tool sees them. Paths are absolute.
import { fileURLToPath } from 'node:url';
import type {
  Command,
  Location,
  LocationLink,
  Diagnostic as ProtocolDiagnostic,
  WorkspaceEdit,
} from 'vscode-languageserver-protocol';
import type { Diagnostic } from './diagnostics.ts';
import type { Change } from './workspace.ts';

export interface Language {
  /** Files that `use` opens stay open until it ends. Its waits for servers share `timeoutMs`. */
  session<T>(
    options: { timeoutMs: number; signal: AbortSignal },
    use: (session: LanguageSession) => Promise<T>,
  ): Promise<T>;
  /** Given every file of the project, tells the servers which changed on disk since the last time. */
  followDisk(paths: string[]): void;
}

export interface Server {
  id: number;
  name: string;
  /** What a position's `character` counts. */
  encoding: 'utf-8' | 'utf-16' | 'utf-32';
  /** False if it was still starting when the time was up. */
  ready: boolean;
  supports: boolean;
  root?: string;
  /** It may miss a reference in a file that is not open. */
  overlooks: boolean;
  /** The commands that only propose an edit, except in actions of the `writingKinds`. */
  editingCommands: string[];
  writingKinds: string[];
}

/** A file as the servers see it. */
export interface ServedFile {
  uri: string;
  /** Differs whenever the text may have changed. */
  version: string;
  /** Lines end in "\n". */
  text: string;
  /** The document's text, but for its line endings, were the servers' text to become `edited`. */
  stored(edited: string): Promise<string>;
}

export interface LanguageSession {
  /** Opens files for the servers, out of the user's sight, and returns their buffers. */
  open(paths: string[]): Promise<number[]>;
  /** Undefined if there is no such file. It opens nothing. */
  read(path: string): Promise<ServedFile | undefined>;
  /** Those of an open file, or all that run, and whether each supports `method`. */
  servers(path: string | undefined, method: string): Promise<Server[]>;
  /** Whether a server has attached to an open file. It waits for none to start. */
  isServed(path: string): Promise<boolean>;
  /** A KiwiError says that the server refused, died or was too slow. */
  request<T>(server: Server, method: string, params: object): Promise<T | null>;
  /** Runs a command, and returns the edits that it asks for. None is applied. */
  editsOfCommand(server: Server, command: Command): Promise<WorkspaceEdit[]>;
  /** Waits until the server reports no work in progress. False if the time was up first. */
  idle(server: Server, limitMs?: number): Promise<boolean>;
  /** Fresh ones for some files, or for all that are open. A file with no server is left out. */
  diagnostics(paths?: string[]): Promise<{ path: string; confirmed: boolean; diagnostics: Diagnostic[] }[]>;
  /** One server's, as it sent them. */
  protocolDiagnostics(server: Server, path: string): Promise<ProtocolDiagnostic[]>;
}

export const FILE_EVENT = { created: 1, changed: 2, deleted: 3 } as const;

export interface FileEvent {
  path: string;
  type: (typeof FILE_EVENT)[keyof typeof FILE_EVENT];
}

export function eventsOf(change: Change): FileEvent[] {
  const { path, kind } = change;
  if (kind === 'rename') {
    return [
      { path, type: FILE_EVENT.deleted },
      { path: change.to, type: FILE_EVENT.created },
    ];
  }
  return [
    {
      path,
      type: { create: FILE_EVENT.created, edit: FILE_EVENT.changed, delete: FILE_EVENT.deleted }[kind],
    },
  ];
}

/** Undefined for what is no file, such as a class inside an archive. */
export function pathOf(uri: string): string | undefined {
  return uri.startsWith('file:///') ? fileURLToPath(uri) : undefined;
}

export type Locations = Location | (Location | LocationLink)[];

export function locationsOf(answer: Locations | null): Location[] {
  return [answer ?? []]
    .flat()
    .map((each) => ('uri' in each ? each : { uri: each.targetUri, range: each.targetSelectionRange }));
}
