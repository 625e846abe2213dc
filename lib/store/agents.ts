import type { Rules } from './settings-schema.ts';

export interface AgentFile {
  name: string;
  path: string;
  description?: string;
  /** `file://` is already read. */
  prompt?: string;
  model?: string;
  /** Patterns for `namesTool`; absent means all. */
  tools?: string[];
  /** As written, in the form of mcp.json's entries. */
  mcpServers: Record<string, unknown>;
  rules: Rules;
  warnings: string[];
}

/** By name in the config folder, or by path. Throws a UsageError. */
export declare function loadAgent(nameOrPath: string, cwd: string): AgentFile;
export declare function listAgents(): { name: string; description?: string }[];
