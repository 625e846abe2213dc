// What /context prints.

import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { count, oneLine } from '../base/text/clip.ts';
import { inlineCode } from '../base/text/markdown.ts';
import { describeHook } from '../config/hooks.ts';
import type { LeftOut } from '../config/left-out.ts';
import { unreadFiles } from '../config/others/unread.ts';
import type { SettingsStore } from '../config/settings.ts';
import { percent, shortNumber } from '../core/meters.ts';
import type { CommandContext } from './command.ts';

const section = (title: string, lines: string[]): string[] =>
  lines.length ? [`**${title}**\n\n${[...new Set(lines)].map((line) => `- ${line}`).join('\n')}`] : [];

const nameOf = (dirs: ProjectDirs, file: string): string => inlineCode(displayPath(dirs, file));

/** One line for each file, or several below its name. */
function byFile(dirs: ProjectDirs, entries: [file: string, line: string][]): string[] {
  return [...new Set(entries.map(([file]) => file))].map((file) => {
    const lines = [...new Set(entries.flatMap(([each, line]) => (each === file ? line : [])))];
    return [nameOf(dirs, file), ...lines].join(lines.length > 1 ? '\n  - ' : ': ');
  });
}

function awaitingConsent({ trust, brought: { user } }: SettingsStore): LeftOut[] {
  const loosens = user && (user.whenTrusted.size > 0 || user.hooks.length > 0);
  return [
    ...trust.waiting().offers.map(({ file, switchesOn }) => ({
      file,
      why: `${inlineCode(oneLine(switchesOn[0] ?? '', 60))}${switchesOn.length > 1 ? ` and ${switchesOn.length - 1} more` : ''}: not trusted; see /trust`,
    })),
    ...(loosens
      ? [
          {
            file: user.file,
            why: 'its allow rules, mode and hooks: Kiwi takes only what `kiwi settings import` has copied',
          },
        ]
      : []),
  ];
}

function rulesByFile({ brought }: SettingsStore): [string, string][] {
  return [...(brought.user ? [brought.user] : []), ...brought.files].flatMap(
    ({ file, atOnce, whenTrusted }) => {
      const inForce = brought.isTrusted(file) ? new Map([...atOnce, ...whenTrusted]) : atOnce;
      const parts = [...inForce].map(([key, value]) =>
        key.startsWith('permissions.')
          ? count((value as string[]).length, `${key.slice('permissions.'.length)} rule`)
          : inlineCode(key),
      );
      return parts.length ? [[file, parts.join(', ')]] : [];
    },
  );
}

export async function contextReport({
  conversation,
  mcp,
  skills,
  settings,
  dirs,
  signal,
}: CommandContext): Promise<string> {
  const { backend } = conversation;
  const { parts = [], waiting = [], leftOut = [] } = (await backend.contents?.(signal)) ?? {};
  const { used, window } = backend.context();
  const estimate = parts.reduce((sum, { tokens }) => sum + tokens, 0) || used;
  const unused = [
    ...leftOut,
    ...awaitingConsent(settings),
    ...settings.brought.leftOut,
    // What waits for trust is listed already.
    ...[mcp, skills, settings.agents]
      .flatMap((each) => each.leftOut)
      .filter(({ why }) => !why.includes('waits for trust')),
    ...unreadFiles(dirs),
  ];
  return [
    ...section(
      `In the context: about ${shortNumber(estimate)} of ${shortNumber(window)} tokens (${percent(estimate, window)})`,
      backend.contents
        ? parts.map(
            ({ file, what, tokens }) =>
              `${[file && nameOf(dirs, file), what].filter(Boolean).join(', ')}: ${count(tokens, 'token')}`,
          )
        : ['This agent puts its own context together.'],
    ),
    ...section(
      'Arrives when a matching file is touched',
      waiting.map(({ file, globs }) => `${nameOf(dirs, file)}: ${globs.map(inlineCode).join(', ')}`),
    ),
    ...section(
      'Arrives when you type its command',
      skills.all
        .filter(({ forModel, invocable }) => invocable && !forModel)
        .map(({ path }) => nameOf(dirs, path)),
    ),
    ...section(
      'Settings and hooks in force',
      byFile(dirs, [
        ...rulesByFile(settings),
        ...settings
          .hooks()
          .map((hook): [string, string] => [hook.file, inlineCode(oneLine(describeHook(hook), 80))]),
      ]),
    ),
    ...section(
      'Found and left out',
      byFile(
        dirs,
        unused.map(({ file, why }) => [file, oneLine(why, 300)]),
      ),
    ),
  ].join('\n\n');
}
