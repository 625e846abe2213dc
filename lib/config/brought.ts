// What skills, commands and agents have in common: whose file each is, and what of it therefore holds.

import { isUtf8 } from 'node:buffer';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { relative } from 'node:path';
import { KiwiError } from '../base/errors.ts';
import { findFiles } from '../base/find-files.ts';
import { isInside, type ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { withoutBom } from '../base/text/codec.ts';
import type { Frontmatter } from '../base/text/frontmatter.ts';
import { isFamily } from '../models/family.ts';
import { commandLineOf, type Hook, readHooks } from './hooks.ts';
import { type PermissionList, translateRule } from './permissions.ts';
import { describeSetUp } from './project-settings.ts';
import { checkValue } from './settings-keys.ts';
import { isDenyKey, type Values } from './settings-layer.ts';
import type { Offer } from './trust.ts';

/** `user` is Kiwi's config folder. `home` is another agent's folder there, which never loosens Kiwi. */
export type Owner = 'user' | 'home' | 'project';

/** What a file changes while it is in use. */
export interface SetUp {
  values: Values;
  hooks: Hook[];
}

const MAX_BYTES = 256 * 1024;

/** The folders whose `.kiwi` and `.claude` are the project's, the nearest first. */
export const projectFolders = ({ cwd, project }: ProjectDirs): string[] =>
  [...new Set([cwd, project])].filter((folder) => folder !== homedir());

/** The Markdown files in and below `folder`, as relative paths, without hidden ones and READMEs. */
export const markdownFilesIn = (folder: string): string[] =>
  findFiles(folder, '**/*.md')
    .map((path) => relative(folder, path))
    .filter((name) => !/(^|\/)(\.|README\.md$)/i.test(name));

/** A KiwiError is a clause, here and below. */
export function readSource(path: string): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new KiwiError('it is not a regular file');
  if (stats.size > MAX_BYTES) throw new KiwiError('it is over 256 KB; move details into files beside it');
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) throw new KiwiError('it is not saved as UTF-8');
  return withoutBom(bytes.toString());
}

/** A cloned repository chooses where its links lead, and what is read from it goes to the model unasked. */
export function checkLink(real: string, { project }: ProjectDirs, ending: string): void {
  if (!isInside(project, real) && !isInside(realpathSync.native(project), real))
    throw new KiwiError('it links out of the project');
  if (!real.toLowerCase().endsWith(ending.toLowerCase()))
    throw new KiwiError(`it links to a file that is no ${ending.replace('/', '')}`);
}

/** The `model`, `effort` and `hooks` of a header, and these rules. What Kiwi cannot use goes into `notes`. */
export function readSetUp(
  path: string,
  header: Frontmatter,
  rules: Partial<Record<PermissionList, string[]>>,
  notes: string[],
): SetUp & { values: Map<string, unknown> } {
  const values = new Map<string, unknown>();
  for (const [list, written] of Object.entries(rules) as [PermissionList, string[]][]) {
    const usable = written.filter((rule) => {
      const entries = translateRule(list, rule);
      if ('fault' in entries) notes.push(`${rule}: ${entries.fault}`);
      return !('fault' in entries);
    });
    if (usable.length) values.set(`permissions.${list}`, usable);
  }
  for (const key of ['model', 'effort']) {
    const word = header.word(key);
    if (!word || word === 'inherit') continue;
    const checked = checkValue(key, word);
    if ('fault' in checked) notes.push(`${key} ${oneLine(checked.fault)}`);
    else values.set(key, checked.value);
  }
  const { hooks, faults, unsupported } = readHooks(path, header.value('hooks'));
  notes.push(...faults, ...unsupported);
  return { values, hooks };
}

function holdsAtOnce(key: string, value: unknown): boolean {
  if (key === 'model') return isFamily(String(value));
  if (key === 'mode') return value === 'plan';
  // A pattern that starts with ! takes a deny back.
  if (isDenyKey(key) || key === 'permissions.ask') return !/(^|,)!/.test(String(value));
  return key === 'effort' || key === 'maxSteps' || (Array.isArray(value) && !value.length);
}

/** What holds without trust, and the offer of the rest. */
export function splitSetUp(
  file: string,
  { values, hooks }: SetUp,
): { atOnce: SetUp; offer: Required<Omit<Offer, 'content'>> } {
  const waiting = new Map([...values].filter(([key, value]) => !holdsAtOnce(key, value)));
  const atOnce = new Map([...values].filter(([key]) => !waiting.has(key)));
  for (const [key, value] of waiting)
    if (isDenyKey(key) && Array.isArray(value))
      atOnce.set(
        key,
        value.filter((entry) => !entry.startsWith('!')),
      );
  return {
    atOnce: { values: atOnce, hooks: [] },
    offer: { file, switchesOn: describeSetUp(waiting, hooks), runs: hooks.map(commandLineOf) },
  };
}

/** Why these things are off, as a clause. `ownFolder` is where the user's own files of this kind go. */
export function whyOff(owner: Owner, lines: string[], ownFolder: string): string {
  const things = oneLine(lines.join('; '), 300);
  return owner === 'project'
    ? `waits for trust: ${things}`
    : `is off until the file is in ${ownFolder}: ${things}`;
}
