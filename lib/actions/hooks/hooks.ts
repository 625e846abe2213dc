import { displayPath } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import { commandLineOf, type Hook, type HookEvent, isNameList, KIRO_EVENTS } from '../../config/hooks.ts';
import type { Conversation } from '../../core/conversation.ts';
import { askForTrust } from '../../core/trust.ts';
import type { Mode } from '../../protocol/messages.ts';
import { withinLimits } from '../result.ts';
import type { Turn } from '../turn.ts';
import { type HookReply, readReply } from './reply.ts';

/** A hook, and what it is told besides what every hook is. */
export interface Firing {
  hook: Hook;
  fields: object;
  variables?: Record<string, string>;
}

/** `by` is "the PreToolUse hook `...` in FILE". */
export type Said = HookReply & { by: string };

const MAX_TEXT = 10_000;
const CLAUDE_MODES: Partial<Record<Mode, string>> = { ask: 'default', work: 'acceptEdits' };

/** Whether a matcher in Claude Code's form takes one of `names`. */
export function matches({ matcher }: Hook, names: readonly string[]): boolean {
  if (!matcher?.trim()) return true;
  return isNameList(matcher)
    ? matcher.split(/[|,]/).some((name) => names.includes(name.trim()))
    : names.some((name) => new RegExp(matcher).test(name));
}

/** Ends the turn if a hook has said `continue: false`, and returns that reply. */
export function haltIfAsked(replies: Said[], turn: Turn): Said | undefined {
  const said = replies.find(({ halt }) => halt);
  if (said) turn.halt?.(`The turn was ended by ${said.by}:\n${said.halt}`);
  return said;
}

/** Runs a conversation's hooks, and tells the user of each that fails. */
export class Hooks {
  private readonly lifetime = new AbortController();
  /** The project's files whose hooks were in force when last looked at. */
  private readonly inForce = new Set<string>();
  private readonly unawaited = new Set<Promise<unknown>>();

  constructor(private readonly conversation: Conversation) {}

  /** The hooks in force, each command once in its folder. `more` are a subagent's own. */
  of(event: HookEvent, more: Hook[] = []): Hook[] {
    this.warnOfLapses(event);
    const { cwd } = this.conversation.project.dirs;
    const all = [
      ...this.conversation.project.settings.hooks(event),
      ...more.filter((hook) => hook.event === event),
    ].filter((hook) => !this.conversation.backend.runsItself?.(hook));
    return [
      ...new Map(
        all.map((hook) => [
          JSON.stringify([commandLineOf(hook), hook.folder ?? cwd, hook.matcher, hook.if]),
          hook,
        ]),
      ).values(),
    ];
  }

  /** The same for guards, which must not fall away unasked when one of their scripts changes. */
  async confirmed(event: HookEvent, signal: AbortSignal, more?: Hook[]): Promise<Hook[]> {
    const { project, requests } = this.conversation;
    const { brought, trust } = project.settings;
    const lapsed = brought.files.some(
      ({ file, hooks }) => hooks.some((hook) => hook.event === event) && !brought.isTrusted(file),
    );
    if (requests.available && lapsed && trust.waiting().isNew)
      await askForTrust(this.conversation, signal, true);
    return this.of(event, more);
  }

  /** Runs them side by side, and returns their replies in order. Rejects only when `signal` aborts. */
  fire(firings: Firing[], signal: AbortSignal): Promise<Said[]> {
    return Promise.all(
      firings.map(async (firing) => {
        const { hook } = firing;
        if (hook.async) {
          this.fireUnawaited(firing);
          return { by: this.nameOf(hook) };
        }
        const activity = hook.statusMessage ?? `running the hook ${commandLineOf(hook)}`;
        this.conversation.setActivity(firing, oneLine(activity, 60));
        try {
          return await this.run(firing, signal);
        } finally {
          this.conversation.setActivity(firing, undefined);
        }
      }),
    );
  }

  /** The same for hooks that may change files, such as a formatter. Their changes reload, and can be rewound. */
  async fireOnFiles(firings: Firing[], signal: AbortSignal): Promise<Said[]> {
    if (!firings.length) return [];
    const { recordChanges } = await import('../record.ts');
    const title = `Hook: ${oneLine([...new Set(firings.map(({ hook }) => commandLineOf(hook)))].join('; '))}`;
    return recordChanges(this.conversation, { title, signal }, () => this.fire(firings, signal));
  }

  /** It can decide nothing, but the model hears what it has to say. */
  fireUnawaited(firing: Firing): void {
    const work = this.run(firing, this.lifetime.signal).then(
      ({ by, context, decision, reason }) => {
        const news = context ?? (decision === 'block' && reason);
        if (news && firing.hook.event !== 'Notification')
          this.conversation.backend.tell(`From ${by}:\n${news}`);
      },
      () => {},
    );
    this.unawaited.add(work);
    void work.then(() => this.unawaited.delete(work));
  }

  /** Gives the hooks that nothing waits for a moment to finish, and ends the rest. */
  async close(graceMs: number): Promise<void> {
    const timer = setTimeout(() => this.lifetime.abort(), graceMs);
    await Promise.all(this.unawaited);
    clearTimeout(timer);
    this.lifetime.abort();
  }

  private warnOfLapses(event: HookEvent): void {
    const { project, warn } = this.conversation;
    const { brought, trust } = project.settings;
    for (const { file, hooks } of brought.files) {
      // SessionStart comes before each prompt, and every file is looked at then.
      if (!hooks.some((hook) => hook.event === event || event === 'SessionStart')) continue;
      if (brought.isTrusted(file)) this.inForce.add(file);
      else if (this.inForce.delete(file) && trust.waiting().isNew)
        warn(
          `The hooks in ${displayPath(project.dirs, file)} are off until you trust them again, as a script that they run has changed.`,
        );
    }
  }

  private nameOf(hook: Hook): string {
    const file = displayPath(this.conversation.project.dirs, hook.file);
    return `the ${hook.event} hook \`${oneLine(commandLineOf(hook), 48)}\` in ${file}`;
  }

  private async run({ hook, fields, variables }: Firing, signal: AbortSignal): Promise<Said> {
    const { project, record, transcript, warn } = this.conversation;
    const { mode } = project.settings.current;
    const payload = {
      session_id: record.id,
      transcript_path: record.path,
      cwd: project.dirs.cwd,
      permission_mode: CLAUDE_MODES[mode] ?? mode,
      hook_event_name: hook.dialect === 'kiro' ? KIRO_EVENTS[hook.event] : hook.event,
      ...fields,
    };
    const root = hook.folder ?? project.dirs.project;
    const { runHook } = await import('./run.ts');
    const ran = await runHook(hook, {
      payload,
      cwd: hook.folder ?? project.dirs.cwd,
      // `kiwi answer` refuses under KIWI_COMMAND.
      variables: { CLAUDE_PROJECT_DIR: root, KIWI_PROJECT_DIR: root, KIWI_COMMAND: '1', ...variables },
      signal,
    });
    const { context, reason, ...reply } = readReply(hook, ran);
    const by = this.nameOf(hook);
    if (reply.failure) warn(`T${by.slice(1)} ${reply.failure}`);
    if (reply.message) transcript.notice(withinLimits(reply.message, MAX_TEXT), 'Hook');
    return {
      ...reply,
      by,
      context: context && withinLimits(context, MAX_TEXT),
      reason: reason && withinLimits(reason, MAX_TEXT),
    };
  }
}
