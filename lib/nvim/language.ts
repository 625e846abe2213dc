import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Command, Diagnostic, WorkspaceEdit } from 'vscode-languageserver-protocol';
import { unlessAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import { digest } from '../workspace/digest.ts';
import { disk } from '../workspace/disk.ts';
import {
  FILE_EVENT,
  type FileEvent,
  type Language,
  type LanguageSession,
  type ServedFile,
  type Server,
} from '../workspace/language.ts';
import { toLf } from '../workspace/lines/split.ts';
import { storedText } from './buffer-text.ts';
import { type Buffers, isAbsent } from './buffers.ts';
import type { EditorCalls, Patience } from './calls.ts';
import { type Finding, withoutText } from './checks/findings.ts';

interface Reply<T> {
  status: 'ok' | 'error' | 'dead' | 'timeout';
  result?: T;
  code?: number;
  message?: string;
}

/** RequestCancelled, ContentModified and ServerCancelled all mean "ask again". */
const TRY_AGAIN = new Set([-32800, -32801, -32802]);
const MAX_TRIES = 5;

export class NvimLanguage implements Language {
  readonly #connectedAt = Date.now();
  #changedAt?: Map<string, number>;

  constructor(
    private readonly calls: EditorCalls,
    private readonly buffers: Buffers,
  ) {}

  async session<T>(patience: Patience, use: (session: LanguageSession) => Promise<T>): Promise<T> {
    const lease = this.calls.nextId();
    try {
      this.calls.post('sync.refresh_all');
      return await use(new NvimSession(this.calls, this.buffers, lease, patience));
    } finally {
      this.calls.post('lease.release', lease);
    }
  }

  followDisk(paths: string[]): void {
    const earlier = this.#changedAt;
    const now = new Map<string, number>();
    const events: FileEvent[] = [];
    for (const path of paths) {
      const changedAt = statSync(path, { throwIfNoEntry: false })?.ctimeMs;
      if (changedAt === undefined) continue;
      now.set(path, changedAt);
      if (earlier ? earlier.get(path) === changedAt : changedAt < this.#connectedAt) continue;
      // A server that hears of a file as created looks at it afresh, even if it knew it.
      events.push({ path, type: earlier?.has(path) ? FILE_EVENT.changed : FILE_EVENT.created });
    }
    for (const path of earlier?.keys() ?? [])
      if (!now.has(path)) events.push({ path, type: FILE_EVENT.deleted });
    this.#changedAt = now;
    if (events.length > 0) this.calls.post('servers.files_changed', events);
  }
}

export class NvimSession implements LanguageSession {
  readonly #deadline: number;

  constructor(
    private readonly calls: EditorCalls,
    private readonly buffers: Buffers,
    private readonly lease: number,
    private readonly patience: Patience,
  ) {
    this.#deadline = Date.now() + patience.timeoutMs;
  }

  /** One at a time, so that the user's keys get their turn between two files. */
  async open(paths: string[]): Promise<number[]> {
    const bufs: number[] = [];
    for (const path of paths) {
      bufs.push(await unlessAborted(this.calls.call('lease.hold', this.lease, path), this.patience.signal));
    }
    return bufs;
  }

  async read(path: string): Promise<ServedFile | undefined> {
    const buffer = await unlessAborted(this.buffers.read(path), this.patience.signal);
    if (!buffer) {
      const document = await disk.read(path);
      if (!document) return undefined;
      const [text, version] = [toLf(document.text), digest(document.text)];
      return { uri: pathToFileURL(path).href, version, text, stored: async (edited) => edited };
    }
    if (isAbsent(buffer)) return undefined;
    return {
      uri: buffer.snapshot.uri,
      version: buffer.snapshot.version,
      text: buffer.body,
      stored: (edited) =>
        storedText(edited.endsWith('\n') || !edited ? edited : `${edited}\n`, buffer.snapshot, buffer),
    };
  }

  servers(path: string | undefined, method: string): Promise<Server[]> {
    return this.#job('servers.list', path ?? '', method);
  }

  isServed(path: string): Promise<boolean> {
    return this.#job('servers.any_for', path);
  }

  async request<T>(server: Server, method: string, params: object): Promise<T | null> {
    for (let tries = 1; ; tries++) {
      const reply = await this.#job<Reply<T>>('servers.request', server.id, method, params);
      if (tries === MAX_TRIES || !TRY_AGAIN.has(reply.code ?? 0)) return this.#resultOf(server, reply);
      await this.idle(server);
    }
  }

  async editsOfCommand(server: Server, { command, arguments: list = [] }: Command): Promise<WorkspaceEdit[]> {
    const params = { command, arguments: list };
    const reply = await this.#job<Reply<WorkspaceEdit[]>>('servers.edits_of_command', server.id, params);
    return this.#resultOf(server, reply) ?? [];
  }

  idle(server: Server, limitMs = this.patience.timeoutMs): Promise<boolean> {
    return this.#job('servers.idle', server.id, limitMs);
  }

  async diagnostics(paths?: string[]): ReturnType<LanguageSession['diagnostics']> {
    const changed = await (paths ? this.open(paths) : this.#job<number[]>('buffer.loaded_files'));
    const findings = await this.#job<Finding[]>('diagnostics.collect', { changed }, { patient: true });
    const unfinished = findings.filter(({ path, confirmed }) => !path && !confirmed).map(({ id }) => id);
    const about = findings.filter(({ path, buf }) => path && (!paths || changed.includes(buf ?? 0)));
    return [...new Set(about.map(({ path }) => path))].map((path) => {
      const own = about.filter((finding) => finding.path === path);
      return {
        path,
        confirmed: own.every(({ id, confirmed }) => confirmed && !unfinished.includes(id)),
        diagnostics: own.flatMap(({ entries }) => entries.map(withoutText)),
      };
    });
  }

  protocolDiagnostics(server: Server, path: string): Promise<Diagnostic[]> {
    // A third of the time at most, as a silent server may still have actions to offer.
    const timeoutMs = (this.#deadline - Date.now()) / 3;
    return this.calls.job({ ...this.patience, timeoutMs }, 'diagnostics.as_sent', server.id, path);
  }

  #job<T>(name: string, ...args: unknown[]): Promise<T> {
    return this.calls.job({ ...this.patience, timeoutMs: this.#deadline - Date.now() }, name, ...args);
  }

  #resultOf<T>({ name }: Server, reply: Reply<T>): T | null {
    if (reply.status === 'ok') return reply.result ?? null;
    const seconds = this.patience.timeoutMs / 1000;
    throw new KiwiError(
      {
        error: `${name} refused: ${reply.message}`,
        dead: `${name} has stopped. Try again, or use grep or code.`,
        timeout: `${name} did not answer within ${seconds} s (lsp.timeout). Try again, or use grep or code.`,
      }[reply.status],
    );
  }
}
