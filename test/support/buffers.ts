import { disk } from '../../lib/workspace/disk.ts';
import type { Workspace } from '../../lib/workspace/workspace.ts';
import type { Scratch } from './scratch.ts';

/** The disk, with these texts as unsaved buffers. For reading and searching only. */
export function withUnsaved(box: Scratch, texts: Record<string, string>): Workspace {
  const documents = Object.entries(texts).map(([name, text]) => ({
    path: box.path(name),
    text,
    version: text,
    unsaved: true,
  }));
  return {
    ...disk,
    read: async (path) => documents.find((document) => document.path === path) ?? disk.read(path),
    unsaved: async () => documents,
    check: undefined,
  };
}
