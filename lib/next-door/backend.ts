import { stagesChanges, type ToolCall } from '../actions/call.ts';

import type { Result } from '../actions/result.ts';
import type { Turn } from '../actions/turn.ts';
import { textBlock } from '../agent/history.ts';
import type { Backend, Prompt } from '../core/backend.ts';
import type { Conversation } from '../core/conversation.ts';
import type { Status } from '../protocol/messages.ts';

/** After this long without a call the agent is taken to have stopped, and the buffers that its checks hold are freed. */
const QUIET_MS = 60_000;

/** The backend of a conversation whose agent runs elsewhere. It can be spoken to only in the results of its calls. */
export class NextDoorBackend implements Backend {
  private readonly unheard: string[] = [];
  private quiet?: NodeJS.Timeout;

  constructor(private readonly conversation: Conversation) {}

  async prompt({ text, selection }: Prompt): Promise<string> {
    this.tell(`The user says: ${[text, selection?.text].filter(Boolean).join('\n\n')}`);
    this.conversation.transcript.notice('The agent next door gets this with the result of a call to Kiwi.');
    return '';
  }

  tell(news: string): void {
    this.unheard.push(news);
  }

  context(): Status['context'] {
    return { used: 0, window: 0 };
  }

  /** Kiwi cannot see where that agent's turns end, so each change is a turn of its own, for /rewind to take back. */
  async perform(
    agent: string,
    call: ToolCall,
    cancelled: AbortSignal,
    run: (turn: Turn) => Promise<Result>,
  ): Promise<Result> {
    const { turns } = this.conversation;
    clearTimeout(this.quiet);
    const typed = `${agent}: ${call.live.item.title}`;
    const result = await new Promise<Result>((resolve) => {
      if (!stagesChanges(call)) return resolve(run({ signal: cancelled }));
      const perform = async (turn: Turn): Promise<string> => {
        turn.signal = AbortSignal.any([turn.signal, cancelled]);
        const ran = run(turn);
        await ran.catch(() => {});
        // Comments on the hunks wait for the turn's end, and belong with this result.
        resolve(Promise.resolve(turns.outcome).then(() => ran));
        return '';
      };
      turns.send({ typed, text: '', perform }, cancelled);
    });
    clearTimeout(this.quiet);
    this.quiet = setTimeout(() => void this.rest(), QUIET_MS).unref();
    return { ...result, content: [...result.content, ...this.unheard.splice(0).map(textBlock)] };
  }

  private async rest(): Promise<void> {
    const { actions, turns } = this.conversation;
    const late = await actions.late.take({ signal: new AbortController().signal });
    if (late) this.tell(late);
    if (!turns.isBusy) actions.late.close();
  }
}
