// The agents that can be started by name: the user's, the project's and Claude Code's.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, extname, join } from 'node:path';
import { hasCode, KiwiError, messageOf, UsageError } from '../base/errors.ts';
import { configPath } from '../base/folders.ts';
import { absolutePath, displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';
import { serversOffer } from '../mcp/config.ts';
import { withModelMeant } from '../models/family.ts';
import { type AgentFile, readAgentFile } from './agents.ts';
import { checkLink, markdownFilesIn, type Owner, projectFolders, splitSetUp, whyOff } from './brought.ts';
import type { LeftOut } from './left-out.ts';
import { readClaudeAgent } from './others/claude-agent.ts';
import {
  type AcpCommand,
  howToInstall,
  isInstalled,
  KNOWN_AGENTS,
  knownAs,
  obeyedFiles,
} from './outside-agents.ts';
import type { Settings } from './settings-schema.ts';
import type { Trust } from './trust.ts';

interface Found {
  /** What starts it: a JSON file's own name, or the one in a Markdown file's header. */
  name: string;
  path: string;
  owner: Owner;
  /** A clause, where it cannot be used. */
  agent: AgentFile | string;
}

const BUILT_IN = ['default', 'explore', 'general'];
const INDEX_LENGTH = 6000;

export const isAgentName = (name: string): boolean =>
  /^[\w-][\w. -]*$/.test(name) && !/\.(jsonc?|md)$/.test(name);

function filesIn(folder: string): string[] {
  if (!existsSync(`${folder}/`)) return [];
  const json = readdirSync(folder).filter((file) => /^[^.].*\.json$/.test(file));
  return [...json.sort(), ...markdownFilesIn(folder)].map((file) => join(folder, file));
}

export class Agents {
  private found: Found[] = [];

  constructor(
    private readonly dirs: ProjectDirs,
    private readonly trust: Trust,
    private readonly settings: () => Settings,
  ) {}

  /** Reads the files again, and puts the project's on the list of what waits for trust. */
  reload(): void {
    const inProject = (path: string) =>
      projectFolders(this.dirs).map((root): [string, Owner] => [join(root, path), 'project']);
    // The user's own come first, so that a project cannot stand in for one of them.
    const folders: [string, Owner][] = [
      [configPath('agents'), 'user'],
      ...inProject('.kiwi/agents'),
      ...inProject('.claude/agents'),
      [join(homedir(), '.claude', 'agents'), 'home'],
    ];
    this.found = [];
    for (const [folder, owner] of folders) {
      try {
        for (const path of filesIn(folder)) this.add(path, owner);
      } catch (error) {
        this.found.push({ name: '', path: folder, owner, agent: messageOf(error) });
      }
    }
  }

  /** A broken one says so as its description. */
  list(): { name: string; description?: string }[] {
    this.reload();
    return this.found
      .filter(({ name }, at) => name && this.found.findIndex((other) => other.name === name) === at)
      .map(({ name, agent }) => ({
        name,
        description: typeof agent === 'string' ? `Cannot be loaded: ${agent}` : agent.description,
      }));
  }

  /** Names and descriptions, for the instructions. An agent without a description is the user's to choose. */
  index(): string {
    const described = this.usable().filter(({ agent }) => agent.description && !agent.acp);
    const share = Math.max(40, Math.floor(INDEX_LENGTH / described.length));
    const lines = described.map(
      ({ name, agent }) => `- ${name}: ${oneLine(stripControls(agent.description ?? ''), share)}`,
    );
    return lines.length ? `Agents, for task:\n${lines.join('\n')}` : '';
  }

  /** The files that cannot be used at all. */
  get skipped(): LeftOut[] {
    return this.found.flatMap(({ path, agent }) =>
      typeof agent === 'string' ? { file: path, why: agent } : [],
    );
  }

  get leftOut(): LeftOut[] {
    const partly = this.usable().flatMap(({ path, agent, owner }) =>
      this.inForce(agent, owner).warnings.map((warning) => ({
        file: path,
        why: warning.slice(`${path}: `.length, -1),
      })),
    );
    return [...this.skipped, ...partly];
  }

  /** What a conversation can run under: the files, and the outside agents that are installed. */
  choices(): { name: string; description?: string }[] {
    const files = this.list();
    const outside = KNOWN_AGENTS.filter(
      (known) => isInstalled(known) && !files.some(({ name }) => name === known.name),
    );
    return [...files, ...outside.map(({ name, title }) => ({ name, description: `${title}, behind Kiwi` }))];
  }

  /** The same as `load` for a conversation, which may also run under an outside agent, or under "default". */
  loadMain(nameOrPath: string): AgentFile | undefined {
    this.reload();
    const found = this.found.find(({ name }) => name === nameOrPath);
    if (nameOrPath === 'default' && !found) return undefined;
    const known = found?.owner === 'user' ? undefined : KNOWN_AGENTS.find(({ name }) => name === nameOrPath);
    if (known && !found && !isInstalled(known))
      throw new UsageError(`${known.title} cannot start: ${howToInstall(known)}`);
    const agent = known && isInstalled(known) ? this.outside(known.name, known) : this.load(nameOrPath);
    // This puts them on the list of what waits for trust.
    if (agent.acp) this.untrustedFor(agent.acp);
    return agent;
  }

  /** Throws unless all is trusted that this outside agent would act on by itself. */
  checkTrusted(acp: AcpCommand): void {
    const lines = this.untrustedFor(acp);
    if (lines.length)
      throw new KiwiError(
        `Not started, as this project is not trusted: ${lines.join('; ')}. Use /trust, or --trust for one run.`,
      );
  }

  /** By name, or by path. A path is the user's own word, so all of that file holds. Throws a UsageError. */
  load(nameOrPath: string): AgentFile {
    this.reload();
    const found = this.found.find(({ name }) => name === nameOrPath);
    if (found) {
      const { path, agent, owner } = found;
      if (typeof agent === 'string')
        throw new UsageError(agent.includes(path) ? agent : `${path}: ${agent}.`);
      const inForce = this.inForce(agent, owner);
      if (agent.acp && !inForce.acp)
        throw new UsageError(
          `${path} starts a program, and is not trusted. Run \`kiwi policy trust\`, or add --trust.`,
        );
      return { ...this.finished(inForce), foundAs: nameOrPath };
    }
    if (!/\/|\.(jsonc?|md)$/.test(nameOrPath)) {
      const known = this.list().map(({ name }) => name);
      const advice = known.length
        ? `There are: ${known.join(', ')}.`
        : `Write ${configPath('agents', `${nameOrPath}.json`)}, or give a path.`;
      throw new UsageError(`There is no agent "${nameOrPath}". ${advice}`);
    }
    const path = absolutePath(this.dirs, nameOrPath);
    if (!existsSync(path)) throw new UsageError(`There is no agent file ${path}.`);
    try {
      return this.finished(path.endsWith('.md') ? readClaudeAgent(path) : readAgentFile(path));
    } catch (error) {
      throw error instanceof UsageError ? error : new UsageError(`${path}: ${messageOf(error)}.`);
    }
  }

  /** The same agent under the trust that there is now. */
  again(agent: AgentFile): AgentFile {
    const found = this.usable().find(({ name }) => name === agent.foundAs);
    return found ? { ...this.finished(this.inForce(found.agent, found.owner)), foundAs: found.name } : agent;
  }

  private outside(name: string, { command, args }: AcpCommand): AgentFile {
    const empty = { mcpServers: {}, hooks: [], resources: [], values: new Map(), warnings: [] };
    return this.finished({ ...empty, name, path: name, acp: { command, args } });
  }

  private untrustedFor(acp: AcpCommand): string[] {
    const known = knownAs(acp);
    const offer = known && obeyedFiles(known, this.dirs);
    return offer && !this.trust.allows(offer) ? offer.switchesOn : [];
  }

  private usable(): (Found & { agent: AgentFile })[] {
    return this.found.filter((each): each is Found & { agent: AgentFile } => typeof each.agent !== 'string');
  }

  private add(path: string, owner: Owner): void {
    const isMarkdown = extname(path) !== '.json';
    let name = basename(path, extname(path));
    try {
      const check = (file: string, ending: string): void => {
        if (owner === 'project') checkLink(realpathSync.native(file), this.dirs, ending);
      };
      check(path, extname(path));
      if (isMarkdown && this.usable().some(({ agent }) => agent.promptFile === path)) return;
      const agent = isMarkdown
        ? readClaudeAgent(path)
        : readAgentFile(path, (prompt) => check(prompt, '.md'));
      if (isMarkdown) name = agent.name;
      const first = this.found.find((other) => other.name === name);
      if (first)
        throw new KiwiError(`${displayPath(this.dirs, first.path)} has the same name and is used instead`);
      if (owner !== 'user' && (BUILT_IN.includes(name) || !isAgentName(name)))
        throw new KiwiError(`an agent cannot be called "${oneLine(name)}"`);
      this.found.push({ name, path, owner, agent });
      if (owner === 'project') this.inForce(agent, owner);
    } catch (error) {
      this.found.push({
        name,
        path,
        owner,
        agent: hasCode(error, 'ENOENT') ? 'it links to nothing' : messageOf(error),
      });
    }
  }

  /** Without what loosens a rule or starts a program, unless the file is the user's own or trusted. */
  private inForce(agent: AgentFile, owner: Owner): AgentFile {
    if (owner === 'user') return agent;
    const { path, mcpServers, warnings } = agent;
    const { atOnce, offer } = splitSetUp(path, agent);
    const servers = serversOffer(path, Object.entries(mcpServers));
    offer.switchesOn.push(...servers.switchesOn);
    offer.runs.push(...(servers.runs ?? []));
    if (agent.acp) {
      const { command, args = [], env = {} } = agent.acp;
      const line = [...Object.entries(env).map((pair) => pair.join('=')), command, ...args].join(' ');
      offer.switchesOn.push(`the agent program ${line}`);
      offer.runs.push(line);
    }
    const isTrusted = owner === 'project' && this.trust.allows({ ...offer, content: agent.prompt });
    if (isTrusted || !offer.switchesOn.length) return agent;
    const off = whyOff(owner, offer.switchesOn, displayPath(this.dirs, configPath('agents')));
    return {
      ...agent,
      ...atOnce,
      acp: undefined,
      mcpServers: {},
      warnings: [...warnings, `${path}: part of it ${off}.`],
    };
  }

  private finished(agent: AgentFile): AgentFile {
    const values = agent.path.endsWith('.md') ? withModelMeant(agent.values, this.settings()) : agent.values;
    return { ...agent, values, model: values.get('model') as string | undefined };
  }
}
