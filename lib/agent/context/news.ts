import { untilAborted } from '../../base/abort.ts';
import { orElse } from '../../base/errors.ts';
import { displayPath } from '../../base/project-dirs.ts';
import { followFolder } from '../../core/folder.ts';
import { firstOf } from '../../process/job.ts';
import type { Agent } from '../agent.ts';
import { noteBlock } from '../history.ts';
import { bounded, gitNote, layoutNote } from './overview.ts';

/** Where git takes longer, its answer comes with a later step. */
const GIT_WAIT_SECONDS = 0.25;
const MAX_CHANGED = 30;

/** What an agent's model must hear before each step, besides prompts and results. */
export class News {
  private readonly late: (string | undefined)[] = [];

  constructor(private readonly agent: Agent) {}

  /** Starts to look at once, so that git works while the request is put together. The result waits for the end. */
  gather(signal: AbortSignal): () => Promise<void> {
    const told = this.tell(signal);
    // The step may fail before it waits for this.
    told.catch(() => {});
    return () => told;
  }

  private async tell(signal: AbortSignal): Promise<void> {
    const { agent } = this;
    if (!agent.parts.role) followFolder(agent.conversation);
    const isFirst = !agent.parts.role && !agent.history.prompts.length;
    const notes = isFirst ? await this.overview(signal) : [await untilAborted(this.changes(), signal)];
    const text = [...notes, ...this.late.splice(0)].filter(Boolean).join('\n');
    if (text) agent.history.queue(noteBlock(text));
  }

  private async overview(signal: AbortSignal): Promise<(string | undefined)[]> {
    const { agent } = this;
    const git = gitNote(agent, signal);
    const [layout, status] = await Promise.all([
      untilAborted(layoutNote(agent), signal),
      firstOf(git, GIT_WAIT_SECONDS, signal),
    ]);
    if (status !== 'timeout' && status !== 'interrupted') return [layout, status];
    void git.then(
      (note) => this.late.push(note),
      () => {},
    );
    return [layout];
  }

  private async changes(): Promise<string | undefined> {
    const { actions, conversation } = this.agent;
    const { dirs, workspace } = conversation.project;
    // An editor that has just gone is no reason to end the turn. The next step looks at the disk.
    const changed = await actions.seen.changed(workspace).catch(orElse([]));
    const names = bounded(
      changed.map((path) => displayPath(dirs, path)),
      MAX_CHANGED,
    );
    return names.length
      ? `Changed since you saw them, so read again before relying on them: ${names.join(', ')}`
      : undefined;
  }
}
