import { Semaphore } from '../base/semaphore.ts';
import { oneLine } from '../base/text/clip.ts';
import { showControls } from '../base/text/controls.ts';
import type { Asker } from '../protocol/asker.ts';
import type {
  Answer,
  Approval,
  Check,
  Event,
  Input,
  Pick,
  Proposal,
  Question,
  Request,
  Review,
} from '../protocol/messages.ts';

export type Put = (question: Question) => Promise<Answer>;

const line = (text: string): string => showControls(text.replace(/\s*\n\s*/g, ' '));

/** A command stands in the title, in the reason and in the body. Once is enough where all three are on show. */
function briefly({ title, reason, commit, body = '' }: Approval): Approval['brief'] {
  // The gate quotes a command as the shell reads it, with continued lines joined.
  const wholes = [body, body.replaceAll('\\\n', '')].map((text) => oneLine(text, 4000));
  const repeats = (text: string): boolean =>
    wholes.some((whole) => text === whole || (text.endsWith('...') && whole.startsWith(text.slice(0, -3))));
  const [, verb, subject] = /^(\S+) (.+)$/.exec(title) ?? [];
  return {
    title: line(subject && (commit || repeats(subject)) ? `${verb} this?` : title),
    reason: line(reason.replace(/`(.+?)`/g, (quoted, text) => (repeats(text) ? 'it' : quoted))),
  };
}

/** The user decides on what they read, so nothing in it may hide. Text to be edited stays as it is. */
function visible(question: Question): Question {
  const title = line(question.title);
  if (question.kind === 'approve') {
    const { reason, body, agent, notes, commit } = question;
    return {
      ...question,
      title,
      reason: line(reason),
      ...(body && { body: showControls(body), brief: briefly(question) }),
      ...(commit && { commit: { ...commit, message: showControls(commit.message) } }),
      ...(notes && { notes: notes.map(line) }),
      ...(agent && { agent: line(agent) }),
    };
  }
  if (question.kind !== 'pick') return { ...question, title };
  const options = question.options.map(({ label, detail }) => ({
    label: line(label),
    ...(detail && { detail: line(detail) }),
  }));
  return { ...question, title, options };
}

/** Differs between conversations and processes, so that a late answer to one never fits another's request. */
let lastId = (process.pid % 200_000) * 10_000;

/** Shows one request at a time, in every frontend, and takes the first answer. */
export class Requests implements Asker {
  private shown?: { request: Request; settle(answer: Answer): void };
  /** Whether the conversation has closed, so that every request is cancelled. */
  withdrawn = false;
  private readonly checks = new WeakMap<Proposal[], Check>();
  private readonly floor = new Semaphore(1);

  constructor(
    public available: boolean,
    private readonly emit: (event: Event) => void,
  ) {}

  get current(): Request | undefined {
    return this.shown?.request;
  }

  /** An answer to any request but the one on show is stale, and dropped. */
  answer(id: number, answer: Answer): void {
    if (this.shown?.request.id === id) this.shown.settle(answer);
  }

  /** Gives the approval of these files its check, whether it is on show, was, or is about to be. */
  annotate(files: Proposal[], raw: Check): void {
    const problems = raw.problems.map((each) => ({
      ...each,
      label: line(each.label),
      message: line(each.message),
    }));
    const check = { ...raw, line: line(raw.line), problems };
    this.checks.set(files, check);
    if (this.shown?.request.kind !== 'approve' || this.shown.request.files !== files) return;
    this.shown.request = { ...this.shown.request, check };
    this.emit({ type: 'checked', id: this.shown.request.id, check });
  }

  /** Cancels the request on show, and all that come after it. */
  withdraw(): void {
    this.withdrawn = true;
    this.shown?.settle({ choice: 'no' });
  }

  /** Runs a dialogue of one or more questions with no other in between. An abort rejects it. */
  converse<T>(dialogue: (put: Put) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.floor.run(() => dialogue((question) => this.show(question, signal)), signal);
  }

  pick(question: Omit<Pick, 'kind'>, signal?: AbortSignal): Promise<Answer | undefined> {
    return this.ask({ kind: 'pick', ...question }, signal);
  }

  async choose<T>(
    title: string,
    options: { label: string; detail?: string; value: T }[],
    signal?: AbortSignal,
  ): Promise<T | undefined> {
    const index = (await this.pick({ title, options }, signal))?.picked?.[0];
    return index === undefined ? undefined : options[index]?.value;
  }

  async input(question: Omit<Input, 'kind'>, signal?: AbortSignal): Promise<string | undefined> {
    const answer = await this.ask({ kind: 'input', ...question }, signal);
    return answer && (answer.text ?? '');
  }

  review(question: Omit<Review, 'kind'>, signal?: AbortSignal): Promise<Answer | undefined> {
    return this.ask({ kind: 'review', ...question }, signal);
  }

  private async ask(question: Question, signal?: AbortSignal): Promise<Answer | undefined> {
    const answer = await this.converse((put) => put(question), signal);
    return answer.choice === 'no' ? undefined : answer;
  }

  private async show(question: Question, signal?: AbortSignal): Promise<Answer> {
    signal?.throwIfAborted();
    if (!this.available || this.withdrawn) return { choice: 'no' };
    const check = question.kind === 'approve' && question.files && this.checks.get(question.files);
    const request = { ...visible(question), ...(check && { check }), id: ++lastId };
    const answer = await new Promise<Answer>((resolve) => {
      const withdraw = (): void => settle({ choice: 'no' });
      const settle = (given: Answer): void => {
        signal?.removeEventListener('abort', withdraw);
        this.shown = undefined;
        this.emit({ type: 'settled', id: request.id });
        resolve(given);
      };
      signal?.addEventListener('abort', withdraw);
      this.shown = { request, settle };
      this.emit({ type: 'request', request });
    });
    signal?.throwIfAborted();
    return answer;
  }
}
