import type { Place } from '../place.ts';

export declare class McpServers {
  /** `onNews` is for both the user and the model; `onWarning` for the user. */
  constructor(place: Place, listener: { onNews(news: string): void; onWarning(warning: string): void });
  /** Connects in the background to mcp.json's servers and these. Called again when the agent changes. Never throws. */
  start(agentServers: Record<string, unknown>): void;
  /** A bounded list of the configured servers, for the instructions. */
  index(): string;
  close(): Promise<void>;
}
