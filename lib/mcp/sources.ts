// Which entry each server has, among the user's file, the project's and the agent's.
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../base/errors.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import type { AgentFile } from '../config/agents.ts';
import { isRecord } from '../config/json-file.ts';
import type { LeftOut } from '../config/left-out.ts';
import type { Trust } from '../config/trust.ts';
import { mcpFile, projectMcpFiles, readEntries, serversOffer, unwantedServers } from './config.ts';
import type { McpServer, ServerSource } from './server.ts';

export type AgentServers = Pick<AgentFile, 'path' | 'mcpServers' | 'includeMcpJson'>;

interface Listed {
  file: string;
  entries: [name: string, entry: unknown][];
  /** False while the file waits for trust. What it switches off holds all the same. */
  mayStart: boolean;
}

/** `kiwi serve --mcp`, in a file that Kiwi shares with other agents. */
function isKiwi(entry: unknown): boolean {
  const { command, args } = isRecord(entry) ? entry : {};
  return /(^|[\s/])kiwi(\.js)? serve\b.* --mcp\b/.test([command, args].flat().join(' '));
}

/** Of two entries with one name, the later is used. */
function merge(lists: Listed[]): ServerSource[] {
  const everyEntry = lists.flatMap(({ entries }) => entries);
  const sources = new Map<string, ServerSource>();
  for (const { file, entries } of lists.filter(({ mayStart }) => mayStart))
    for (const [name, entry] of entries) {
      const overridden = everyEntry.flatMap((other) =>
        other[0] === name && other[1] !== entry ? [other[1]] : [],
      );
      sources.set(name, { name, entry, file, overridden });
    }
  return [...sources.values()];
}

export class ServerFiles {
  /** Why a file could not be read, by its path. */
  readonly problems = new Map<string, string>();
  leftOut: LeftOut[] = [];
  /** A slip while editing a file should not end the servers that are running. */
  private readonly lastRead = new Map<string, Listed['entries']>();

  constructor(
    private readonly dirs: ProjectDirs,
    private readonly trust: Trust,
    private readonly warn: (warning: string) => void,
  ) {}

  /** Starts nothing, and puts the project's files on the list of what waits for trust. */
  read(agent?: AgentServers): ServerSource[] {
    this.leftOut = [];
    const files: Listed[] = [
      { file: mcpFile(), entries: this.entriesIn(mcpFile()), mayStart: true },
      ...projectMcpFiles(this.dirs).map((file) => this.projectFile(file)),
    ];
    const lists = files.map((list) =>
      agent?.includeMcpJson === false ? { ...list, mayStart: false } : list,
    );
    if (agent) lists.push({ file: agent.path, entries: Object.entries(agent.mcpServers), mayStart: true });
    const sources = merge(lists);
    for (const { file, entries, mayStart } of files)
      for (const [name] of entries) {
        const used = sources.find((source) => source.name === name)?.file;
        const other = used ? `${used} has one of the same name` : "the agent's file switches this file off";
        if (used !== file) this.leaveOut(file, name, mayStart ? other : 'it waits for trust');
      }
    return sources;
  }

  /** The subagent's own servers, but for those that already run with the same entry. */
  ofSubagent(agent: AgentServers | undefined, shared: McpServer[]): ServerSource[] {
    return Object.entries(agent?.mcpServers ?? {}).flatMap(([name, entry]) => {
      const source = shared.find((server) => server.name === name)?.source;
      if (!agent || (agent.includeMcpJson !== false && isDeepStrictEqual(source?.entry, entry))) return [];
      return {
        name,
        entry,
        file: agent.path,
        overridden: source ? [source.entry, ...source.overridden] : [],
      };
    });
  }

  private projectFile(file: string): Listed {
    const listed = this.entriesIn(file);
    const unwanted = listed.length ? unwantedServers(this.dirs) : new Map<string, string>();
    for (const [name] of listed)
      if (unwanted.has(name))
        this.leaveOut(file, name, `disabledMcpjsonServers in ${unwanted.get(name)} names it`);
    const entries = listed.filter(([name]) => !unwanted.has(name));
    return { file, entries, mayStart: this.trust.allows(serversOffer(file, entries)) };
  }

  private leaveOut(file: string, name: string, why: string): void {
    this.leftOut.push({ file, why: `MCP server ${name}: ${why}` });
  }

  private entriesIn(file: string): Listed['entries'] {
    try {
      this.lastRead.set(file, [...readEntries(file)]);
      this.problems.delete(file);
    } catch (error) {
      this.problems.set(file, messageOf(error));
      this.leftOut.push({ file, why: messageOf(error) });
      this.warn(messageOf(error));
    }
    const entries = this.lastRead.get(file) ?? [];
    for (const [name, entry] of entries)
      if (isKiwi(entry)) this.leaveOut(file, name, "it offers Kiwi's own tools to other agents");
    return entries.filter(([, entry]) => !isKiwi(entry));
  }
}
