import type { Prompt } from './backend.ts';
import type { Conversation } from './conversation.ts';
import type { LiveItem } from './transcript.ts';

interface Entry {
  prompt: Prompt;
  live: LiveItem;
  /** False if it is too late. */
  withdraw(): boolean;
}

/** The prompts that were sent and that no model has seen yet. The user can take them back, the last first. */
export class PromptQueue {
  private readonly entries = new Set<Entry>();

  constructor(private readonly conversation: Conversation) {}

  /** Shows a prompt that is not in the log yet. The result ends its wait, and says whether it is still wanted. */
  hold(prompt: Prompt, title: string): () => boolean {
    const fields = { title, body: prompt.typed, state: 'waiting', isQueued: true } as const;
    const entry = { prompt, live: this.conversation.transcript.add('user', fields), withdraw: () => true };
    this.entries.add(entry);
    return () => {
      entry.live.remove();
      return this.entries.delete(entry);
    };
  }

  /** Hands a prompt to the turn that runs. */
  steer(prompt: Prompt): void {
    const { backend, transcript } = this.conversation;
    // A skill changes the turn's settings at once.
    const isQueued = backend.unsteer && !prompt.skill && !prompt.images?.length ? true : undefined;
    const live = transcript.add('user', {
      title: prompt.about ?? '',
      body: prompt.typed,
      state: 'done',
      isQueued,
    });
    const entry = { prompt, live, withdraw: () => backend.unsteer?.(prompt) === true };
    if (isQueued) this.entries.add(entry);
    prompt.onRead = () => this.entries.delete(entry) && live.update({ isQueued: undefined });
    backend.steer?.(prompt);
  }

  takeBack(): Prompt | undefined {
    const entry = [...this.entries].at(-1);
    if (!entry || !this.entries.delete(entry) || !entry.withdraw()) return undefined;
    entry.live.remove();
    return entry.prompt;
  }
}
