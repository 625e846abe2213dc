// Where a new conversation stands, which spares the model its first few calls. It is a note in the first message,
// as the system prompt would lose its cache with every change to the tree.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { orElse } from '../../base/errors.ts';
import { head } from '../../base/text/clip.ts';
import { glanceAtRepository } from '../../process/git.ts';
import { entriesOf } from '../../tools/files/ls.ts';
import { statusOf } from '../../tools/shell/git-status.ts';
import type { Agent } from '../agent.ts';

const MAX_CHANGES = 10;
const MAX_ENTRIES = 30;
const MAX_NAME_LENGTH = 100;

/** The first of `items`, and how many are left out. A name must not be able to close the note. */
export function bounded(items: string[], limit: number): string[] {
  const shown = items.slice(0, limit).map((item) => head(item, MAX_NAME_LENGTH).replace(/[<\p{Cc}]/gu, '?'));
  return items.length > limit ? [...shown, `and ${items.length - limit} more`] : shown;
}

/** Outside a repository, or where the folder cannot be listed, there is just less to say. */
const nothing = orElse(undefined);

export async function layoutNote({ actions, conversation }: Agent): Promise<string | undefined> {
  const { cwd } = conversation.project.dirs;
  const names = ['ls', 'list_directory', 'read'];
  if (!actions.isOn(names)) return undefined;
  const listing = await entriesOf(cwd, { workspace: actions.searchView(names, cwd) }).catch(nothing);
  if (!listing) return undefined;
  const foldersFirst = listing.names.toSorted((a, b) => Number(b.endsWith('/')) - Number(a.endsWith('/')));
  return `In the folder: ${bounded(foldersFirst, MAX_ENTRIES).join(', ') || 'nothing yet'}`;
}

export async function gitNote(
  { actions, conversation }: Agent,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { dirs } = conversation.project;
  const names = ['git_status'];
  if (!actions.isOn(names) || !existsSync(join(dirs.project, '.git'))) return undefined;
  const status = await statusOf(
    { dirs, signal, workspace: actions.searchView(names, dirs.project) },
    glanceAtRepository,
  ).catch(nothing);
  if (!status) return undefined;
  const changes = status.changes ? [...bounded(status.lines, MAX_CHANGES), ...status.notes] : ['clean'];
  return ['git status when this conversation began:', ...bounded([status.branch], 1), ...changes].join('\n');
}
