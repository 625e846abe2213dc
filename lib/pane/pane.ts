import { messageOf } from '../base/errors.ts';
import type { Answer, Command, Event, Item, Request, Status } from '../protocol/messages.ts';
import { SPINNER_MS } from './chrome.ts';
import { keyHelp } from './help.ts';
import type { History } from './input/history.ts';
import { Prompt } from './input/prompt.ts';
import { UnsentPrompts } from './input/unsent.ts';
import { Reading, WHEEL } from './reading.ts';
import { Asking } from './requests/asking.ts';
import type { Key } from './terminal/keys.ts';
import { editOutside } from './terminal/outside.ts';
import type { Terminal } from './terminal/terminal.ts';
import { View } from './view.ts';

const FRAME_MS = 25;
const EXIT_REMARK = 'Press ctrl-c again to exit.';

export interface PaneOutlet {
  send(command: Command): void;
  exit(): void;
  /** Only in a popup: closes it, and lets the conversation go on. */
  hide?(hasHistory: boolean): void;
}

/** The terminal frontend: it turns events into frames, and keys into commands. */
export class Pane {
  private readonly prompt: Prompt;
  private readonly view: View;
  private readonly unsent: UnsentPrompts;
  private readonly reading: Reading;
  private frame: NodeJS.Timeout | undefined;
  private echo: NodeJS.Immediate | undefined;
  private spinner: NodeJS.Timeout | undefined;
  private paintedAt = Number.NEGATIVE_INFINITY;
  private inTurn = false;
  private hasHistory = false;
  /** The one that the key reviews. */
  private receipt: Item | undefined;
  private lastKey = '';
  /** This pane's answer to the request on show. */
  private given: Answer['choice'] | undefined;
  /** An approval that has led to a question. If that is cancelled, the same approval comes back. */
  private interrupted: Asking | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly history: History,
    private readonly outlet: PaneOutlet,
  ) {
    this.prompt = new Prompt(history, (command) => {
      if (command.type === 'submit') this.view.transcript.follow();
      this.send(command);
    });
    this.unsent = new UnsentPrompts(this.prompt.editor);
    this.view = new View(this.prompt);
    this.reading = new Reading({
      view: this.view,
      terminal,
      run: (text) => this.send({ type: 'submit', text }),
      attempt: (work) => this.attempt(work),
    });
    this.view.remark = history.problem ?? '';
  }

  /** The pane keeps, and changes, what it is given. */
  receive(event: Event): void {
    const { view } = this;
    if (event.type === 'snapshot') {
      const [from, to] = [view.status?.conversation, event.status.conversation];
      if (from && from !== to) this.unsent.switch(this.hasHistory ? from : undefined, to);
      this.hasHistory = event.items.some(({ kind }) => kind === 'user');
      view.transcript.reset(event.items);
      view.todos = event.todos;
      this.setStatus(event.status);
      this.ask(event.request);
      this.receipt = undefined;
    } else if (event.type === 'item' && event.item.isReceipt) this.offerReview(event.item);
    else if (event.type === 'item') view.transcript.put(event.item);
    else if (event.type === 'draft') this.prompt.giveBack(event.text);
    else if (event.type === 'copy') this.reading.copy(event.text, event.what);
    else if (event.type === 'append') view.transcript.append(event.id, event.text);
    else if (event.type === 'remove') view.transcript.remove(event.id);
    else if (event.type === 'status') this.setStatus(event.status);
    else if (event.type === 'todos') view.todos = event.todos;
    else if (event.type === 'request') this.ask(event.request);
    else if (event.type === 'settled' && event.id === view.asking?.request.id) this.ask(undefined);
    else if (event.type === 'checked') view.asking?.annotate(event.id, event.check);
    else if (event.type === 'completions') this.prompt.offer(event);
    else if (event.type === 'turn_start' || event.type === 'turn_end')
      this.inTurn = event.type === 'turn_start';
    else if (event.type === 'others') view.others = event.conversations;
    else if (event.type === 'news') this.notify(event);
    else if (event.type === 'exit') this.outlet.exit();
    this.hasHistory ||= this.inTurn;
    this.redraw();
  }

  key(key: Key): void {
    const { view } = this;
    const { remark } = view;
    view.remark = '';
    const name = this.lastKey === 'C-x' && key.name === 'C-e' ? 'C-g' : key.name;
    this.lastKey = key.name;
    const isFree = this.prompt.isEmpty && !view.asking;
    if (name === 'C-c' && !view.search) this.cancel(remark === EXIT_REMARK);
    else if (name === 'C-d' && this.outlet.hide && this.prompt.isEmpty && !view.asking?.panel.typed?.length)
      this.outlet.hide(this.hasHistory);
    else if (!this.reading.key(key, isFree) && !this.helpKey(name) && !view.asking?.key({ ...key, name })) {
      const isTyping = !view.asking || view.asking.attention === 'aside';
      if (!this.paneKey(name, isTyping) && !(isTyping && this.prompt.key(key)) && name === 'escape')
        this.escape();
    }
    // Typing shows at once, in one frame for all the keys of a read. A wheel is too fast for that.
    if (WHEEL[name]) this.redraw();
    else this.echo ??= setImmediate(() => this.paint());
  }

  /** Asks for a frame. However often it is called, frames keep their distance. */
  redraw(): void {
    this.frame ??= setTimeout(() => this.paint(), Math.max(0, this.paintedAt + FRAME_MS - performance.now()));
  }

  /** A prompt that was not sent goes into the history. */
  close(): void {
    for (const text of this.unsent.texts) this.history.add(text);
    this.prompt.clear();
    this.ask(undefined);
    this.stopTimers();
  }

  private send(command: Command): void {
    if (command.type === 'submit' || command.type === 'answer') this.unsent.mark();
    this.outlet.send(command);
  }

  private notify({ conversation, text, escape: bytes }: Extract<Event, { type: 'news' }>): void {
    this.terminal.bell(bytes);
    if (conversation !== this.view.status?.conversation) this.view.remark = `${text}. alt-c goes there.`;
  }

  private stopTimers(): void {
    clearImmediate(this.echo);
    clearTimeout(this.frame);
    clearTimeout(this.spinner);
    this.echo = undefined;
    this.frame = undefined;
  }

  private paint(): void {
    this.stopTimers();
    this.paintedAt = performance.now();
    const { size } = this.terminal;
    if (!size) return;
    this.terminal.paint(this.view.draw(size.width, size.height));
    const spins = this.view.status?.state === 'working' && !this.view.asking;
    if (spins) this.spinner = setTimeout(() => this.redraw(), SPINNER_MS);
  }

  private offerReview(item: Item): void {
    const { transcript } = this.view;
    if (this.receipt) transcript.put(this.receipt);
    this.receipt = item;
    transcript.put({ ...item, summary: `${item.summary} · ctrl-s reviews it` });
  }

  private setStatus(status: Status): void {
    if ((this.view.status?.state ?? 'idle') === 'idle') this.view.workingSince = performance.now();
    this.view.status = status;
  }

  private ask(request: Request | undefined): void {
    const { view, terminal, prompt } = this;
    if (view.asking) this.putAway(view.asking);
    view.asking = undefined;
    if (!request) return;
    view.help = undefined;
    const earlier = this.interrupted?.resume(request) ? this.interrupted : undefined;
    const asking: Asking =
      earlier ??
      new Asking(request, {
        terminal,
        prompt,
        redraw: () => this.redraw(),
        answer: (answer) => {
          this.given = answer.choice;
          this.send({ type: 'answer', id: asking.request.id, answer });
        },
        attempt: (work) => this.attempt(work),
      });
    view.asking = asking;
    // A list that a key has just asked for takes the keys, even from a prompt that holds text.
    if (['M-c', 'M-o'].includes(this.lastKey) && request.kind === 'pick') asking.freshen();
    // The picker of a command that was just typed needs no announcing.
    if (request.kind === 'approve' || this.inTurn) terminal.bell();
  }

  private putAway(asking: Asking): void {
    const { given } = this;
    this.given = undefined;
    asking.close();
    if (given !== 'yes' && given !== 'all')
      for (const text of asking.panel.typed ?? []) this.history.add(text);
    if (given === 'always' || given === 'reason') this.interrupted = asking;
    else if (given !== 'no' || asking.request.kind !== 'input') this.interrupted = undefined;
  }

  private attempt(work: Promise<unknown>): void {
    void work
      .catch((error: unknown) => {
        this.view.remark = messageOf(error);
      })
      .then(() => {
        // Keys that were typed ahead belong to the program that has just ended.
        if (this.view.asking && this.view.asking.attention !== 'aside') this.view.asking.freshen();
        this.redraw();
      });
  }

  private helpKey(name: string): boolean {
    const { view } = this;
    if (view.help) {
      if (name === 'up' || name === 'down') view.help.scroll(name === 'up' ? -1 : 1);
      else view.help = undefined;
      return ['up', 'down', 'escape', 'q', '?', 'f1'].includes(name);
    }
    if (name === 'f1' || (name === '?' && this.prompt.isEmpty && !view.asking)) view.help = keyHelp();
    return view.help !== undefined;
  }

  private paneKey(name: string, isTyping: boolean): boolean {
    const { status } = this.view;
    if (name === 'S-tab') this.send({ type: 'submit', text: '/mode next' });
    else if (name === 'C-s' && status?.state === 'idle') this.send({ type: 'submit', text: '/diff last' });
    else if (name === 'M-c') this.send({ type: 'submit', text: '/chats' });
    else if (name === 'up' && isTyping && this.canTakeBack) this.send({ type: 'take_back' });
    else if (name === 'C-l') this.terminal.clear();
    else if (name === 'C-g' && isTyping) this.attempt(this.editPrompt());
    else if (name === 'C-z' && status?.canBackground) this.send({ type: 'background' });
    else if (name === 'C-z' && status?.state === 'idle')
      this.attempt(this.terminal.lend(async () => process.kill(0, 'SIGTSTP')));
    else if (name === 'C-d' && this.prompt.isEmpty && status?.state === 'idle') this.outlet.exit();
    else return false;
    return true;
  }

  private get canTakeBack(): boolean {
    return this.prompt.isEmpty && this.view.transcript.items.some(({ isQueued }) => isQueued);
  }

  private escape(): void {
    if (!this.view.transcript.follow() && this.view.status?.state !== 'idle')
      this.send({ type: 'interrupt' });
  }

  private cancel(again: boolean): void {
    const { view } = this;
    const { asking } = view;
    if (view.help) view.help = undefined;
    else if (!this.prompt.isEmpty && (!asking || asking.attention === 'aside')) {
      this.prompt.clear();
      asking?.freshen();
    } else if (again) this.outlet.exit();
    else {
      // Even when idle, as a delegated agent outlives its turn.
      this.send({ type: 'interrupt' });
      view.remark = EXIT_REMARK;
    }
  }

  private async editPrompt(): Promise<void> {
    const { editor } = this.prompt;
    const [text = ''] = await editOutside(this.terminal, [{ name: 'prompt.md', text: editor.text }]);
    editor.set(text);
    // A request that came meanwhile must not take the Enter that sends this.
    if (text) this.view.asking?.setAside();
  }
}
