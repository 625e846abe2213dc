import type { Answer, Event, Pick, Request, Status } from '../protocol/messages.ts';

/**
 * What one frontend is shown: the core's events, and among them the client's own items and questions, which have
 * negative ids and reach no other frontend.
 */
export class Screen {
  status: Status | undefined;
  /** A conversation without a prompt is not saved, so there is nothing to resume. */
  hasHistory = false;
  private lastId = 0;
  private coreRequest: Request | undefined;
  private own: { id: number; settle(answer: Answer | undefined): void } | undefined;

  constructor(readonly show: (event: Event) => void) {}

  /** An event of the core's. Its request stays out of sight while the client asks something. */
  pass(event: Event): void {
    if (event.type === 'snapshot') {
      this.coreRequest = undefined;
      this.withdraw();
      this.hasHistory = event.items.some((item) => item.kind === 'user');
    }
    if (event.type === 'turn_start') this.hasHistory = true;
    if (event.type === 'snapshot' || event.type === 'status') this.status = event.status;
    if (event.type === 'snapshot' || event.type === 'request') this.coreRequest = event.request;
    if (event.type === 'settled') this.coreRequest = undefined;
    if (!this.own || (event.type !== 'request' && event.type !== 'settled')) this.show(event);
  }

  say(kind: 'notice' | 'error', body: string): void {
    this.show({ type: 'item', item: { id: --this.lastId, kind, title: '', state: 'done', body } });
  }

  /** Undefined when it is cancelled or withdrawn. */
  pick(question: Omit<Pick, 'kind'>): Promise<Answer | undefined> {
    this.withdraw();
    if (this.coreRequest) this.show({ type: 'settled', id: this.coreRequest.id });
    return new Promise((settle) => {
      this.own = { id: --this.lastId, settle };
      this.show({ type: 'request', request: { ...question, kind: 'pick', id: this.own.id } });
    });
  }

  /** Takes an answer, unless it is for the core's request on show. So none reaches a conversation out of sight. */
  takes(id: number, answer: Answer): boolean {
    if (this.own?.id !== id) return this.own !== undefined || this.coreRequest?.id !== id;
    this.withdraw(answer.choice === 'no' ? undefined : answer);
    return true;
  }

  withdraw(answer?: Answer): void {
    const { own, coreRequest } = this;
    if (!own) return;
    this.own = undefined;
    this.show({ type: 'settled', id: own.id });
    if (coreRequest) this.show({ type: 'request', request: coreRequest });
    own.settle(answer);
  }

  /** The core has gone, and with it all that it was doing or asking. */
  abandon(): void {
    this.withdraw();
    if (this.coreRequest) this.pass({ type: 'settled', id: this.coreRequest.id });
    if (!this.status) return;
    const { activity, editor, ...status } = this.status;
    this.pass({ type: 'status', status: { ...status, state: 'idle', canBackground: false } });
  }
}
