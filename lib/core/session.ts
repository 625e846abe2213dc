import type { Prompt } from '../agent/context/prompt.ts';
import { GRACE_MS, untilAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { commandContext } from '../commands/context.ts';
import { slashCommands } from '../commands/index.ts';
import { hasModel } from '../models/provider.ts';
import type { Command, Event, Link } from '../protocol/messages.ts';
import { Completer } from './completion.ts';
import type { Host } from './host.ts';
import { explain, Turns } from './turns.ts';

export const MAX_PROMPT_BYTES = 2 * 1024 * 1024;

/** A path such as /usr/bin is no command. */
const SLASH_COMMAND = /^\/([\w:.-]+)(?:\s+|$)/;

type Submit = Extract<Command, { type: 'submit' }>;
type Receive = (event: Event) => void;

/** The core's end of the protocol: it turns frontends' commands into turns, slash commands and answers. */
export class Session {
  private readonly turns: Turns;
  private readonly completer = new Completer();
  private commands = new AbortController();
  private closed = false;
  /** A command that needs the conversation to itself, or the first-run set-up. Prompts wait for it. */
  private exclusive?: Promise<void>;

  constructor(private readonly host: Host) {
    this.turns = new Turns(host);
  }

  connect(receive: Receive): Link {
    const listener: Receive = (event) => receive(event);
    listener(this.host.snapshot());
    this.host.listeners.add(listener);
    return {
      send: (command) => this.handle(command, listener),
      close: () => void this.host.listeners.delete(listener),
    };
  }

  /** Opens /config if there is no model to talk to. */
  offerSetUp(): void {
    const { requests, services } = this.host;
    if (requests.available && !this.exclusive && !hasModel(services.settings.current))
      this.holdPrompts(this.guarded(() => this.runCommand({ type: 'submit', text: '/config' }, () => {})));
  }

  async close(): Promise<void> {
    const { jobs, mcp } = this.host.services;
    this.closed = true;
    this.commands.abort();
    // A command such as /rewind gets to stop cleanly, and the prompts that waited for it reach the log.
    if (this.exclusive) await untilAborted(this.exclusive, this.commands.signal, GRACE_MS).catch(() => {});
    await Promise.all([this.turns.interrupt(), jobs.close(), mcp.close()]);
    this.host.conversation.close();
  }

  private handle(command: Command, reply: Receive): void {
    const { host } = this;
    if (this.closed) return;
    switch (command.type) {
      case 'submit':
        void this.guarded(() => this.submit(command, reply));
        break;
      case 'answer':
        host.requests.answer(command.id, command.answer);
        break;
      case 'interrupt':
        this.commands.abort();
        this.commands = new AbortController();
        void this.turns.interrupt();
        break;
      case 'background':
        host.services.jobs.background();
        break;
      case 'complete':
        void this.completer
          .complete(this.turns.agent, command.text)
          .catch(() => ({ word: '', items: [] }))
          .then((completions) => reply({ type: 'completions', id: command.id, ...completions }));
    }
  }

  /** Whatever goes wrong is shown, and leaves the conversation usable. */
  private guarded(work: () => Promise<void>): Promise<void> {
    const { signal } = this.commands;
    return this.host.whileBusy(() =>
      work().catch((error: unknown) => {
        if (!signal.aborted) this.host.transcript.error(explain(error));
      }),
    );
  }

  private holdPrompts(work: Promise<void>): void {
    const release = (): void => {
      this.exclusive = undefined;
    };
    this.exclusive = work.then(release, release);
  }

  private async submit(submit: Submit, reply: Receive): Promise<void> {
    const bytes = Buffer.byteLength(submit.text + (submit.piped ?? '') + (submit.selection?.text ?? ''));
    if (bytes > MAX_PROMPT_BYTES)
      throw new KiwiError(
        'This prompt is over 2 MB, and was not sent. Put the text in a file, and name that.',
      );
    const typed = submit.text.trim();
    if (SLASH_COMMAND.test(typed)) await this.runCommand(submit, reply);
    else if (typed || submit.piped || submit.selection) await this.send(promptOf(submit, typed));
  }

  private async send(prompt: Prompt): Promise<void> {
    const { signal } = this.commands;
    this.offerSetUp();
    while (this.exclusive) await this.exclusive;
    this.turns.send(prompt, signal);
  }

  private async runCommand(submit: Submit, reply: Receive): Promise<void> {
    const { host, turns } = this;
    const typed = submit.text.trim();
    const [start = '', name = ''] = SLASH_COMMAND.exec(typed) ?? [];
    const args = typed.slice(start.length);
    const commands = slashCommands(host.services.skills);
    const command = commands.find((candidate) => candidate.name === name);
    if (!command) throw new KiwiError(`There is no command /${oneLine(name, 40)}. /help lists them.`);

    const { signal } = this.commands;
    const needsIdle = command.needsIdle?.(args);
    const busy = new KiwiError(`/${name} cannot run while Kiwi is busy. Wait, or interrupt it first.`);
    if (needsIdle && (this.exclusive || (turns.isRunning && !turns.stopping))) throw busy;
    const work = (async () => {
      if (needsIdle && turns.stopping) await turns.stopping;
      signal.throwIfAborted();
      if (needsIdle && turns.isRunning) throw busy;
      const context = commandContext(host, turns, {
        commands,
        signal,
        prompt: (text) => void this.guarded(() => this.send(promptOf(submit, text))),
        exit: () => reply({ type: 'exit' }),
      });
      await command.run(args, context);
    })();
    if (needsIdle) this.holdPrompts(work);
    await work;
  }
}

function promptOf({ text: typed, piped, selection }: Submit, text: string): Prompt {
  return { typed: typed.trim(), text: [text, piped].filter(Boolean).join('\n\n'), selection };
}
