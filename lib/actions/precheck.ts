// While an approval waits, the language servers judge what it proposes.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../base/errors.ts';
import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { count, oneLine } from '../base/text/clip.ts';
import type { Check, Proposal } from '../protocol/messages.ts';
import {
  countDiagnostics,
  type Diagnostic,
  listDiagnostics,
  type Precheck,
  uncheckedCallers,
} from '../workspace/diagnostics.ts';
import type { Change } from '../workspace/workspace.ts';
import type { Actions } from './actions.ts';
import { Refusal } from './refusal.ts';
import type { Turn } from './turn.ts';

/** A check that ends sooner, as for a file with no server, is never shown as running. */
const RUNNING_AFTER_MS = 300;
const MAX_PROBLEMS = 20;

/** Turns whose last proposal went back to the model unseen. The next one is the user's to judge. */
const sentBack = new WeakSet<Turn>();

function problemsOf(result: Precheck | undefined): Diagnostic[] {
  const found = result && 'report' in result ? result.report.introduced : [];
  return (['error', 'warning'] as const).flatMap((kind) => found.filter(({ severity }) => severity === kind));
}

function describeCheck(result: Precheck, dirs: ProjectDirs): Check {
  const who = result.servers.length > 0 ? `${result.servers.join(', ')}: ` : '';
  const problems = problemsOf(result);
  if ('why' in result || (problems.length === 0 && result.report.confirmed.length === 0)) {
    const why = 'why' in result ? result.why : 'no answer';
    return { state: 'unchecked', line: `${who}not checked (${why})`, problems: [] };
  }
  const { callers, unconfirmed, running = [] } = result.report;
  const left = [
    ...unconfirmed.map((path) => displayPath(dirs, path)),
    uncheckedCallers(result.report) ?? [],
    ...running,
  ].flat();
  const said = [
    countDiagnostics(problems) || 'no new errors',
    callers?.checked.length && `${count(callers.checked.length, 'caller')} checked`,
  ];
  return {
    state: problems.length > 0 ? 'failed' : 'passed',
    line:
      who + said.filter(Boolean).join(', ') + (left.length > 0 ? `; not checked: ${left.join(', ')}` : ''),
    problems: problems.slice(0, MAX_PROBLEMS).map(({ path, line, severity, message }) => ({
      path,
      label: displayPath(dirs, path),
      line,
      severity: severity === 'error' ? severity : 'warning',
      message: oneLine(message, 400),
    })),
  };
}

export class ProposalCheck {
  readonly #ended = new AbortController();
  #problems: Diagnostic[] = [];

  constructor(
    private readonly actions: Actions,
    private readonly turn: Turn,
  ) {}

  /** Returns at once, unless `lsp.precheck` is "fix": then it may throw the refusal that sends errors back. */
  async start(changes: Change[], files: Proposal[]): Promise<void> {
    const { actions, turn } = this;
    const { project, requests } = actions.conversation;
    const { precheck, timeout, diagnosticsTimeout } = actions.settings.lsp;
    const { workspace } = project;
    if (precheck === 'off' || diagnosticsTimeout === 0 || !workspace.precheck) return;

    const signal = AbortSignal.any([turn.signal, this.#ended.signal]);
    let shownAsRunning = false;
    const timer = setTimeout(() => {
      shownAsRunning = true;
      requests.annotate(files, { state: 'running', line: 'checking with the language server', problems: [] });
    }, RUNNING_AFTER_MS);
    const done = workspace
      .precheck(changes, { timeoutMs: timeout * 1000, signal })
      .catch((error: unknown): Precheck => ({ servers: [], why: oneLine(messageOf(error), 100) }))
      .then((found) => {
        clearTimeout(timer);
        const result = found ?? (shownAsRunning ? { servers: [], why: 'no language server' } : undefined);
        this.#problems = problemsOf(result);
        if (result && !signal.aborted) requests.annotate(files, describeCheck(result, project.dirs));
      });

    if (precheck !== 'fix' || sentBack.delete(turn)) return;
    await Promise.race([done, sleep(diagnosticsTimeout * 1000, undefined, { ref: false })]);
    if (!this.#problems.some(({ severity }) => severity === 'error')) return;
    sentBack.add(turn);
    throw this.refusal('If a later edit mends them, send all the edits in one step; or send this one again.');
  }

  /** Tells the model what the servers found. */
  refusal(advice: string): Refusal {
    const { actions } = this;
    const list = listDiagnostics(this.#problems, actions.conversation.project.dirs, actions.mayRead());
    return new Refusal(
      [
        'Not applied: nothing was changed. The language server finds that this change would bring:',
        ...list,
        `Line numbers are those after the change. Propose it again without these problems. ${advice}`.trim(),
      ].join('\n'),
      `sent back: ${countDiagnostics(this.#problems) || 'for another try'}`,
    );
  }

  end(): void {
    this.#ended.abort();
  }
}
