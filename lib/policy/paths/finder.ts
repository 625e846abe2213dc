import { type Dirent, lstatSync, readdirSync } from 'node:fs';

/** A folder changed this recently may change again within the same tick of its timestamp. */
const UNSETTLED_MS = 100;

interface Listing {
  changedAt: number;
  hits: string[];
  folders: string[];
}

export interface Found {
  paths: string[];
  /** False if the search gave up. */
  complete: boolean;
}

/** Finds entries by their paths. A search that is repeated costs one `stat` for each folder. */
export class Finder {
  readonly #listings = new Map<string, Listing>();

  constructor(
    private readonly wanted: (path: string, entry: Dirent) => boolean,
    /** Names of folders that are not entered. */
    private readonly skipped: RegExp,
  ) {}

  /** Nearest first. It follows no link, and does not look inside what it has found. */
  find(root: string, maxFolders = Number.POSITIVE_INFINITY): Found {
    const paths: string[] = [];
    const queue = [root];
    for (const [count, folder] of queue.entries()) {
      if (count >= maxFolders) return { paths, complete: false };
      const { hits = [], folders = [] } = this.#list(folder) ?? {};
      for (const hit of hits) paths.push(hit);
      for (const below of folders) queue.push(below);
    }
    return { paths, complete: true };
  }

  #list(folder: string): Listing | undefined {
    try {
      const changedAt = lstatSync(folder).ctimeMs;
      const known = this.#listings.get(folder);
      if (known?.changedAt === changedAt) return known;
      const listing: Listing = { changedAt, hits: [], folders: [] };
      const settled = Date.now() - changedAt > UNSETTLED_MS;
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const path = `${folder === '/' ? '' : folder}/${entry.name}`;
        if (this.wanted(path, entry)) listing.hits.push(path);
        else if (entry.isDirectory() && !this.skipped.test(entry.name)) listing.folders.push(path);
      }
      if (settled) this.#listings.set(folder, listing);
      return listing;
    } catch {
      // It is gone, is no folder, or is closed to this user and so to their commands.
      return undefined;
    }
  }
}
