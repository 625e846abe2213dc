// One command's time in the sandbox, and what it is told about what the sandbox stopped.
import { renameSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import type { Endpoint } from '../../base/http/hosts.ts';
import { displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import { exists, realPath } from '../../base/real-path.ts';
import { mayBeTracked } from '../../policy/paths/tracked.ts';
import type { Limits } from './limits.ts';

const WAY_OUT = 'If the task needs that, run it with bash and unsandboxed: true, and give a reason.';

/** How programs word what the sandbox does to them. The kernel gives no other sign. */
const SIGNS: [RegExp, string][] = [
  [
    /Read-only file system|\bEROFS\b|resource busy|\bEBUSY\b/i,
    "only the project and /tmp can be written, and not git's config and hooks or an agent's settings",
  ],
  [
    /Network is unreachable|\bENETUNREACH\b|\bEAI_AGAIN\b|not resolve host|failure in name resolution|UnknownHostException|no such host|lookup \S+ on /i,
    'the only network is the HTTP proxy in $HTTPS_PROXY',
  ],
  [/no new privileges|must be owned by uid 0|sudo\.conf is owned/, 'no program can become root'],
  [
    /docker\.sock|Docker daemon|connect to bus|gpg failed to sign|ssh-agent/i,
    'the sockets of other programs are closed',
  ],
];
const REFUSED = /Connection refused|\bECONNREFUSED\b|(Couldn't|Could not|Failed to) connect to/i;

/** Where a path leads, if anything is there. */
const identity = (path: string): string | undefined => (exists(path) ? realPath(path) : undefined);

export class Stay {
  /** Takes a line for the command's output. */
  say: (text: string) => void = () => {};
  /** Once it is a background job, what appears in the project meanwhile may well be the user's own. */
  inBackground = false;
  readonly #over = new AbortController();
  readonly #before: Map<string, string | undefined>;
  readonly #said = new Set<string>();
  #waiting = 0;
  #waited = false;

  constructor(
    readonly limits: Limits,
    private readonly dirs: ProjectDirs,
  ) {
    this.#before = new Map(limits.readOnly.map((path) => [path, identity(path)]));
  }

  get isOver(): boolean {
    return this.#over.signal.aborted;
  }

  /** Whether the command has had to wait for the user since this was last asked. That time is not its own. */
  wasHeldUp(): boolean {
    const held = this.#waited || this.#waiting > 0;
    this.#waited = false;
    return held;
  }

  /** `gone` ends a question from a process that has outlived its command. */
  async permit(endpoint: Endpoint, gone: AbortSignal): Promise<void> {
    const signal = this.isOver ? gone : this.#over.signal;
    // What needs no question is settled before this fires.
    const slow = setImmediate(() => {
      this.#waited = true;
    });
    this.#waiting++;
    try {
      await this.limits.permit(endpoint, signal);
    } catch (error) {
      if (!signal.aborted) this.note(messageOf(error));
      throw error;
    } finally {
      clearImmediate(slow);
      this.#waiting--;
    }
  }

  note(text: string): void {
    if (!this.#said.has(text)) this.say(`[Sandbox: ${text}]`);
    this.#said.add(text);
  }

  /** `output` is the end of what it printed. */
  end(failed: boolean, output: string): void {
    this.#over.abort();
    this.#setAside();
    const causes = SIGNS.filter(([sign]) => sign.test(output)).map(([, cause]) => cause);
    const denials = output.match(/^.*(Permission denied|\bEACCES\b).*$/gim)?.join('\n') ?? '';
    const hidden = this.limits.hidden.filter((path) => denials.includes(basename(path)));
    if (hidden.length) causes.push(`${this.#names(hidden)} cannot be read`);
    if (causes.length) this.note(`This may have been stopped because ${causes.join(', and ')}. ${WAY_OUT}`);
    if (failed && REFUSED.test(output) && !causes.length)
      this.note(
        'localhost has only the servers started in the sandbox. For one outside, the user can add localhost:PORT to network.allowedHosts.',
      );
  }

  #names(paths: string[]): string {
    return paths
      .slice(0, 3)
      .map((path) => displayPath(this.dirs, path))
      .join(', ');
  }

  /** Mounting over a missing file would leave a phantom in `git status`, so one that appears is renamed instead. */
  #setAside(): void {
    const appeared = [...this.#before].flatMap(([path, was]) =>
      exists(path) && identity(path) !== was ? path : [],
    );
    // A checkout may rightly bring such a file.
    const tracked = mayBeTracked(appeared, realPath(this.dirs.project));
    for (const path of appeared.filter((each) => !tracked.includes(each))) {
      // It may have gone with its folder.
      if (!exists(path)) continue;
      const name = this.#names([path]);
      if (this.inBackground && !path.includes('.git/')) {
        this.note(`${name} appeared while this ran. If the job made it, tell the user.`);
        continue;
      }
      let aside = `${path}.blocked`;
      while (exists(aside)) aside += '_';
      try {
        renameSync(path, aside);
        this.note(`Commands may not make ${name}, so it is now ${basename(aside)}. ${WAY_OUT}`);
      } catch (error) {
        this.note(
          `Commands may not make ${name}, and it could not be set aside (${messageOf(error)}). Tell the user.`,
        );
      }
    }
  }
}
