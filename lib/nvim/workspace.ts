import { orElse } from '../base/errors.ts';
import type { Selection } from '../protocol/messages.ts';
import { focusPane, tmuxAddress } from '../tmux/tmux.ts';
import { disk } from '../workspace/disk.ts';
import type { Language } from '../workspace/language.ts';
import { statOf } from '../workspace/paths.ts';
import type { Save, Saves } from '../workspace/snapshot/saves.ts';
import type { Document, Editor, WorkEntry, Workspace } from '../workspace/workspace.ts';
import { applyChanges } from './apply.ts';
import { Buffers, isAbsent } from './buffers.ts';
import type { EditorCalls } from './calls.ts';
import { type Entry, withoutText } from './checks/findings.ts';
import { applyWatched, precheck } from './checks/unedited.ts';
import { NvimGone } from './gone.ts';
import { NvimLanguage } from './language.ts';
import { checkPlan, fits, planFor } from './plan.ts';

export interface NvimWorkspace extends Required<Workspace> {
  /** The files themselves, with this Neovim's servers looking on: for one that nobody sees. */
  watchedDisk: Workspace & { language: Language };
}

/** A Neovim's buffers, over the disk. */
export function nvimWorkspace(calls: EditorCalls): NvimWorkspace {
  const buffers = new Buffers(calls);

  async function read(path: string): Promise<Document | undefined> {
    // A file explorer's buffer has its folder's name.
    const buffer = statOf(path)?.isFile() === false ? undefined : await buffers.read(path);
    if (!buffer) return disk.read(path);
    return isAbsent(buffer)
      ? undefined
      : { path, text: buffer.text, unsaved: buffer.snapshot.modified, encoding: buffer.recoded };
  }

  async function unsaved(): Promise<Document[]> {
    const paths = await calls.call<string[]>('snapshot.unsaved');
    const unlessNotText = orElse(undefined);
    const documents = await Promise.all(paths.map((path) => read(path).catch(unlessNotText)));
    return documents.filter((document) => document !== undefined);
  }

  const servers = {
    language: new NvimLanguage(calls, buffers),
    precheck: (changes, limits) => precheck(calls, buffers, changes, limits),
  } satisfies Partial<Workspace>;

  return {
    ...servers,
    watchedDisk: {
      ...disk,
      ...servers,
      apply: (changes, options) => applyWatched(calls, buffers, changes, options),
    },
    read: (path) => orOnceGone(read(path), () => disk.read(path)),
    unsaved: () => orOnceGone(unsaved(), disk.unsaved),
    async check(change) {
      const buffer = await orOnceGone(buffers.read(change.path), () => undefined);
      if (!buffer) await disk.check?.(change);
      else if (fits(change, buffer))
        await orOnceGone(checkPlan(calls, await planFor(change, buffer)), () => {});
    },
    apply: (changes, options) =>
      orOnceGone(applyChanges(calls, buffers, changes, options), () => disk.apply(changes, options)),
    save: (paths) =>
      orOnceGone(calls.call('sync.save', paths), () =>
        paths.map((path) => ({ path, error: 'Neovim has exited' })),
      ),
    reload: () => orOnceGone(calls.call<void>('sync.refresh_all'), () => {}),
    saves: savesOf(calls),
    editor: editorOf(calls),
  };
}

function savesOf(calls: EditorCalls): Saves {
  type Sent = Pick<Save, 'path' | 'time'> & { before?: string; after: string };
  const bytes = (base64: string): Buffer => Buffer.from(base64, 'base64');
  return {
    watch: (on) => calls.post('saves.watch', calls.channel, on),
    async list() {
      const saves = await orOnceGone(calls.call<Sent[]>('saves.list'), () => []);
      return saves.map(({ before, after, ...save }) => ({
        ...save,
        before: before === undefined ? undefined : bytes(before),
        after: bytes(after),
      }));
    },
  };
}

/** A server that is slower than this leaves it to the indentation to say where a function is. */
const SYMBOLS_WAIT_MS = 1000;

function editorOf(calls: EditorCalls): Editor {
  const answerOf = async <T>(call: Promise<T | null>): Promise<T | undefined> =>
    (await orOnceGone(call, () => null)) ?? undefined;
  const ask = <T>(name: string): Promise<T | undefined> => answerOf(calls.call<T>(`context.${name}`));
  const entries = async (...id: number[]): Promise<(WorkEntry & { done: boolean })[]> =>
    (await answerOf(calls.call<(WorkEntry & { done: boolean })[]>('quickfix.entries', ...id))) ?? [];
  return {
    label: 'nvim',
    cursor: () => ask('cursor'),
    selection: () => ask<Selection>('selection'),
    buffers: async () => (await ask<string[]>('buffers')) ?? [],
    diagnostics: async () => (await ask<Entry[]>('diagnostics'))?.map(withoutText) ?? [],
    quickfix: async () => (await entries()).map(({ path, line, text }) => ({ path, line, text })),
    terminal: () => ask('terminal'),
    enclosingFunction: (signal, lines) =>
      answerOf(calls.job({ timeoutMs: SYMBOLS_WAIT_MS, signal }, 'scope.enclosing', lines ?? false)),
    async open({ path, line }) {
      const [server, pane] = await calls.call<string[]>('open.place', path, line);
      const address = tmuxAddress(server, pane);
      if (address) await focusPane(address);
    },
    showPlaces: (title, places, kind) => calls.post('quickfix.show', title, places, kind ?? false),
    async workList() {
      const id = (await answerOf(calls.call<number>('quickfix.adopt'))) ?? 0;
      return {
        open: async () => (await entries(id)).filter(({ done }) => !done),
        tick: (entry) => answerOf(calls.call('quickfix.tick', id, entry)),
      };
    },
  };
}

async function orOnceGone<T>(work: Promise<T>, instead: () => T | Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof NvimGone) return instead();
    throw error;
  }
}
