import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { findFiles } from '../base/find-files.ts';
import { isInside, mainCheckout, type ProjectDirs } from '../base/project-dirs.ts';
import { isLink } from '../base/real-path.ts';
import type { AgentFile } from '../config/agents.ts';
import type { LeftOut } from '../config/left-out.ts';
import { pathMatcher } from '../policy/paths/patterns.ts';
import { type Candidate, type Note, Notes, type Reader, type Rule } from './notes.ts';
import { onRequest, PROJECT_SOURCES, type Source, userSources } from './sources.ts';

/** The instruction files that one agent has been given: some at its start, others as it touches files. */
export class Instructions {
  private first = new Notes();
  private later = new Notes(() => this.first);
  private handedOut = 0;
  private visited: Set<string>;
  private readonly arrived = new Set<string>();
  private readonly matchers = new WeakMap<Rule, (path: string) => unknown>();

  constructor(private readonly dirs: ProjectDirs) {
    this.visited = new Set(this.foldersDownTo(dirs.cwd));
  }

  get fromStart(): Note[] {
    return this.first.notes;
  }

  get sinceStart(): Note[] {
    return this.later.notes;
  }

  /** Rules for paths that have not been touched. */
  get waiting(): Rule[] {
    return [...this.first.waiting, ...this.later.waiting].filter(({ file }) => !this.arrived.has(file));
  }

  get leftOut(): LeftOut[] {
    return [...this.first.leftOut, ...this.later.leftOut];
  }

  /** The user's own, those from the project's root down to the starting folder, and the agents' resources. */
  async atStart(reader: Reader, agents: AgentFile[]): Promise<string[]> {
    const notes = new Notes();
    const own = userSources().flatMap(([folder, sources]) => candidatesIn(folder, sources, reader, notes));
    await notes.addAll(
      [
        ...own.map((candidate) => ({ ...candidate, folder: this.dirs.project, isOwn: true })),
        ...this.foldersDownTo(this.dirs.cwd).flatMap((folder) =>
          candidatesIn(folder, PROJECT_SOURCES, reader, notes),
        ),
        ...agents.flatMap((agent) => this.resourcesOf(agent, notes)),
      ],
      reader,
    );
    this.first = notes;
    return notes.notes.map(({ text }) => text);
  }

  /** What applies to `path` and has not been handed out yet. */
  async newFor(path: string, getReader: () => Reader): Promise<string[]> {
    const { later } = this;
    const folders = this.foldersDownTo(dirname(path)).filter((folder) => !this.visited.has(folder));
    for (const folder of folders) this.visited.add(folder);
    if (!folders.length && !this.waiting.some((rule) => this.covers(rule, path))) return [];
    const reader = getReader();
    await later.addAll(
      folders.flatMap((folder) => candidatesIn(folder, PROJECT_SOURCES, reader, later)),
      reader,
    );
    const due = this.waiting.filter((rule) => this.covers(rule, path));
    for (const { file } of due) this.arrived.add(file);
    for (const rule of due) await later.add(rule, reader);
    // Calls run side by side, so this may also hand out what another has just read.
    const fresh = later.notes.slice(this.handedOut);
    this.handedOut = later.notes.length;
    return fresh.map(({ text }) => text);
  }

  /** What was handed out since the start has left the context, and arrives again when it applies. */
  forgetLater(): void {
    this.later = new Notes(() => this.first);
    this.handedOut = 0;
    this.visited = new Set(this.foldersDownTo(this.dirs.cwd));
    this.arrived.clear();
  }

  private covers(rule: Rule, path: string): boolean {
    const { applies, folder } = rule;
    const globs = applies.when === 'touched' ? applies.globs.map((glob) => glob.replace(/^\//, './')) : [];
    const matches = this.matchers.get(rule) ?? pathMatcher(globs, { project: folder, cwd: folder }, 'allow');
    this.matchers.set(rule, matches);
    return Boolean(matches(path));
  }

  /** As in Kiro, a path starts in the working folder, and one that names nothing is no fault. */
  private resourcesOf({ resources, path: namedBy }: AgentFile, notes: Notes): Candidate[] {
    return resources.flatMap((resource) => {
      const glob = resource.replace(/^\w+:\/\//, '').replace(/^~(?=\/)/, homedir);
      let found: string[] = [];
      for (const folder of new Set([this.dirs.cwd, this.dirs.project, dirname(namedBy)]))
        if (!found.length) found = findFiles(folder, glob);
      if (!found.length)
        notes.leftOut.push({ file: namedBy, why: `its resource ${resource}: no file matches` });
      const applies = resource.startsWith('skill://') ? onRequest : undefined;
      return found.map((file) => ({ file, folder: this.dirs.project, namedBy, applies }));
    });
  }

  private foldersDownTo(folder: string): string[] {
    if (!isInside(this.dirs.project, folder)) return [];
    return folder === this.dirs.project ? [folder] : [...this.foldersDownTo(dirname(folder)), folder];
  }
}

function candidatesIn(
  folder: string,
  sources: Source[],
  { switches, dirs }: Reader,
  notes: Notes,
): Candidate[] {
  return sources.flatMap(({ name, files: globs, isLocal, ...format }) => {
    const files = globs.flatMap((glob) => findFiles(folder, glob));
    if (switches[name] && isLocal && !files.length && folder === dirs.project)
      return globs
        .flatMap((glob) =>
          findFiles(mainCheckout(dirs), glob).map((file) => ({
            file,
            folder,
            standsFor: join(folder, glob),
            ...format,
          })),
        )
        .filter(({ file }) => !isLink(file));
    if (switches[name]) return files.map((file) => ({ file, folder, ...format }));
    notes.leftOut.push(...files.map((file) => ({ file, why: `instructions.${name} is off` })));
    return [];
  });
}
