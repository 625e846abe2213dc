// `kiwi -p`: one turn with no interface. It is a frontend like the others, and sees only the protocol.
import { fstatSync } from 'node:fs';
import { constants } from 'node:os';
import { UsageError } from '../base/errors.ts';
import { decode } from '../base/text/codec.ts';
import type { Core } from '../core/core.ts';
import { MAX_PROMPT_BYTES } from '../core/submission.ts';
import type { Event, Item, Outcome, Receipt, Status } from '../protocol/messages.ts';
import { startCore } from './core.ts';
import type { Options } from './options.ts';

const EXIT_CODES: Record<Outcome, number> = { done: 0, failed: 1, interrupted: 130 };
const SILENT_PIPE_MS = 3000;

async function pipedInput(prompt: string): Promise<string> {
  if (fstatSync(0).isCharacterDevice()) return '';
  const chunks: Buffer[] = [];
  let size = Buffer.byteLength(prompt);
  const hint = setTimeout(
    () => console.error('kiwi: waiting for piped input to end. If there is none, add </dev/null.'),
    SILENT_PIPE_MS,
  ).unref();
  for await (const chunk of process.stdin) {
    clearTimeout(hint);
    size += chunk.length;
    if (size > MAX_PROMPT_BYTES)
      throw new UsageError(
        'The prompt, with piped input, is over 2 MB. Put the text in a file, and name that.',
      );
    chunks.push(chunk);
  }
  clearTimeout(hint);
  return (await decode(Buffer.concat(chunks))).text.trimEnd();
}

/** Sorts items into progress, for stderr, and the answer: the text that no tool call follows. */
class Report {
  /** Without a turn the prompt was a command, and what that says is the answer. */
  turn?: { outcome?: Outcome; answer?: string; receipt?: Receipt };
  private texts: string[] = [];
  private readonly notices = new Map<number, string>();
  private error?: string;

  add({ id, kind, state, title, summary, body, isReceipt }: Item): void {
    if (state === 'running' || state === 'waiting') {
      if (kind === 'tool') for (const text of this.texts.splice(0)) console.error(text.trimEnd());
    } else if (kind === 'text') this.texts.push(body);
    else if (kind === 'tool')
      console.error(
        `${state === 'done' ? '-' : '!'} ${title}${state === 'refused' ? ': refused' : ''}${summary ? ` (${summary})` : ''}`,
      );
    else if (isReceipt) console.error(`kiwi: ${title}: ${summary}\n${body.replace(/^/gm, '  ')}`);
    else if (kind === 'notice' && !title && !this.turn) this.notices.set(id, body);
    else if (kind === 'notice' || kind === 'error')
      console.error(`kiwi: ${title ? `${title}: ` : ''}${body}`);
    if (kind === 'error') this.error = body;
  }

  end(): { result: string; outcome: Outcome; error?: string } {
    const said = this.turn ? [this.turn.answer ?? this.texts.join('\n\n')] : [...this.notices.values()];
    const result = said.join('\n\n').trim();
    return { result, outcome: this.turn?.outcome ?? (this.error ? 'failed' : 'done'), error: this.error };
  }
}

async function useEditor(core: Core, socket: string): Promise<() => void> {
  const { NvimConnection } = await import('../nvim/connection.ts');
  const onBlocked = (blocked: boolean): void =>
    void (blocked && console.error('kiwi: waiting for the editor'));
  const connection = await NvimConnection.toSocket(socket, { onBlocked });
  core.useWorkspace(await connection.workspace());
  void connection.closed.then(() => core.useWorkspace(undefined));
  return () => connection.close();
}

async function converse(
  core: Core,
  prompt: string,
  piped: string,
  output: Options['output'],
): Promise<number> {
  const report = new Report();
  let signalled: NodeJS.Signals | undefined;
  const status = await new Promise<Status>((resolve) => {
    const link = core.connect((event: Event) => {
      if (output === 'jsonl') process.stdout.write(`${JSON.stringify(event)}\n`);
      // A resumed conversation's old items come in the snapshot too. Only start-up warnings are news.
      if (event.type === 'snapshot')
        for (const item of event.items.slice(
          event.items.findLastIndex(({ title }) => title !== 'Warning') + 1,
        ))
          report.add(item);
      if (event.type === 'item') report.add(event.item);
      if (event.type === 'turn_start') report.turn = {};
      if (event.type === 'turn_end') report.turn = event;
      if (event.type === 'status' && event.status.state === 'idle') resolve(event.status);
    });
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
      process.once(signal, () => {
        signalled = signal;
        link.send({ type: 'interrupt' });
      });
    link.send({ type: 'submit', text: prompt, piped });
  });

  const { result, outcome, error } = report.end();
  if (output === 'json') {
    const { input, output, cacheRead, cacheWrite, cost } = status.usage;
    const usage = {
      input_tokens: input,
      output_tokens: output,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
      cost_usd: cost,
    };
    process.stdout.write(
      `${JSON.stringify({ result, conversation_id: status.conversation, usage, outcome, error, receipt: report.turn?.receipt })}\n`,
    );
  } else if (output !== 'jsonl' && result) {
    process.stdout.write(`${result}\n`);
  }
  return signalled ? 128 + constants.signals[signalled] : EXIT_CODES[outcome];
}

export async function runPrint(prompt: string, options: Options): Promise<number> {
  const piped = await pipedInput(prompt);
  if (!prompt.trim() && !piped)
    throw new UsageError('-p needs a prompt, as in: kiwi -p "explain this project"');
  const paneOutput = async (): Promise<string> => (await import('../tmux/shell-output.ts')).paneOutput();
  const core = await startCore(options, { cwd: process.cwd(), interactive: false, paneOutput });
  let leaveEditor: (() => void) | undefined;
  try {
    if (options.nvim) leaveEditor = await useEditor(core, options.nvim);
    return await converse(core, prompt, piped, options.output);
  } finally {
    await core.close();
    leaveEditor?.();
  }
}
