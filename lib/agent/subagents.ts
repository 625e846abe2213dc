import type { Role } from '../actions/actions.ts';
import { withinLimits } from '../actions/result.ts';
import type { Turn } from '../actions/turn.ts';
import { turnController } from '../base/abort.ts';
import { KiwiError, messageOf } from '../base/errors.ts';
import { Semaphore } from '../base/semaphore.ts';
import { count, oneLine } from '../base/text/clip.ts';
import { isAgentName } from '../config/agent-folders.ts';
import type { Conversation } from '../core/conversation.ts';
import type { Project } from '../core/project.ts';
import { Transcript } from '../core/transcript.ts';
import type { Event, Todo } from '../protocol/messages.ts';
import { leftToModel, notTrusted, render } from '../skills/render.ts';
import type { Subagents, SubagentTask } from '../tools/tool.ts';
import { Agent } from './agent.ts';
import { History, textBlock } from './history.ts';
import { runLoop } from './loop.ts';

const AT_ONCE = 4;
const REPORT =
  'You are a subagent. Only your last message reaches the agent that started you, so make it a complete, short report: findings with path:line, what you changed, what is uncertain.';
const EXPLORE_TOOLS =
  'read_file ls glob grep lsp code bash git_status git_diff load_skill thinking tool_search use_tool web_search web_fetch'.split(
    ' ',
  );

function preloaded(name: string, { skills, dirs }: Project): string {
  const skill = skills.load(name, 'model');
  const command = skills.inForce(skill).commands === 'off' ? notTrusted : leftToModel;
  return `<skill name="${name}">\n${render(skill, { args: '', project: dirs.project, command }).text}\n</skill>`;
}

function roleOf({ agent: name, web }: SubagentTask, project: Project): Role {
  if (name === 'explore') {
    const prompt = `${REPORT} You only look: you cannot change files, and commands that write are refused.`;
    return { name, prompt, explore: { web }, has: (tool) => EXPLORE_TOOLS.includes(tool) };
  }
  // A path would let a model start an agent from a file in the repository, with that file's rules.
  if (!isAgentName(name))
    throw new KiwiError(`"${name}" is no agent's name. Use explore, general, or a listed agent.`);
  const file = name === 'general' ? undefined : project.settings.agents.load(name);
  if (file?.acp)
    throw new KiwiError(`${name} is an outside agent, which cannot be a subagent. Choose another.`);
  const skills = (file?.skills ?? []).flatMap((skill) => {
    try {
      return preloaded(skill, project);
    } catch (error) {
      if (file) file.warnings = [...file.warnings, `${file.path}: ${messageOf(error)}`];
      return [];
    }
  });
  return {
    name,
    prompt: [REPORT, ...skills].join('\n\n'),
    file,
    has: (tool) => tool !== 'task' && tool !== 'delegate',
  };
}

interface Delegation {
  title: string;
  state: 'running' | 'done' | 'failed' | 'cancelled';
  /** What it is doing, or its result. */
  latest: string;
  controller: AbortController;
  ended: Promise<void>;
}

/** Runs subagents on the main agent's loop, four at a time. */
export class SubagentPool {
  private readonly semaphore = new Semaphore(AT_ONCE);
  private readonly delegations: Delegation[] = [];
  private readonly warned = new Set<string>();

  constructor(private readonly conversation: Conversation) {}

  forTurn(turn: Turn): Subagents {
    return {
      run: (task, onStatus) => this.run(task, turn, onStatus),
      launch: (task) => this.launch(task),
      describe: (id) => this.describe(id),
      cancel: (id) => {
        const { controller, ended } = this.find(id);
        controller.abort();
        return ended;
      },
    };
  }

  /** Waits for the delegated agents that still run. */
  async settle(): Promise<void> {
    await Promise.all(this.delegations.map(({ ended }) => ended));
  }

  get running(): number {
    return this.delegations.length - this.ended;
  }

  /** How many delegated agents have ended. */
  get ended(): number {
    return this.delegations.filter(({ state }) => state !== 'running').length;
  }

  /** Cancels the delegated agents that still run, and resolves with their number once they have stopped. */
  async stopAll(): Promise<number> {
    const running = this.delegations.filter(({ state }) => state === 'running');
    for (const { controller } of running) controller.abort();
    await this.settle();
    return running.length;
  }

  private run(task: SubagentTask, turn: Turn, onStatus: (status: string) => void): Promise<string> {
    const { conversation } = this;
    const role = roleOf(task, conversation.project);
    for (const warning of role.file?.warnings ?? []) {
      if (!this.warned.has(warning)) conversation.warn(warning);
      this.warned.add(warning);
    }
    const calls = new Set<number>();
    // The user follows a subagent by its status line, but sees every change that it makes to their files.
    const relay = (event: Event): void => {
      if (event.type !== 'item') return;
      const { id, kind, ...item } = event.item;
      if (kind === 'tool') onStatus(`${count(calls.add(id).size, 'call')}: ${item.title}`);
      if (item.diff && !task.worktree)
        conversation.transcript.add('tool', { ...item, title: `${role.name}: ${item.title}` });
    };
    let todos: Todo[] = [];
    const work = async (home: Conversation): Promise<string> => {
      const mcp = role.file && conversation.project.mcp.forSubagent(role.file);
      try {
        const agent = new Agent(home, {
          role,
          mcp,
          history: new History(),
          transcript: new Transcript(relay),
          todos: { get: () => todos, set: (next) => (todos = next) },
        });
        agent.history.queue(textBlock(task.prompt));
        return (await runLoop(agent, turn)).trim() || 'The subagent ended without a report.';
      } finally {
        await mcp?.close();
      }
    };
    onStatus('queued');
    return this.semaphore.run(async () => {
      onStatus('starting');
      if (!task.worktree) return work(conversation);
      const { name, dirs } = task.worktree;
      const report = await (await import('./in-worktree.ts')).inWorktree(conversation, dirs, work);
      return `${report}\n\nIts changes are in the worktree ${name}, not here. The user brings them in with /merge ${name}.`;
    }, turn.signal);
  }

  private launch(task: SubagentTask): number {
    const id = this.delegations.length + 1;
    const controller = turnController();
    const title = `Agent ${id} (${task.agent}): ${oneLine(task.prompt, 60)}`;
    // Checked before anything is shown, so that a wrong name is the call's own error.
    roleOf(task, this.conversation.project);
    const live = this.conversation.transcript.add('tool', { title });
    const delegation: Delegation = {
      title,
      state: 'running',
      latest: '',
      controller,
      ended: Promise.resolve(),
    };
    const end = (state: Delegation['state'], result: string): void => {
      Object.assign(delegation, { state, latest: withinLimits(result) });
      live.update({ state: state === 'done' ? 'done' : 'failed', summary: state, body: result });
      if (state !== 'cancelled') this.conversation.transcript.notice(result, `${title} (${state})`);
      this.conversation.backend.tell(this.describe(id));
    };
    const onStatus = (status: string): void => {
      delegation.latest = status;
      live.update({ summary: status });
    };
    this.delegations.push(delegation);
    delegation.ended = this.run(task, { signal: controller.signal }, onStatus).then(
      (result) => end('done', result),
      (error: unknown) =>
        controller.signal.aborted ? end('cancelled', '') : end('failed', messageOf(error)),
    );
    return id;
  }

  private find(id: number): Delegation {
    const delegation = this.delegations[id - 1];
    if (!delegation)
      throw new KiwiError(`There is no delegated agent ${id}. The operation "list" shows them.`);
    return delegation;
  }

  private describe(id?: number): string {
    const line = ({ title, state }: Delegation): string => `${title} [${state}]`;
    if (id !== undefined) return `${line(this.find(id))}\n${this.find(id).latest}`.trim();
    return this.delegations.map(line).join('\n') || 'No agent has been delegated.';
  }
}
