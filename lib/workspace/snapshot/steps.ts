// Turns what changed on disk into the same steps that Kiwi's own edits leave.
import { isAscii } from 'node:buffer';
import { pacer } from '../../base/pacer.ts';
import { count } from '../../base/text/clip.ts';
import { type Decoded, decode, isExact, UTF8 } from '../../base/text/codec.ts';
import type { FileStep, Unkept } from '../checkpoints/steps.ts';
import type { Texts } from '../checkpoints/texts.ts';
import { standIn } from '../opaque.ts';
import { MAX_EDIT_BYTES } from '../text-file.ts';
import type { Save } from './saves.ts';
import type { DiskChange, Snapshot, Version } from './snapshot.ts';

const MAX_FILES = 10_000;
const MAX_BYTES = 200 * 1024 * 1024;

/** What a name held. */
type Content = { mode: number } & ({ link: string } | { bytes: Buffer });

export interface Findings {
  root: string;
  snapshot: Snapshot;
  changes: DiskChange[];
  /** When the look before was taken. */
  since: number;
  /** What the user saved meanwhile. */
  saves: Save[];
  /** Bytes that the checkpoints may still grow by. */
  room: number;
}

export async function stepsOf(
  findings: Findings,
  texts: Texts,
): Promise<{ files: FileStep[]; unkept: Unkept[] }> {
  const { root, snapshot, changes, since, saves } = findings;
  const files: FileStep[] = [];
  const unkept = new Map<string, string>();
  const sources = new Map(changes.flatMap((change) => (change.before ? [[change.before.ino, change]] : [])));
  const isOld = ({ before, after }: DiskChange): boolean =>
    !before && !!after && (after.birthtimeMs || after.ctimeMs) < since;
  const sourceOf = (change: DiskChange): DiskChange | undefined => {
    const source = change.before ? undefined : sources.get(change.after?.ino ?? -1);
    // A new file often gets the number of one that was just deleted.
    return source?.before?.birthtimeMs === change.after?.birthtimeMs ? source : undefined;
  };
  const moves = new Map<DiskChange, DiskChange>();
  for (const change of changes) {
    const source = sourceOf(change);
    if (source && !source.after && !change.repository && isKept(change.after)) moves.set(source, change);
  }
  const moved = new Set(moves.values());

  const pace = pacer();
  let [room, left, over] = [Math.min(findings.room, MAX_BYTES), MAX_FILES, 0];
  // Names are freed before they are taken, and what would be lost goes before what is only new.
  const rank = (change: DiskChange): number =>
    change.after ? (change.before ? 2 : 3) : Number(moves.has(change));
  for (const change of changes.toSorted((a, b) => rank(a) - rank(b) || (a.path < b.path ? -1 : 1))) {
    if (moved.has(change)) continue;
    const target = moves.get(change) ?? change;
    const [{ path, before }, { after, folder, repository }] = [change, target];
    const size = (before?.size ?? 0) + (after?.size ?? 0);
    if (repository) unkept.set(repository, 'it is a new repository, and is left alone');
    else if (isOld(change) && !sourceOf(change))
      unkept.set(folder ?? path, 'it was moved here from where Kiwi keeps no copy, and is left alone');
    else if (!isKept(before) || !isKept(after)) unkept.set(path, whyNot(isKept(before) ? after : before));
    else if (size > room || left === 0) over++;
    else {
      [room, left] = [room - size, left - 1];
      const [was, now] = [before, after].map((version) => contentOf(version, snapshot));
      if (target !== change && was && now) files.push(...(await move(path, was, target, now, texts)));
      else
        for (const [from, to] of aroundSaves(change, was, now, saves))
          files.push(...(await between({ path, folder }, from, to, texts)));
    }
    if (pace.isDue()) await pace.rest();
  }
  if (over > 0) unkept.set(root, `${count(over, 'more file')} changed than there is room to keep`);
  return { files, unkept: [...unkept].map(([path, why]) => ({ path, why })) };
}

const isKept = (version?: Version): boolean =>
  !version || version.copy !== undefined || version.link !== undefined;

const whyNot = (version?: Version): string =>
  (version?.size ?? 0) > MAX_EDIT_BYTES
    ? 'it is over 20 MB, so no copy was kept'
    : 'it could not be read, or there was no room, so no copy was kept';

function contentOf(version: Version | undefined, snapshot: Snapshot): Content | undefined {
  if (!version) return undefined;
  const [mode, bytes] = [version.mode & 0o7777, snapshot.bytesOf(version)];
  return bytes ? { mode, bytes } : { mode, link: version.link ?? '' };
}

/** The stretches of a change that lie between the user's saves. */
function aroundSaves(
  { path, before, after }: DiskChange,
  was: Content | undefined,
  now: Content | undefined,
  saves: Save[],
): [Content | undefined, Content | undefined][] {
  const mode = (was ?? now)?.mode ?? 0;
  // Neovim and Node round a file's time in their own ways.
  const isBy = (save: Save, version: Version): boolean => save.time <= version.ctimeMs + 0.01;
  const within = saves.filter(
    (save) => save.path === path && !(before && isBy(save, before)) && (!after || isBy(save, after)),
  );
  const starts = [was, ...within.map((save) => ({ mode, bytes: save.after }))];
  const ends = [
    ...within.map(({ before, isNew }, index) =>
      before ? { mode, bytes: before } : isNew ? undefined : starts[index],
    ),
    now,
  ];
  return starts.map((start, index) => [start, ends[index]]);
}

async function textOf(content: Content | undefined): Promise<Decoded | undefined> {
  if (!content || 'link' in content) return undefined;
  // Guessing an encoding is slow, and only UTF-16 and UTF-32 have zero bytes in their text.
  if (content.bytes.includes(0) && !/^(fffe|feff|0000feff)/.test(content.bytes.toString('hex', 0, 4)))
    return undefined;
  const decoded = await decode(content.bytes);
  return !decoded.binary && (await isExact(content.bytes, decoded)) ? decoded : undefined;
}

async function between(
  { path, folder }: Pick<DiskChange, 'path' | 'folder'>,
  was: Content | undefined,
  now: Content | undefined,
  texts: Texts,
): Promise<FileStep[]> {
  const [old, fresh] = [await textOf(was), await textOf(now)];
  if (was && now && 'bytes' in was && 'bytes' in now) {
    const mode: FileStep[] =
      was.mode === now.mode ? [] : [{ kind: 'mode', path, was: was.mode, now: now.mode }];
    if (was.bytes.equals(now.bytes)) return mode;
    const isSameEncoding =
      old?.encoding.name === fresh?.encoding.name && old?.encoding.bom === fresh?.encoding.bom;
    if (old && fresh && (isSameEncoding || (isAscii(now.bytes) && !old.encoding.bom))) {
      const encoding = old.encoding.name === UTF8.name ? undefined : old.encoding;
      return [
        { kind: 'edit', path, before: texts.keep(old.text), after: texts.keep(fresh.text), encoding },
        ...mode,
      ];
    }
  }
  // What no edit of the text would give back is a deletion and a creation.
  const shown = (content: Content, decoded?: Decoded): string =>
    texts.keep(decoded?.text ?? standIn('link' in content ? content : content.bytes));
  const steps: FileStep[] = [];
  if (was) {
    const kept = 'link' in was ? was : { mode: was.mode, bytes: texts.keep(was.bytes) };
    steps.push({
      kind: 'delete',
      path,
      before: shown(was, old),
      removed: { ...kept, ...(!old && { opaque: true }) },
    });
  }
  if (now)
    steps.push({ kind: 'create', path, after: shown(now, fresh), folder, ...(!fresh && { opaque: true }) });
  return steps;
}

async function move(
  path: string,
  was: Content,
  target: DiskChange,
  now: Content,
  texts: Texts,
): Promise<FileStep[]> {
  const text = await textOf(was);
  if (!text)
    return [
      ...(await between({ path }, was, undefined, texts)),
      ...(await between(target, undefined, now, texts)),
    ];
  const same = texts.keep(text.text);
  const { path: to, folder } = target;
  return [
    { kind: 'rename', path, to, before: same, after: same, folder },
    ...(await between({ path: to }, was, now, texts)),
  ];
}
