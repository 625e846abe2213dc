// The settings that come with a project, and the user's own from Claude Code: what holds at once, and what waits.
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { mainCheckout, type ProjectDirs } from '../base/project-dirs.ts';
import { exists } from '../base/real-path.ts';
import { commandLineOf, describeHook, type Hook, type HookEvent } from './hooks.ts';
import type { LeftOut } from './left-out.ts';
import { readClaudeSettings } from './others/claude-settings.ts';
import { emptySettingsFile, leaveOut, readForeignObject, type SettingsFile } from './settings-file.ts';
import { isDenyKey, readLayerWithHooks, sound, type Values } from './settings-layer.ts';
import { isRuleKey } from './settings-schema.ts';
import type { Offer, Trust } from './trust.ts';

// Both are lists of what may be set, so that a project cannot set what is added later until someone decides so.
const HARMLESS =
  /^(maxFileReadLines|autoCompact|pinnedTools|(bash|lsp)\.\w*[tT]imeout|introspect\..+|instructions\.(?!user$|claudeUser$).+)$/;
const WITH_TRUST =
  /^(mode|model|effort|max(Tokens|Steps|Retries)|contextWindow|streamIdleTimeout|save|sandbox|diffTool|web\.allowHosts|network\.allowedHosts)$/;

export const claudeUserSettings = (): string => join(homedir(), '.claude', 'settings.json');

function sortValue(read: SettingsFile, key: string, value: unknown): void {
  if (isDenyKey(key) || key === 'permissions.ask') {
    // A pattern that starts with ! takes a deny back.
    const denies = Array.isArray(value) ? value.filter((entry) => !entry.startsWith('!')) : value;
    read.atOnce.set(key, denies);
    if (Array.isArray(value) && String(denies) !== String(value)) read.whenTrusted.set(key, value);
  } else if (HARMLESS.test(key)) read.atOnce.set(key, value);
  else if (!isRuleKey(key) && !WITH_TRUST.test(key))
    leaveOut(read, `a project cannot set ${key}; it goes in your own config.json`, true);
  else if (!Array.isArray(value) || value.length) read.whenTrusted.set(key, value);
}

/** Throws a UsageError, as Kiwi's other settings do. */
function readKiwiSettings(file: string, folder: string): SettingsFile {
  const { values, hooks, warnings } = sound(readLayerWithHooks(file, readForeignObject(file), folder));
  const read = { ...emptySettingsFile(file), hooks, warnings };
  for (const [key, value] of values) sortValue(read, key, value);
  return read;
}

function readFolder(folder: string, dirs: ProjectDirs): SettingsFile[] {
  const isRoot = folder === dirs.project;
  // A linked worktree lacks what is not committed, and the project's rules must hold there too.
  const find = (name: string): string =>
    join(isRoot && !exists(join(folder, name)) ? mainCheckout(dirs) : folder, name);
  const claude = [find('.claude/settings.json'), find('.claude/settings.local.json')]
    .filter((file) => file !== claudeUserSettings() && exists(file))
    .map((file) => readClaudeSettings(file, { hooks: folder, ...(!isRoot && { paths: folder }) }));
  if (claude.some(({ disablesHooks }) => disablesHooks))
    for (const read of claude)
      if (read.hooks.splice(0).length) leaveOut(read, 'its hooks: disableAllHooks is set');
  const own = find('.kiwi/config.json');
  return exists(own) ? [...claude, readKiwiSettings(own, folder)] : claude;
}

/** One line for each thing that these settings and hooks do. */
export function describeSetUp(values: Values, hooks: Hook[]): string[] {
  const lines = [...values].flatMap(([key, value]) => {
    if (key.startsWith('permissions.'))
      return (value as string[]).map((rule) => `${key.slice('permissions.'.length)} ${rule}`);
    return `${key} = ${JSON.stringify(value)}`;
  });
  return [...hooks.map(describeHook), ...lines];
}

const offerOf = ({ file, whenTrusted, hooks }: SettingsFile): Offer => ({
  file,
  switchesOn: describeSetUp(whenTrusted, hooks),
  runs: hooks.map(commandLineOf),
});

/** Notes which file each of the rules is from, for the gate's reasons. */
function withFileNames(file: string, values: Values): Values {
  const rules = [...values].flatMap(([key, value]) =>
    key.startsWith('permissions.') ? (value as string[]) : [],
  );
  return rules.length
    ? new Map([...values, ['ruleFiles', Object.fromEntries(rules.map((rule) => [rule, file]))]])
    : values;
}

export class ProjectSettings {
  /** Claude Code's settings in the home folder. Only `kiwi settings import` lets them loosen anything. */
  readonly user?: SettingsFile;
  readonly files: SettingsFile[];

  constructor(
    dirs: ProjectDirs,
    private readonly trust: Trust,
  ) {
    const userFile = claudeUserSettings();
    if (exists(userFile)) this.user = readClaudeSettings(userFile, { paths: dirname(userFile) });
    this.files = [...new Set([dirs.project, dirs.cwd])].flatMap((folder) => readFolder(folder, dirs));
  }

  get warnings(): string[] {
    return this.all().flatMap(({ warnings }) => warnings);
  }

  get leftOut(): LeftOut[] {
    return this.all().flatMap(({ leftOut }) => leftOut);
  }

  /** What is in force now. */
  layers(): Values[] {
    return this.all().flatMap((read) => {
      const trusted = read !== this.user && this.trust.allows(offerOf(read));
      return [read.atOnce, ...(trusted ? [read.whenTrusted] : [])].map((values) =>
        withFileNames(read.file, values),
      );
    });
  }

  /** Trust is checked anew each time, since a script that a hook runs may have changed. */
  hooks(event?: HookEvent): Hook[] {
    return this.files.flatMap((read) => {
      const hooks = read.hooks.filter((hook) => !event || hook.event === event);
      return hooks.length && this.trust.allows(offerOf(read)) ? hooks : [];
    });
  }

  isTrusted(file: string): boolean {
    return this.files.some((read) => read.file === file && this.trust.allows(offerOf(read)));
  }

  private all(): SettingsFile[] {
    return this.user ? [this.user, ...this.files] : this.files;
  }
}
