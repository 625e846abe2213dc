// The `hooks` of a settings file or an agent file, in Claude Code's format or Kiro's.
import * as z from 'zod/mini';
import { isRecord } from './json-file.ts';

export const HOOK_EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'UserPromptSubmit',
  'Stop',
  'SessionStart',
  'SessionEnd',
  'Notification',
  'PreCompact',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export const KIRO_EVENTS: Partial<Record<HookEvent, string>> = {
  PreToolUse: 'preToolUse',
  PostToolUse: 'postToolUse',
  UserPromptSubmit: 'userPromptSubmit',
  Stop: 'stop',
  SessionStart: 'agentSpawn',
};

export interface Hook {
  event: HookEvent;
  /** Whose names the script expects, for events, tools and parameters. */
  dialect: 'claude' | 'kiro';
  matcher?: string;
  /** A permission rule that the call must match as well. */
  if?: string;
  command: string;
  /** With these, `command` is a program, and no shell is used. */
  args?: string[];
  /** In seconds. */
  timeout: number;
  /** Nothing waits for it. */
  async?: boolean;
  statusMessage?: string;
  file: string;
  /** Where it runs, if not where Kiwi started. */
  folder?: string;
}

export interface ReadHooks {
  hooks: Hook[];
  /** Entries that are wrong. Each is a clause that starts with the entry's place. */
  faults: string[];
  /** Entries that are right, but of a kind that Kiwi does not run. */
  unsupported: string[];
}

/** Claude Code's other types of hook. Any further one is a slip, which may have cost a guard. */
const OTHER_TYPES: unknown[] = ['prompt', 'agent', 'http', 'mcp_tool'];

/** In seconds. Nobody should wait ten minutes for a prompt to go, or for Kiwi to exit. */
const TIMEOUTS: Partial<Record<HookEvent, number>> = { UserPromptSubmit: 30, SessionEnd: 1.5 };
const CLAUDE_TIMEOUT = 600;
const KIRO_TIMEOUT = 30;
const MAX_TIMEOUT = 86_400;

const positive = (): z.ZodMiniOptional<z.ZodMiniNumber<number>> => z.optional(z.number().check(z.gt(0)));

const handlerSchema = () =>
  z.looseObject({
    type: z.optional(z.literal('command')),
    command: z.string().check(z.minLength(1)),
    args: z.optional(z.array(z.string())),
    timeout: positive(),
    if: z.optional(z.string()),
    async: z.optional(z.boolean()),
    statusMessage: z.optional(z.string()),
  });

/** For the JSON Schema. Kiwi itself reads entry by entry, so that a wrong one spoils no other. */
export function hooksSchema(): z.ZodMiniType {
  const groups = z.array(z.object({ matcher: z.optional(z.string()), hooks: z.array(handlerSchema()) }));
  return z.optional(z.object(Object.fromEntries(HOOK_EVENTS.map((event) => [event, z.optional(groups)]))));
}

const isText = (value: unknown): value is string => typeof value === 'string';
/** A guard is not dropped over quotes around its timeout. */
const isPositive = (value: unknown): boolean =>
  (isText(value) || typeof value === 'number') && Number(value) > 0;

/** What each field must be, if it is there. Checked by hand, since this runs at every start. */
const FIELDS: [key: string, isRight: (value: unknown) => boolean, expected: string][] = [
  ['matcher', isText, 'text'],
  ['args', (value) => Array.isArray(value) && value.every(isText), 'a list of strings'],
  ['timeout', isPositive, 'a number of seconds'],
  ['timeout_ms', isPositive, 'a number of milliseconds'],
  ['if', isText, 'a permission rule'],
  ['statusMessage', isText, 'text'],
];

/** Whether a Claude Code matcher lists names. Anything else is a regular expression. */
export const isNameList = (matcher: string): boolean => /^[\w\s|,-]*$/.test(matcher);

function matcherFault(matcher: unknown): string | undefined {
  if (!isText(matcher) || matcher === '*' || isNameList(matcher)) return undefined;
  try {
    new RegExp(matcher);
    return undefined;
  } catch {
    return 'matcher is not a regular expression';
  }
}

function faultIn(entry: Record<string, unknown>, dialect: Hook['dialect']): string | undefined {
  if ((entry.type ?? 'command') !== 'command')
    return `type must be "command", not ${JSON.stringify(entry.type)}`;
  if (!isText(entry.command) || !entry.command.trim()) return 'it has no command';
  const wrong = FIELDS.find(([key, isRight]) => entry[key] != null && !isRight(entry[key]));
  if (wrong) return `${wrong[0]} must be ${wrong[2]}`;
  return dialect === 'claude' ? matcherFault(entry.matcher) : undefined;
}

type Checked = Pick<Hook, 'command'> & Partial<Hook> & { timeout_ms?: number; asyncRewake?: boolean };

function hookFrom(entry: Checked, base: Pick<Hook, 'event' | 'dialect' | 'file' | 'folder'>): Hook {
  const usual = base.dialect === 'kiro' ? KIRO_TIMEOUT : (TIMEOUTS[base.event] ?? CLAUDE_TIMEOUT);
  return {
    ...base,
    command: entry.command,
    timeout: Math.min(entry.timeout ?? (entry.timeout_ms ? entry.timeout_ms / 1000 : usual), MAX_TIMEOUT),
    ...(entry.matcher && entry.matcher !== '*' && { matcher: entry.matcher }),
    ...(entry.args && { args: entry.args }),
    ...(entry.if && { if: entry.if }),
    ...((entry.async || entry.asyncRewake) && { async: true }),
    ...(entry.statusMessage && { statusMessage: entry.statusMessage }),
  };
}

/** Claude Code groups its hooks under a matcher. Kiro's stand alone. */
function entriesIn(group: unknown): unknown[] {
  if (!isRecord(group) || !Array.isArray(group.hooks)) return [group];
  return group.hooks.map((entry) => (isRecord(entry) ? { ...entry, matcher: group.matcher } : entry));
}

export function readHooks(file: string, written: unknown, folder?: string): ReadHooks {
  const read: ReadHooks = { hooks: [], faults: [], unsupported: [] };
  if (written == null) return read;
  if (!isRecord(written)) return { ...read, faults: ['hooks must be an object with a list for each event'] };
  for (const [name, groups] of Object.entries(written)) {
    const place = `hooks.${name}`;
    const event = HOOK_EVENTS.find((known) => known === name || KIRO_EVENTS[known] === name);
    if (groups === null || (Array.isArray(groups) && !groups.length)) continue;
    if (!event) read.unsupported.push(`${place}: Kiwi has no such event`);
    else if (!Array.isArray(groups)) read.faults.push(`${place} must be a list`);
    else
      for (const entry of groups.flatMap(entriesIn)) {
        const dialect = event === name ? 'claude' : 'kiro';
        const fault = isRecord(entry) ? faultIn(entry, dialect) : 'each entry must be an object';
        if (isRecord(entry) && OTHER_TYPES.includes(entry.type))
          read.unsupported.push(
            `${place}: Kiwi runs only commands, and no hook of type ${JSON.stringify(entry.type)}`,
          );
        else if (fault) read.faults.push(`${place}: ${fault}`);
        else read.hooks.push(hookFrom(entry as Checked, { event, dialect, file, ...(folder && { folder }) }));
      }
  }
  return read;
}

export const commandLineOf = ({ command, args = [] }: Hook): string =>
  [command, ...args.map((arg) => (/^[^\s"']+$/.test(arg) ? arg : JSON.stringify(arg)))].join(' ');

/** As the user is shown it before they trust it. */
export function describeHook(hook: Hook): string {
  const when = [hook.matcher, hook.if].filter(Boolean).join(', ');
  return `hook ${hook.event}${when && ` (${when})`}: ${commandLineOf(hook)}`;
}

/** As an entry of its event's list, in Claude Code's format. */
export function writtenForm({ event, dialect, file, folder, matcher, ...handler }: Hook): object {
  return { matcher, hooks: [{ type: 'command', ...handler }] };
}
