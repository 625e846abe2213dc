import type { ProjectDirs } from '../base/project-dirs.ts';
import { Conversation } from '../core/conversation.ts';
import { Project } from '../core/project.ts';

/**
 * Gives `work` a conversation that lives in a worktree, under the rules of `parent` and with its approvals and
 * cost. It has no log and no rewind: what it changes reaches the project only by /merge.
 */
export async function inWorktree<T>(
  parent: Conversation,
  dirs: ProjectDirs,
  work: (conversation: Conversation) => Promise<T>,
): Promise<T> {
  const project = new Project(
    { ...parent.project.options, dirs },
    { onNews: parent.announce, onWarning: parent.warn },
  );
  for (const name of parent.project.switchedOff) project.switchedOff.add(name);
  const conversation = new Conversation(project, {
    requests: parent.requests,
    // Only the subagent works there, so news of its jobs is for the parent.
    createBackend: () => parent.backend,
    emit(event) {
      if (event.type === 'item' && event.item.title === 'Warning') parent.warn(event.item.body);
    },
  });
  try {
    return await work(conversation);
  } finally {
    parent.record.addUsage(conversation.record.usage);
    await Promise.all([conversation.jobs.close(), project.close()]);
    conversation.record.checkpoints.delete();
  }
}
