import type { ProjectDirs } from '../base/project-dirs.ts';
import type { Rules } from '../config/settings-schema.ts';
import type { Mode } from '../protocol/messages.ts';

/** What a call would do. Paths are absolute, with symlinks not yet resolved. */
export type Effect =
  /**
   * `search` marks the root of a search, whose hits are filtered one by one. `forEdit` marks the read that an
   * edit implies: only deny rules apply to it, and the decision on the write covers the rest.
   */
  | { kind: 'read'; path: string; search?: boolean; forEdit?: boolean }
  | { kind: 'write'; path: string }
  /** `unsandboxed` asks to run it outside the sandbox of `auto` mode. */
  | { kind: 'command'; command: string; cwd?: string; unsandboxed?: boolean }
  /** A connection out of that sandbox. */
  | { kind: 'host'; host: string; port: number }
  | { kind: 'commit' }
  /** A search has no `url`. */
  | { kind: 'web'; url?: string }
  | { kind: 'mcp'; server: string; tool: string; readOnly: boolean }
  | { kind: 'aws'; service: string; operation: string; readOnly: boolean }
  | { kind: 'agent'; name: string; web: boolean }
  /** Changes what the user keeps across projects; `what` completes "Kiwi asks before ...". */
  | { kind: 'personal'; what: string };

export interface Call {
  /** The tool's own name, then its aliases and groups. An MCP tool is `@server/tool`, then `@server`. */
  names: readonly string[];
  effects: Effect[];
  /** A hook's word. `allow` spares a question as `allowedTools` does, and so lifts no denial or guard. */
  advice?: { decision: 'allow' | 'ask'; by: string; reason?: string };
}

export interface Flags {
  allowWrites?: boolean;
  allowBash?: boolean;
  yolo?: boolean;
}

/** All that a decision depends on, besides the call and where symlinks lead. */
export interface Policy {
  dirs: ProjectDirs;
  mode: Mode;
  /** Whether commands run in the sandbox of `auto` mode. */
  sandboxed?: boolean;
  flags: Flags;
  rules: Rules;
  /** Own names of tools that are switched off, by /tools or by an agent file's `tools`. */
  switchedOff: ReadonlySet<string>;
  /** Folders that hold skills. */
  skillFolders: readonly string[];
  /** Set for the `explore` subagent, which is read-only and never asks. */
  explore?: { web: boolean };
}

export interface Decision {
  decision: 'allow' | 'ask' | 'deny';
  /** Names the rule, as a sentence without its full stop. */
  reason: string;
  /** For a command. */
  class?: 'read-only' | 'writes' | 'blocked';
  /** With `ask`: the narrowest flags that would allow it. */
  flag?: '--allow-writes' | '--allow-bash' | '--allow-bash --allow-writes' | '--yolo';
}

/** What the `A` answer offers: values to add to a list in the project's rules. */
export interface RuleOffer {
  /** Dotted, such as `toolsSettings.shell.allowedCommands`. */
  key: string;
  values: string[];
}
