import type { Place } from '../place.ts';
import type { AgentFile } from './agents.ts';
import type { Rules, Settings } from './settings-schema.ts';

/** Defaults, then config.json, this project's saved rules, the agent file, and this run's overrides. */
export declare class SettingsStore {
  /** Throws a UsageError that names the file and the key. */
  constructor(place: Place);
  /** Replaced, never changed in place, so that it can key a cache. */
  readonly current: Settings;
  readonly warnings: string[];
  readonly agent: AgentFile | undefined;
  readonly overrides: Readonly<Record<string, unknown>>;
  useAgent(agent: AgentFile | undefined): void;
  /** The rules in force with a subagent's file added. */
  rulesWith(agent: AgentFile): Rules;
  get(key: string): unknown;
  /** Validates, and holds until Kiwi exits. Undefined ends the override. */
  override(key: string, value: unknown): void;
  /** Validates, and writes config.json. Undefined unsets. Ends an override of that key. */
  save(key: string, value: unknown): void;
  /** Adds to a list among this project's rules, in the config folder. */
  addProjectRule(key: string, values: string[]): void;
}
