import { symlinkSync } from 'node:fs';
import { defaultSettings } from '../../lib/config/settings-schema.ts';
import type { Call, Effect, Policy } from '../../lib/policy/effects.ts';
import { judge } from '../../lib/policy/gate.ts';
import { type Files, scratch } from './scratch.ts';

export interface Setup extends Partial<Omit<Policy, 'rules'>> {
  allowedTools?: string[];
  settings?: Record<string, object>;
}

export const MODES = ['plan', 'ask', 'work'] as const;

export const callOf = (names: string[], ...effects: Effect[]): Call => ({ names, effects });
export const bash = (command: string) => callOf(['bash', 'shell'], { kind: 'command', command });

/** One command a line, with `⏎` for a newline inside one. These are data: nothing ever runs them. */
export const lines = (text: TemplateStringsArray) =>
  text.raw[0]
    .trim()
    .split(/\s*\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n').replaceAll('\\`', '`').replaceAll('\\${', '${'));

/** A scratch project, and the gate's word on calls in it. */
export function gate(files: Files = {}) {
  const box = scratch({ 'src/a.ts': '', 'README.md': '', ...files });
  function policy({ allowedTools = [], settings = {}, ...rest }: Setup = {}): Policy {
    const { toolsSettings, ...defaults } = structuredClone(defaultSettings());
    for (const [key, section] of Object.entries(settings)) Object.assign(toolsSettings[key], section);
    const rules = { ...defaults, allowedTools, toolsSettings };
    return {
      dirs: box.dirs,
      mode: 'ask',
      flags: {},
      rules,
      switchedOff: new Set(),
      skillFolders: [],
      ...rest,
    };
  }
  const decide = (call: Call, setup?: Setup) => judge(call, policy(setup));
  return {
    ...box,
    policy,
    decide,
    /** The decisions in plan, ask and work. */
    row: (call: Call, setup?: Setup) =>
      MODES.map((mode) => decide(call, { ...setup, mode }).decision).join(' '),
    reading: (path: string) => callOf(['read_file', 'read'], { kind: 'read', path: box.path(path) }),
    writing: (path: string) => callOf(['write_file', 'write'], { kind: 'write', path: box.path(path) }),
    link: (name: string, target: string) => symlinkSync(target, box.path(name)),
    /** The commands whose decision or class is not the expected one, each with what it got. */
    misjudged: (commands: string[], expected: string, setup?: Setup) =>
      commands.flatMap((command) => {
        const got = decide(bash(command), setup);
        return [got.decision, got.class].includes(expected)
          ? []
          : `${command}  =>  ${got.class}: ${got.reason}`;
      }),
  };
}
