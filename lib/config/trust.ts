// What a project's files would switch on, and whether the user has agreed to exactly that.
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { configPath, projectKey } from '../base/folders.ts';
import { isInside, mainCheckout, type ProjectDirs } from '../base/project-dirs.ts';
import { replaceFile } from '../base/replace-file.ts';
import { checkVersion, readJsonObject } from './json-file.ts';

/** All in one file of the project that loosens a rule or starts a program. */
export interface Offer {
  /** Absolute. */
  file: string;
  /** What the user is shown, one line for each thing, with commands and rules in full. */
  switchesOn: string[];
  /** Whatever else decides what would happen, as JSON. */
  content?: unknown;
  /** Command lines that it would run. The project's scripts that they name count as its content. */
  runs?: string[];
}

type Answer = 'trusted' | 'declined';
type Answers = Record<Answer, string[]>;

const VERSION = 1;
/** Earlier answers are kept, since branches and worktrees differ in their files. */
const MAX_ANSWERS = 2000;
const MAX_SCRIPT_BYTES = 4 * 1024 * 1024;
const SCRIPT = /\.((ba|z|fi)?sh|[cm]?[jt]s|py|rb|pl|php|lua|ps1)$/;

const sha256 = (content: string | Buffer): string => createHash('sha256').update(content).digest('hex');

/** The same in every worktree, even for a file that only the main checkout has. */
const nameIn = (dirs: ProjectDirs, file: string): string =>
  relative(isInside(dirs.project, file) ? dirs.project : mainCheckout(dirs), file);

function scriptDigest(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || !(SCRIPT.test(path) || stats.mode & 0o111)) return undefined;
    return stats.size > MAX_SCRIPT_BYTES ? `${stats.size} bytes` : sha256(readFileSync(path));
  } catch {
    // Not a path at all, or nothing that could be run.
    return undefined;
  }
}

/** Each script of the project that `command` names, with a digest of it. Found by spelling alone. */
function scriptsIn(command: string, { project, cwd }: ProjectDirs): string[] {
  const words = command.match(/(?:"[^"]*"|'[^']*'|[^\s"';&|<>()`])+/g) ?? [];
  const paths = words
    .map((word) => word.replace(/["']/g, '').replace(/^\$(\w+|\{[^}]*\})\//, ''))
    .flatMap((word) => [resolve(project, word), resolve(cwd, word)]);
  return [...new Set(paths)].flatMap((path) => {
    const digest = isInside(project, path) ? scriptDigest(path) : undefined;
    return digest ? `${relative(project, path)} ${digest}` : [];
  });
}

/**
 * Each reader of a project's files asks `allows` before it switches anything on. That also puts the offer on the
 * list which the user is shown, so a reader asks as soon as it has read the file, and again in `onChange`.
 */
export class Trust {
  private readonly offers = new Map<string, { offer: Offer; digest: string }>();
  private readonly listeners = new Set<() => void>();
  private cached?: { stamp: string; answers: Answers };
  private readonly main: string;
  private readonly file: string;

  /** `forThisRun` is the flag --trust. */
  constructor(
    private readonly dirs: ProjectDirs,
    private forThisRun = false,
  ) {
    this.main = mainCheckout(dirs);
    this.file = configPath('trust', `${projectKey(this.main)}.json`);
  }

  /** A later offer of the same file replaces the earlier one. */
  allows(offer: Offer): boolean {
    if (!offer.switchesOn.length) {
      this.offers.delete(offer.file);
      return true;
    }
    const { file, switchesOn, content, runs = [] } = offer;
    const scripts = [...new Set(runs)].flatMap((command) => scriptsIn(command, this.dirs));
    const digest = sha256(JSON.stringify([nameIn(this.dirs, file), switchesOn, content, scripts]));
    this.offers.set(file, { offer, digest });
    return this.answerTo(digest) === 'trusted';
  }

  /** Whether anything in this project has been trusted before. */
  get wasGiven(): boolean {
    return this.answers().trusted.length > 0;
  }

  /** Calls `listener` after trust is given or taken back. */
  onChange(listener: () => void): void {
    this.listeners.add(listener);
  }

  /** The offers so far, each with what the user has said to it. */
  list(): (Offer & { answer?: Answer })[] {
    return [...this.offers.values()].map(({ offer, digest }) => ({
      ...offer,
      answer: this.answerTo(digest),
    }));
  }

  /**
   * The offers that are not trusted, and the way to record an answer to exactly these: what changes while the
   * user reads is not covered.
   */
  waiting(): { offers: Offer[]; isNew: boolean; record(answer: Answer): void } {
    const open = [...this.offers.values()].filter(({ digest }) => this.answerTo(digest) !== 'trusted');
    const digests = open.map(({ digest }) => digest);
    return {
      offers: open.map(({ offer }) => offer),
      isNew: digests.some((digest) => !this.answerTo(digest)),
      record: (answer) => this.record(answer, digests),
    };
  }

  /** Forgets every answer for this project. False if there was none. */
  revoke(): boolean {
    const had = this.forThisRun || this.stamp() !== '';
    this.forThisRun = false;
    rmSync(this.file, { force: true });
    this.changed();
    return had;
  }

  private answerTo(digest: string): Answer | undefined {
    if (this.forThisRun) return 'trusted';
    const answers = this.answers();
    return (['trusted', 'declined'] as const).find((answer) => answers[answer].includes(digest));
  }

  private stamp(): string {
    const stats = statSync(this.file, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.mtimeMs} ${stats.size}` : '';
  }

  /** As the file is now, since `kiwi policy trust` may have run beside this Kiwi. */
  private answers(): Answers {
    const stamp = this.stamp();
    if (this.cached?.stamp !== stamp) {
      const { version, trusted, declined } = readJsonObject(this.file);
      checkVersion(this.file, version, VERSION);
      const listed = (value: unknown): string[] => (Array.isArray(value) ? value : []);
      this.cached = { stamp, answers: { trusted: listed(trusted), declined: listed(declined) } };
    }
    return this.cached.answers;
  }

  private record(answer: Answer, digests: string[]): void {
    const known = this.answers();
    const updated = (kind: Answer): string[] =>
      [
        ...known[kind].filter((digest) => !digests.includes(digest)),
        ...(kind === answer ? digests : []),
      ].slice(-MAX_ANSWERS);
    const stored = {
      version: VERSION,
      project: this.main,
      trusted: updated('trusted'),
      declined: updated('declined'),
    };
    replaceFile(this.file, `${JSON.stringify(stored, null, 2)}\n`);
    this.changed();
  }

  private changed(): void {
    this.cached = undefined;
    for (const listener of this.listeners) listener();
  }
}

/** Each file's name, and below it what it switches on. */
export function describeOffers(offers: Offer[], dirs: ProjectDirs): string {
  const indent = (line: string): string => `- ${line.replaceAll('\n', '\n    ')}`;
  return offers
    .map(({ file, switchesOn }) => [nameIn(dirs, file), ...switchesOn.map(indent)].join('\n'))
    .join('\n');
}
