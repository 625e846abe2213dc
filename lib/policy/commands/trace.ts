import type { SyntaxNode } from 'unbash';
import { isFolder } from '../../base/real-path.ts';
import { isInPrivateTmp } from '../paths/private-tmp.ts';
import type { Analysis, FileUse, Part } from './analysis.ts';
import { type Arg, pathOf, type Shell, type Stream } from './shell.ts';

const MAX_DEPTH = 32;
/** About one unit for each character handled. */
const MAX_WORK = 4_000_000;
const FILE_COST = 100;
/** Devices that hold no one's data. */
const HARMLESS = {
  read: /^\/dev\/(null|zero|u?random|stdin|fd\/\d+)$/,
  write: /^\/dev\/(null|stdout|stderr|tty|fd\/[12])$/,
};

/** Ends the analysis: the line never runs. */
export class Refusal extends Error {}

export function refuseNesting(): never {
  throw new Refusal(`the command line is nested more than ${MAX_DEPTH} deep; write it more simply`);
}

export function block(what: string): never {
  throw new Refusal(`${what} is blocked in every mode`);
}

/** How the parts of the analysis reach the walker, which in turn calls them. */
export interface Walker {
  node(node: SyntaxNode, shells: Shell[], stdin: Stream): Shell[];
  /** Parses and follows the text that `eval` or an inner shell is given. */
  source(text: string, shell: Shell, stdin: Stream): Shell[];
  /** Follows a node that runs in a subshell, and says what it prints. */
  capture(node: SyntaxNode, shell: Shell, stdin: Stream): Stream;
  /** Follows the function of that name, if the line has defined one. */
  call(name: string, args: Arg[], shell: Shell, stdin: Stream): Shell[];
}

/** Where one command runs. */
export interface Scope {
  trace: Trace;
  shell: Shell;
  stdin: Stream;
}

/** What has been found in one line so far, and how much more work it may take. */
export class Trace {
  private readonly parts = new Map<string, Part>();
  private readonly files = new Map<string, FileUse>();
  private work = 0;
  private depth = 0;
  /** Rises whenever a command may print something downloaded. */
  downloads = 0;
  /** Names that a download may have been saved under. */
  readonly saved = new Set<string>();
  /** What the last simple command printed. */
  printed: Stream = {};
  /** States that left a loop or a function early. */
  jumps: Shell[] = [];
  /** Spellings of the commands around an inner script: a rule for one of them covers the script. */
  enclosing: string[] = [];

  constructor(
    readonly walker: Walker,
    readonly project: string,
    /** Variables to take as empty. */
    readonly unset: ReadonlySet<string>,
    private readonly hasPrivateTmp: boolean,
  ) {}

  get analysis(): Analysis {
    return { parts: [...this.parts.values()], files: [...this.files.values()] };
  }

  /** Whether there is room for following a loop value by value. */
  get hasWorkToSpare(): boolean {
    return this.work < MAX_WORK / 8;
  }

  /** Whether nothing of the user's can be there. */
  isScratch(path: string): boolean {
    return this.hasPrivateTmp && isInPrivateTmp(path);
  }

  spend(work: number): void {
    this.work += work;
    if (this.work > MAX_WORK) throw new Refusal('the command line expands to too much to check; split it up');
  }

  nested<T>(follow: () => T): T {
    if (++this.depth > MAX_DEPTH) refuseNesting();
    const result = follow();
    this.depth--;
    return result;
  }

  addPart(part: Part): void {
    const key = JSON.stringify(part);
    this.spend(key.length / 8);
    this.parts.set(key, { ...part, allowedAs: [...part.allowedAs, ...this.enclosing] });
  }

  /** Records syntax that is no program, but can start one or change what one does. */
  addOpaque(text: string, risk?: string): void {
    this.addPart({ text, allowedAs: [text], deniedAs: [], readOnly: false, risk });
  }

  addSweep(arg: Arg, cwd: string | undefined, sweep: NonNullable<FileUse['sweep']>): void {
    const path = pathOf(arg, cwd);
    if (path === undefined || !isFolder(path)) return;
    this.files.set(`${sweep} ${path}`, { access: 'read', path, text: arg.text, how: 'operand', sweep });
  }

  addFile(access: FileUse['access'], arg: Arg, cwd: string | undefined, how: FileUse['how']): void {
    const path = pathOf(arg, cwd);
    if (arg.content || (path !== undefined && HARMLESS[access].test(path))) return;
    // In the sandbox's own /tmp, only deny rules and guards have a say.
    const isOwn = path !== undefined && ((this.hasPrivateTmp && path === '/tmp') || this.isScratch(path));
    const key = `${access} ${how} ${path ?? arg.text}`;
    if (!this.files.has(key)) this.spend(FILE_COST + key.length);
    this.files.set(key, { access, path, text: arg.text, how: isOwn ? 'operand' : how });
  }
}
