import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../base/errors.ts';
import { configPath, projectKey } from '../base/folders.ts';
import { mainCheckout, type ProjectDirs } from '../base/project-dirs.ts';
import { Agents } from './agent-folders.ts';
import type { AgentFile } from './agents.ts';
import type { SetUp } from './brought.ts';
import { addKeyNames } from './credentials.ts';
import { type Hook, type HookEvent, writtenForm } from './hooks.ts';
import { checkVersion, editJsonKeys, isRecord, readJsonObject } from './json-file.ts';
import { ProjectSettings } from './project-settings.ts';
import { canonicalKey, checkedValue, isGroupKey, isListKey, settingKey } from './settings-keys.ts';
import {
  type Layer,
  type LayerWithHooks,
  mergeLayers,
  readLayer,
  readLayerWithHooks,
  settingsInForce,
  sound,
  union,
  type Values,
} from './settings-layer.ts';
import { keyVariablesIn } from './settings-models.ts';
import { isRuleKey, keyPath, type Rules, type Settings } from './settings-schema.ts';
import { Trust } from './trust.ts';

const PROJECT_RULES_VERSION = 1;

export const configFile = (): string => configPath('config.json');

const rulesFileOf = (checkout: string): string => configPath('projects', `${projectKey(checkout)}.json`);

/** Where rules are saved. A repository's worktrees share it. */
export const projectRulesFile = (dirs: ProjectDirs): string => rulesFileOf(mainCheckout(dirs));

export const readConfig = (): LayerWithHooks =>
  readLayerWithHooks(configFile(), readJsonObject(configFile()));

function readProjectRules(file: string): Layer {
  const { version, project, ...content } = readJsonObject(file);
  checkVersion(file, version, PROJECT_RULES_VERSION);
  const layer = sound(readLayer(file, content));
  for (const key of [...layer.values.keys()].filter((key) => !isRuleKey(key))) {
    layer.values.delete(key);
    layer.warnings.push(`${file}: ${key} is ignored, as this file holds only rules. Move it to config.json.`);
  }
  return layer;
}

/** A linked worktree may also have rules that were saved under its own path. */
function readSavedRules(dirs: ProjectDirs): Pick<Layer, 'values' | 'warnings'> {
  const layers = [...new Set([projectRulesFile(dirs), rulesFileOf(dirs.project)])].map(readProjectRules);
  return {
    values: new Map(mergeLayers(layers.map(({ values }) => values))),
    warnings: layers.flatMap(({ warnings }) => warnings),
  };
}

/** The edits that leave `value` in the one place where the file has `key`, however it is spelled there. */
function editsFor(layer: Layer, key: string, value: unknown): [string[], unknown][] {
  const places = layer.places.get(key) ?? [keyPath(key)];
  return places.map((dirs, index) => [dirs, index === 0 ? value : undefined]);
}

/** Validates, and writes config.json. Undefined unsets. It can mend a wrong value, which would stop a store. */
export function saveSetting(typedKey: string, value: unknown): void {
  const key = settingKey(typedKey);
  const checked = value === undefined ? undefined : checkedValue(key, value);
  editJsonKeys(configFile(), editsFor(sound(readConfig(), key), key, checked));
}

/** Adds to lists of rules and to the hooks in config.json, in one write. */
export function addToConfig(lists: Values, hooks: Hook[]): void {
  const config = sound(readConfig());
  const { hooks: written } = readJsonObject(configFile());
  const events = [...new Set(hooks.map(({ event }) => event))];
  editJsonKeys(configFile(), [
    ...[...lists].flatMap(([key, rules]) =>
      editsFor(config, key, checkedValue(key, union(config.values.get(key), rules))),
    ),
    ...events.map((event): [string[], unknown] => [
      ['hooks', event],
      union(
        isRecord(written) ? written[event] : [],
        hooks.filter((hook) => hook.event === event).map(writtenForm),
      ),
    ]),
  ]);
}

/** Defaults, then config.json, the project's own files, its saved rules, the agent file, and this run's overrides. */
export class SettingsStore {
  readonly trust: Trust;
  readonly brought: ProjectSettings;
  readonly agents: Agents;
  readonly #place: ProjectDirs;
  #config: LayerWithHooks;
  #project: Pick<Layer, 'values' | 'warnings'>;
  #agent: AgentFile | undefined;
  readonly #overrides = new Map<string, unknown>();
  #forTurn: SetUp[] = [];
  #merged: { values: Values; settings: Settings } | undefined;

  /** Throws a UsageError that names the file and the key. */
  constructor(dirs: ProjectDirs, trust = new Trust(dirs)) {
    this.trust = trust;
    this.#place = dirs;
    this.#config = sound(readConfig());
    this.#project = readSavedRules(dirs);
    this.brought = new ProjectSettings(dirs, trust);
    this.agents = new Agents(dirs, trust, () => this.current);
    trust.onChange(() => {
      this.#merged = undefined;
      if (this.#agent) this.useAgent(this.agents.again(this.#agent));
    });
    // This puts the project's files on the list of what waits for trust.
    this.#merge();
  }

  /** The hooks in force for an event, or for all. */
  hooks(event?: HookEvent): Hook[] {
    const own = [
      ...this.#config.hooks,
      ...(this.#agent?.hooks ?? []),
      ...this.#forTurn.flatMap(({ hooks }) => hooks),
    ];
    return [...own.filter((hook) => !event || hook.event === event), ...this.brought.hooks(event)];
  }

  /** Replaced, never changed in place, so that it can key a cache. */
  get current(): Settings {
    return this.#merge().settings;
  }

  /** About config.json, and the project's files and rules. An agent file has its own. */
  get warnings(): string[] {
    return [...this.#config.warnings, ...this.brought.warnings, ...this.#project.warnings];
  }

  get agent(): AgentFile | undefined {
    return this.#agent;
  }

  get overrides(): Readonly<Record<string, unknown>> {
    return Object.fromEntries(this.#overrides);
  }

  useAgent(agent: AgentFile | undefined): void {
    this.#agent = agent;
    this.#merged = undefined;
  }

  /** A skill's rules, model and hooks, until `endTurn`. */
  addForTurn(setUp: SetUp): void {
    if (!setUp.values.size && !setUp.hooks.length) return;
    this.#forTurn = [...this.#forTurn.filter((earlier) => !isDeepStrictEqual(earlier, setUp)), setUp];
    this.#merged = undefined;
  }

  endTurn(): void {
    if (this.#forTurn.splice(0).length) this.#merged = undefined;
  }

  /** The rules in force with a subagent's file added. */
  rulesWith(agent: AgentFile): Rules {
    return settingsInForce(mergeLayers([this.#merge().values, agent.values]));
  }

  /** A setting, or a group of them. Throws a UsageError for an unknown key. */
  get(key: string): unknown {
    const path = keyPath(isGroupKey(canonicalKey(key)) ? canonicalKey(key) : settingKey(key));
    return path.reduce<unknown>((group, name) => (isRecord(group) ? group[name] : undefined), this.current);
  }

  /** Whether anything but the default gives this setting its value. */
  isSet(key: string): boolean {
    return this.#merge().values.has(key);
  }

  /** What config.json alone says. */
  saved(key: string): unknown {
    return this.#config.values.get(settingKey(key));
  }

  /** Validates, and holds until Kiwi exits. Undefined ends the override. */
  override(typedKey: string, value: unknown): void {
    const key = settingKey(typedKey);
    if (value === undefined) this.#overrides.delete(key);
    else this.#overrides.set(key, checkedValue(key, value));
    this.#merged = undefined;
  }

  /** Validates, and writes config.json. Undefined unsets. Ends an override of that key. */
  save(key: string, value: unknown): void {
    saveSetting(key, value);
    this.#config = sound(readConfig());
    this.override(key, undefined);
  }

  /** Takes one setting from config.json as it is now. */
  reread(key: string): void {
    const value = sound(readConfig()).values.get(key);
    if (value !== undefined) this.#config.values.set(key, value);
    this.#merged = undefined;
  }

  /** Adds to a list among this project's rules, in the config folder. */
  addProjectRule(typedKey: string, values: string[]): void {
    const key = settingKey(typedKey);
    if (!isRuleKey(key) || !isListKey(key)) throw new UsageError(`${key} is not a list of rules.`);
    const file = projectRulesFile(this.#place);
    // Read again, since another Kiwi in this project may have added a rule.
    const stored = readProjectRules(file);
    editJsonKeys(file, [
      [['version'], PROJECT_RULES_VERSION],
      [['project'], mainCheckout(this.#place)],
      ...editsFor(stored, key, union(stored.values.get(key), checkedValue(key, values))),
    ]);
    this.#project = readSavedRules(this.#place);
    this.#merged = undefined;
  }

  #merge(): { values: Values; settings: Settings } {
    if (!this.#merged) {
      const values = mergeLayers([
        this.#config.values,
        ...this.brought.layers(),
        this.#project.values,
        this.#agent?.values,
        this.#overrides,
        ...this.#forTurn.map(({ values }) => values),
      ]);
      this.#merged = { values, settings: settingsInForce(values) };
      addKeyNames(keyVariablesIn(this.#merged.settings));
    }
    return this.#merged;
  }
}
