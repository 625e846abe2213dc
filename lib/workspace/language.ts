// The language servers of a Neovim, as the lsp tool sees them. Paths are absolute.
import type {
  Command,
  Diagnostic as ProtocolDiagnostic,
  WorkspaceEdit,
} from 'vscode-languageserver-protocol';
import type { Diagnostic } from './workspace.ts';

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
  /** Opens files for the servers, out of the user's sight. */
  open(paths: string[]): Promise<void>;
  /** Undefined if there is no such file. It opens nothing. */
  read(path: string): Promise<ServedFile | undefined>;
  /** Those of an open file, or all that run, and whether each supports `method`. */
  servers(path: string | undefined, method: string): Promise<Server[]>;
  /** A KiwiError says that the server refused, died or was too slow. */
  request<T>(server: Server, method: string, params: object): Promise<T | null>;
  /** Runs a command, and returns the edits that it asks for. None is applied. */
  editsOfCommand(server: Server, command: Command): Promise<WorkspaceEdit[]>;
  /** Waits until the server reports no work in progress. False if the time was up first. */
  idle(server: Server, limitMs?: number): Promise<boolean>;
  /** Fresh ones for a file, or for all that are open. A file with no server is left out. */
  diagnostics(path?: string): Promise<{ path: string; confirmed: boolean; diagnostics: Diagnostic[] }[]>;
  /** One server's, as it sent them. */
  protocolDiagnostics(server: Server, path: string): Promise<ProtocolDiagnostic[]>;
}

export const FILE_EVENT = { created: 1, changed: 2, deleted: 3 } as const;

export interface FileEvent {
  path: string;
  type: (typeof FILE_EVENT)[keyof typeof FILE_EVENT];
}
