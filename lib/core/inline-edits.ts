// Inline edits: short side conversations about a region of a buffer, each heard only by the frontend that began it.

import { mentionOf } from '../agent/context/mentions.ts';
import { KiwiError } from '../base/errors.ts';
import { explain } from '../base/logs.ts';
import { fenced } from '../base/text/markdown.ts';
import type { EditCommand, EditEvent, Event, Item, Selection } from '../protocol/messages.ts';
import { unified } from '../workspace/file-diff.ts';
import type { Prompt } from './backend.ts';
import { Conversation } from './conversation.ts';
import type { Core } from './core.ts';

/** Lines shown on each side of a region that lies in no function. */
const NEARBY_LINES = 20;
/** A longer function is shown only near the region. */
const FARTHEST_LINES = 150;
const MAX_MOVED_DIFF_LINES = 400;

const BRIEF =
  'This is an inline edit: the user stays in their code and sees only your changes, as hunks to accept or ' +
  'reject. Change the attached selection as asked, and other code only where that requires it. Make all changes ' +
  'in one step. Run no tests unless asked. End with "Done.", or with one sentence if there is something that ' +
  'they must know. If they ask a question, answer briefly and change nothing.';

class InlineEdit {
  readonly side: Conversation;
  private readonly stopped = new AbortController();
  /** Prompts reach the conversation in order, though the first has to wait for the editor. */
  private sending: Promise<void> = Promise.resolve();
  private place = '';
  private readonly instructions: string[] = [];
  /** The items up to this id are from earlier turns. */
  private turnStart = 0;

  constructor(
    private readonly core: Core,
    private readonly report: (state: Omit<EditEvent, 'type' | 'id'>) => void,
  ) {
    const { createBackend } = core.options;
    this.side = new Conversation(core.project, {
      isInline: true,
      createBackend,
      emit: (event) => this.hear(event),
    });
  }

  send(text: string, selection?: Selection): void {
    this.instructions.push(text);
    this.report({ state: 'working', note: '' });
    this.sending = this.sending
      .then(async () => {
        const { settings } = this.core.project;
        if (!this.core.project.canAnswer) throw new KiwiError('Kiwi has no model yet. :Kiwi sets one up.');
        if (settings.current.mode === 'plan')
          throw new KiwiError('Plan mode changes no files. `:Kiwi /mode ask` leaves it.');
        const prompt = selection ? await this.brief(text, selection) : { typed: text, text };
        if (!this.stopped.signal.aborted) this.side.turns.send(prompt, this.stopped.signal);
      })
      .catch((error: unknown) => this.report({ state: 'failed', note: explain(error) }));
  }

  /** Shows in the chat what was asked, done and proposed here, and tells the chat's model. */
  moveToChat(): void {
    const { transcript, backend } = this.core.conversation;
    const request = this.side.requests.current;
    const proposed = (request && 'files' in request && request.files) || [];
    const diffs = (files: Item['diff'] = []): string[] =>
      files.map(({ label, hunks }) => `${label}\n${fenced(unified(hunks, MAX_MOVED_DIFF_LINES), 'diff')}`);
    const asked = this.instructions.join('\n');
    const told = [`The user moved an inline edit of ${this.place} into this chat. They had asked:\n${asked}`];
    transcript.add('user', { title: `Inline edit of ${this.place}`, body: asked, state: 'done' });
    for (const { id, kind, ...item } of this.side.transcript.items) {
      if (kind === 'user' || item.isReceipt || item.state === 'running' || item.state === 'waiting') continue;
      transcript.add(kind, item);
      if (kind === 'text') told.push(`You said:\n${item.body}`);
      if (item.diff) told.push('Applied:', ...diffs(item.diff));
    }
    if (proposed.length) {
      const diff = proposed.map(({ before, after, ...file }) => file);
      transcript.add('notice', { title: 'Proposed, and not applied', state: 'done', diff });
      told.push('You proposed this, and it is not applied:', ...diffs(diff));
    }
    backend.tell(told.join('\n\n'));
  }

  async close(): Promise<void> {
    this.stopped.abort();
    await Promise.all([this.side.close(), this.side.jobs.close()]);
    const { usage } = this.side.record;
    if (usage.input || usage.output) this.core.conversation.record.addUsage(usage);
    this.core.conversation.refresh();
  }

  private async brief(instruction: string, selection: Selection): Promise<Prompt> {
    const { dirs, workspace } = this.core.project;
    const { path, startLine, endLine } = selection;
    const [around, all = []] = await Promise.all([
      workspace.editor?.enclosingFunction(this.stopped.signal, selection),
      workspace.editor?.diagnostics(),
    ]);
    const first = Math.max(1, around?.startLine ?? startLine - NEARBY_LINES, startLine - FARTHEST_LINES);
    const last = Math.min(around?.endLine ?? endLine + NEARBY_LINES, endLine + FARTHEST_LINES);
    const diagnostics = (this.side.actions.mayRead()(path) ? all : [])
      .filter((found) => found.path === path && found.line >= startLine && found.line <= endLine)
      .map(({ line, severity, message }) => `line ${line}: ${severity}: ${message}`);
    this.place = mentionOf(dirs, path, startLine, endLine).slice(1);
    const problems = diagnostics.length ? [`Its diagnostics:\n${diagnostics.join('\n')}`] : [];
    return {
      typed: `${instruction}\n${mentionOf(dirs, path, first, last)}`,
      text: [instruction, `The selection is ${this.place}.`, ...problems, BRIEF].join('\n\n'),
      selection,
    };
  }

  private hear(event: Event): void {
    if (event.type === 'edited') this.core.conversation.emit(event);
    if (this.stopped.signal.aborted) return;
    if (event.type === 'turn_start') this.turnStart = this.side.transcript.items.at(-1)?.id ?? 0;
    else if (event.type === 'request') this.report({ state: 'waiting', note: '', request: event.request });
    else if (event.type === 'settled') this.report({ state: 'working', note: '' });
    else if (event.type === 'turn_end') this.reportEnd(event.outcome === 'done');
    else if (event.type === 'item' && event.item.kind === 'tool' && !this.side.requests.current)
      this.report({ state: 'working', note: event.item.state === 'running' ? event.item.title : '' });
  }

  private reportEnd(succeeded: boolean): void {
    const items = this.side.transcript.items.filter(({ id }) => id > this.turnStart);
    const last = items.findLast(({ kind }) => kind === (succeeded ? 'text' : 'error'));
    const warnings = items.filter(({ title }) => title === 'Warning');
    this.report({
      state: succeeded ? 'done' : 'failed',
      note: [last, ...warnings].flatMap((item) => item?.body.trim() || []).join('\n'),
      changed: items.some(({ diff }) => diff),
    });
  }
}

/** The inline edits of one frontend. */
export class InlineEdits {
  private readonly byId = new Map<number, InlineEdit>();

  constructor(
    private readonly core: Core,
    private readonly reply: (event: Event) => void,
  ) {}

  handle(command: EditCommand): void {
    const { id } = command;
    const known = this.byId.get(id);
    if (command.type === 'edit') {
      const edit = known ?? new InlineEdit(this.core, (state) => this.reply({ type: 'edit', id, ...state }));
      this.byId.set(id, edit);
      edit.send(command.text, command.selection);
    } else if (command.type === 'edit_answer') {
      known?.side.requests.answer(command.request, command.answer);
    } else {
      if (command.toChat) known?.moveToChat();
      this.byId.delete(id);
      void known?.close();
    }
  }

  async close(): Promise<void> {
    const edits = [...this.byId.values()];
    this.byId.clear();
    await Promise.all(edits.map((edit) => edit.close()));
  }
}
