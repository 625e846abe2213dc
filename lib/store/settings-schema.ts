import type { Mode } from '../protocol/messages.ts';

interface PathRules {
  allowedPaths: string[];
  deniedPaths: string[];
}

export interface Rules {
  allowedTools: string[];
  /** Aliases are folded into these keys at load. */
  toolsSettings: {
    read: PathRules;
    write: PathRules;
    glob: PathRules & { allowReadOnly: boolean };
    grep: PathRules & { allowReadOnly: boolean };
    shell: {
      allowedCommands: string[];
      deniedCommands: string[];
      autoAllowReadonly: boolean;
      denyByDefault: boolean;
    };
    aws: { allowedServices: string[]; deniedServices: string[]; autoAllowReadonly: boolean };
    web_fetch: { trusted: string[]; blocked: string[] };
    subagent: { availableAgents: string[]; trustedAgents: string[] };
    [mcpTool: `@${string}`]: Record<string, unknown> | undefined;
  };
}

/** Times are in seconds. */
export interface Settings extends Rules {
  provider: 'anthropic' | 'openai';
  /** claude-sonnet-5-6 */
  model: string;
  baseUrl?: string;
  effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max';
  /** Output tokens of one reply; by default what suits the model. */
  maxTokens?: number;
  /** For a model that Kiwi does not know. */
  contextWindow?: number;
  /** 300 */
  streamIdleTimeout: number;
  /** 5 */
  maxRetries: number;
  /** 200 */
  maxSteps: number;
  /** true */
  autoCompact: boolean;
  /** ask */
  mode: Mode;
  /** clean */
  save: 'clean' | 'always' | 'never';
  /** auto: only `plan` and `explore` are confined, where bubblewrap works. */
  sandbox: 'auto' | 'workspace';
  diffTool?: string;
  /** 2000; also spelled max_file_read_lines */
  maxFileReadLines: number;
  pinnedTools: string[];
  /** 30 */
  bash: { timeout: number };
  /** 20 and 5 */
  lsp: { timeout: number; diagnosticsTimeout: number };
  /** The real services by default: https://api.exa.ai/search, https://s.jina.ai/, https://r.jina.ai/, https://html.duckduckgo.com/html/ */
  web: {
    allowHosts: string[];
    exaUrl: string;
    jinaSearchUrl: string;
    jinaReaderUrl: string;
    duckduckgoUrl: string;
  };
  knowledge: { embeddings?: string; embeddingsModel?: string };
  introspect: { progressiveMode: boolean };
  report: { url?: string };
}

export declare function defaultSettings(): Settings;

/** Every dotted key, for /config, `session`, completion and the manual. `guarded`: a permission, endpoint or command. */
export declare function describeSettings(): {
  key: string;
  description: string;
  default: unknown;
  choices?: string[];
  guarded: boolean;
}[];
