// The servers' view of one change set: before it, after it, or were it made.
import { realPath } from '../../base/real-path.ts';
import type { DiagnosticReport, Precheck } from '../../workspace/diagnostics.ts';
import type { ApplyOptions } from '../../workspace/workspace.ts';
import type { Buffers } from '../buffers.ts';
import type { EditorCalls, Patience } from '../calls.ts';
import { NvimSession } from '../language.ts';
import type { Plan } from '../plan.ts';
import { findCallers } from './callers.ts';
import { buffersOf, compare, type Finding, type Subjects } from './findings.ts';
import { Ledger } from './ledger.ts';

const MAX_CALLERS = 20;

export class Inspection {
  readonly #subjects: Subjects = { changed: [], callers: [], beyond: 0, others: [] };
  #before: Finding[] = [];
  /** Whether a ledger has taken over the lease. */
  #handedOver = false;

  /** `plans` may be filled until the first question. `lease` holds their files, and is released by `close`. */
  constructor(
    private readonly calls: EditorCalls,
    private readonly buffers: Buffers,
    private readonly lease: number,
    private readonly plans: Plan[],
  ) {}

  /** Finds the callers, and notes what is wrong already. With no time, it takes what is known. */
  async begin(patience: Patience): Promise<void> {
    const deadline = Date.now() + patience.timeoutMs;
    const left = (): Patience => ({ ...patience, timeoutMs: deadline - Date.now() });
    if (!(await this.#survey(left))) return;
    const { caller, other } = buffersOf(this.#subjects);
    if (!caller?.length && !other?.length) return;
    const more = await this.#collect(left(), { caller, other }, { again: true });
    this.#before.push(...more.filter(({ slow }) => !slow));
  }

  /** The change has been made by now, so an interrupt or Neovim's exit only leaves it unconfirmed. */
  async end(patience: Patience, follow: ApplyOptions['follow']): Promise<DiagnosticReport | undefined> {
    if (this.#before.length === 0) return undefined;
    const subjects = this.#subjects;
    const after = await this.#collect(patience, buffersOf(subjects), { after: true }).catch(() => []);
    follow?.(new Ledger(this.calls, this.lease, { before: this.#before, after, subjects }));
    this.#handedOver = follow !== undefined;
    return compare(this.#before, after, subjects);
  }

  /** Undefined if no server has a say. Nothing changes, for the user or for the servers. */
  async pretend(patience: Patience): Promise<Precheck | undefined> {
    const deadline = Date.now() + patience.timeoutMs;
    const left = (): Patience => ({ ...patience, timeoutMs: deadline - Date.now() });
    if (!(await this.#survey(left))) return undefined;
    const servers = [...new Set(this.#before.filter(({ slow }) => !slow).map(({ server }) => server))];
    const kinds = this.plans.map(({ change }) => change.kind);
    if (kinds.includes('delete') || kinds.includes('rename'))
      return { servers, why: 'servers see a file go only once it has' };

    const texts = this.plans.map(({ file, result }) => ({ buf: file.buf, text: result.text }));
    const subjects = { ...this.#subjects, others: [] };
    type Judged = { before: Finding[]; after: Finding[] } | null;
    const judged = await this.calls.job<Judged>(left(), 'pretence.judge', texts, buffersOf(subjects));
    if (!judged) return { servers, why: 'the server was busy' };
    const { before, after } = judged;
    const report = compare(before, after, subjects);
    // One file may then be judged against another as it is on disk, and found wrong for that alone.
    const partly = texts.length > 1 && (kinds.includes('create') || after.some(({ blind }) => blind));
    if (partly && report.introduced.some(({ severity }) => severity === 'error'))
      return { servers, why: 'these files see each other only once they are saved' };
    report.running = before
      .filter(({ slow, path, server }) => slow && !path && !servers.includes(server))
      .map(({ server }) => server);
    return { servers, report };
  }

  close(): void {
    if (!this.#handedOver) this.calls.post('lease.release', this.lease);
  }

  /** False if the files have no server. */
  async #survey(left: () => Patience): Promise<boolean> {
    const subjects = this.#subjects;
    const bufs = this.plans.map(({ file }) => file.buf);
    subjects.changed = this.plans
      .filter(({ file }) => !file.delete)
      .map(({ change, file }) => ({
        buf: file.buf,
        path: file.to ?? file.path,
        written: new Set(file.hunks.flatMap(({ lines }) => lines)),
        created: change.kind === 'create',
      }));
    this.#before = await this.#collect(left(), { changed: bufs }, { again: true });
    if (this.#before.length === 0) return false;

    const rewritten = this.plans
      .filter(
        ({ change, file }) => change.kind !== 'create' && this.#before.some(({ buf }) => buf === file.buf),
      )
      .map(({ file }) => ({
        path: file.path,
        hunks: file.delete || file.to ? [{ first: 0, count: Infinity }] : file.hunks,
      }));
    const session = new NvimSession(this.calls, this.buffers, this.lease, left());
    const found = await findCallers(session, rewritten, left().signal);
    const own = new Set(this.plans.map(({ file }) => realPath(file.path)));
    const paths = found.paths.filter((path) => !own.has(realPath(path)));
    for (const path of paths.slice(0, MAX_CALLERS)) {
      const [buf] = left().timeoutMs > 0 ? await session.open([path]).catch(() => []) : [];
      if (buf !== undefined) subjects.callers.push({ buf, path });
    }
    subjects.beyond = found.whole ? paths.length - subjects.callers.length : true;
    const known = [...bufs, ...subjects.callers.map(({ buf }) => buf)];
    subjects.others = await this.calls.job(left(), 'diagnostics.others_than', known);
    return true;
  }

  #collect(patience: Patience, buffers: object, options: object): Promise<Finding[]> {
    return this.calls.job(patience, 'diagnostics.collect', buffers, options);
  }
}
