import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ProjectDirs } from '../base/project-dirs.ts';
import type { Conversation } from './conversation.ts';

/** Keeps `dirs.cwd` at a folder that exists, as `git checkout` can remove the one that Kiwi started in. */
export class WorkingFolder {
  private readonly start: string;
  private isLost = false;

  constructor(private readonly dirs: ProjectDirs) {
    this.start = dirs.cwd;
  }

  /** Moves up, or back, and returns the news. It never leaves the project: no rule was meant for what lies above. */
  follow(): string | undefined {
    const { dirs, start } = this;
    let nearest = start;
    while (nearest !== dirs.project && !existsSync(nearest)) nearest = dirname(nearest);
    const [before, wasLost] = [dirs.cwd, this.isLost];
    this.isLost = !existsSync(nearest);
    if (this.isLost)
      return wasLost
        ? undefined
        : `The project's folder, ${nearest}, is gone. Files and commands work again once it is back.`;
    dirs.cwd = nearest;
    if (nearest === before && !wasLost) return undefined;
    return `${start} is ${nearest === start ? 'back' : 'gone'}, so commands and relative paths now start in ${nearest}.`;
  }
}

/** Only between calls: one that was approved for a folder must not run in another. */
export function followFolder({ backend, project, announce }: Conversation): void {
  const news = backend.hasAgents ? undefined : project.folder.follow();
  if (news) announce(news);
}
