import type { Event } from './messages.ts';

const INTERVAL_MS = 16;

/** A deep copy that msgpack carries unchanged: an undefined field would arrive as nil, which Lua takes as true. */
export function plain<T>(value: T): T {
  if (typeof value === 'string') return value.toWellFormed() as T;
  if (Array.isArray(value)) return value.map(plain) as T;
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(fields.map(([name, field]) => [name, plain(field)])) as T;
}

/** Gathers events, so that a fast stream costs a frontend one message a frame. The first after a lull goes at once. */
export class EventBatcher {
  private waiting: Event[] = [];
  private timer: NodeJS.Timeout | undefined;
  private sentAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly send: (events: Event[]) => void) {}

  add(event: Event): void {
    const last = this.waiting.at(-1);
    if (event.type === 'append' && last?.type === 'append' && last.id === event.id) last.text += event.text;
    else this.waiting.push(event.type === 'append' ? { ...event } : plain(event));
    this.timer ??= setTimeout(() => this.flush(), Math.max(0, this.sentAt + INTERVAL_MS - performance.now()));
    // The user is waiting for a snapshot, and after an exit there may be no next frame.
    if (event.type === 'snapshot' || event.type === 'exit') this.flush();
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.sentAt = performance.now();
    const events = this.waiting.splice(0).map((event) => (event.type === 'append' ? plain(event) : event));
    if (events.length > 0) this.send(events);
  }
}
