// What the knowledge tool and /knowledge do. Each answers in plain lines, for the model or the user.
import { basename } from 'node:path';
import { KiwiError } from '../base/errors.ts';
import { absolutePath, displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { realPath } from '../base/real-path.ts';
import { count, oneLine } from '../base/text/clip.ts';
import { redactKeys } from '../config/credentials.ts';
import { statOf } from '../workspace/paths.ts';
import { type Base, listBases, removeAllBases, removeBase } from './bases.ts';
import { indexBase, type Tally } from './indexer.ts';
import { type Passage, searchBases } from './search.ts';
import { hasMoved, type KnowledgeContext, sourcesOf } from './sources.ts';
import { pathNamedBy } from './value.ts';

const EMPTY = 'There is no knowledge yet. Add a note, a file or a folder.';

/** By its name or its path. With neither, all. */
function basesNamed(name: string | undefined, dirs: ProjectDirs): Base[] {
  const bases = listBases();
  if (!name) return bases;
  const base =
    bases.find((each) => each.name === name) ?? bases.find((each) => each.root === absolutePath(dirs, name));
  if (base) return [base];
  const names = bases.map((each) => `"${each.name}"`).join(', ');
  throw new KiwiError(`No knowledge is named "${oneLine(name)}". ${names ? `There is ${names}.` : EMPTY}`);
}

function describeTally(base: Base, { read, unchanged, removed, skipped, embeddingFailure }: Tally): string {
  const parts = [
    `${count(read, 'file')} indexed`,
    unchanged && `${unchanged} unchanged`,
    removed && `${removed} removed`,
    skipped && `${skipped} skipped (empty, binary, unreadable or over 2 MB)`,
  ];
  const outcome = base.root ? parts.filter(Boolean).join(', ') : 'the note is kept';
  const warning = embeddingFailure
    ? ` Text search works; an update will add the vectors. ${embeddingFailure}`
    : '';
  return `"${base.name}": ${outcome}.${warning}`;
}

/** Adding never replaces an entry: that would be a removal that nobody was asked about. */
function entryFor(value: string, typedName: string | undefined, dirs: ProjectDirs): Base {
  const root = pathNamedBy(value, dirs);
  if (root && !statOf(root)) throw new KiwiError(`There is no file or folder ${displayPath(dirs, root)}.`);
  const note = root ? undefined : redactKeys(value.trim());
  const bases = listBases();
  const same = bases.find((base) => base.root === root && base.note === note);
  const target = root && realPath(root);
  if (same) return { ...same, target };
  const wanted = oneLine(typedName || note || basename(root ?? '') || 'root', typedName ? 100 : 40);
  const isTaken = (name: string): boolean => bases.some((base) => base.name === name);
  if (typedName && isTaken(wanted))
    throw new KiwiError(
      `"${wanted}" already names other knowledge. Choose another name, or remove that first.`,
    );
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = `${wanted}-${number}`;
  return { name, root, target, note };
}

export async function add(
  value: string,
  name: string | undefined,
  context: KnowledgeContext,
): Promise<string> {
  const base = entryFor(value, name?.trim(), context.dirs);
  const sources = await sourcesOf(base, context);
  if (base.root && !sources.size)
    throw new KiwiError(
      `Nothing was added: ${displayPath(context.dirs, base.root)} is empty, ignored, denied or secret.`,
    );
  return describeTally(base, await indexBase(base, sources, context));
}

/** `value` may only repeat what the entry holds, as replacing that would be a removal too. */
export async function update(
  name: string | undefined,
  context: KnowledgeContext,
  value?: string,
): Promise<string> {
  const lines: string[] = [];
  for (const base of basesNamed(name, context.dirs)) {
    if (value && value.trim() !== base.note && pathNamedBy(value, context.dirs) !== (base.root ?? ''))
      throw new KiwiError(
        `update only reads files again. To change what "${base.name}" holds, remove it and add it again.`,
      );
    if (hasMoved(base))
      lines.push(
        `"${base.name}": ${base.root} is gone, or leads elsewhere. Add it again, or remove the entry.`,
      );
    else lines.push(describeTally(base, await indexBase(base, await sourcesOf(base, context), context)));
  }
  return lines.join('\n') || EMPTY;
}

export function show(name: string | undefined, dirs: ProjectDirs): string {
  const lines = basesNamed(name, dirs).map((base) => {
    if (!base.root) return `"${base.name}": note: ${name ? base.note : oneLine(base.note ?? '')}`;
    const { indexed } = base;
    const state = indexed
      ? `${count(indexed.files, 'file')}, indexed ${indexed.at.slice(0, 10)}`
      : 'only partly indexed; update it to finish';
    return `"${base.name}": ${displayPath(dirs, base.root)} (${state})`;
  });
  return lines.join('\n') || EMPTY;
}

export function remove(name: string, dirs: ProjectDirs): string {
  const bases = basesNamed(name, dirs);
  bases.forEach(removeBase);
  return `Removed "${bases[0]?.name}" from knowledge.`;
}

export function clear(): string {
  removeAllBases();
  return 'Removed all knowledge.';
}

export interface Hit {
  /** `file:line` of the best line. */
  source: string;
  bestLine: string;
  /** The whole passage, under its source. */
  passage: string;
}

function hitOf({ base, path, line, bestLine, text, stale }: Passage, dirs: ProjectDirs): Hit {
  const lines = text.split('\n');
  const source = path ? `${displayPath(dirs, path)}:${bestLine}` : `note "${base.name}"`;
  const remarks = [
    path && lines.length > 1 && `lines ${line}-${line + lines.length - 1}`,
    stale && `changed since: update "${base.name}"`,
  ].filter(Boolean);
  return {
    source: stale ? `${source} (changed since)` : source,
    bestLine: oneLine(lines[bestLine - line] ?? '', 200),
    passage: `${source}${remarks.length ? ` (${remarks.join('; ')})` : ''}\n${text}`,
  };
}

export async function search(
  query: string,
  name: string | undefined,
  context: KnowledgeContext,
): Promise<{ hits: Hit[]; remarks: string[] }> {
  const bases = basesNamed(name, context.dirs);
  if (!bases.length) return { hits: [], remarks: [EMPTY] };
  const { passages, warnings } = await searchBases(bases, query, context);
  return {
    hits: passages.map((passage) => hitOf(passage, context.dirs)),
    remarks: passages.length ? warnings : ['Nothing matches. Try other words.', ...warnings],
  };
}
