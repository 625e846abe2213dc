import * as z from 'zod/mini';
import type { ProjectDirs } from '../base/project-dirs.ts';
import type { SettingsStore } from '../config/settings.ts';
import type { Rules } from '../config/settings-schema.ts';
import type { McpServers } from '../mcp/servers.ts';
import type { ImageBlock, ToolDefinition } from '../models/model.ts';
import type { Decision, Effect } from '../policy/effects.ts';
import type { Confinement, Jobs } from '../process/jobs.ts';
import type { Asker } from '../protocol/asker.ts';
import type { Approval, Place, Todo } from '../protocol/messages.ts';
import type { Skills } from '../skills/skills.ts';
import type { Draft } from '../workspace/draft.ts';
import type { Language } from '../workspace/language.ts';
import type { SeenFiles } from '../workspace/seen.ts';
import type { WorkspaceView } from '../workspace/view.ts';
import { PREBUILT_SCHEMAS } from './prebuilt-schemas.ts';

/** What lives as long as Kiwi does, and is shared by tools and slash commands. */
export interface Services {
  dirs: ProjectDirs;
  settings: SettingsStore;
  jobs: Jobs;
  skills: Skills;
  mcp: McpServers;
  ask: Asker;
  /** The editor's language servers, or with no editor those of a hidden Neovim, started on first use. */
  language(): Promise<Language>;
}

export interface SubagentTask {
  prompt: string;
  agent: string;
  web: boolean;
  /** The git worktree that it works in, apart from the project. */
  worktree?: { name: string; dirs: ProjectDirs };
}

export interface Subagents {
  /** Waits for a free place, runs the task, and returns its summary. */
  run(task: SubagentTask, onStatus: (status: string) => void): Promise<string>;
  /** The same in the background. Returns its id. */
  launch(task: SubagentTask): number;
  /** One line for each launched agent, or all there is to know about one. */
  describe(id?: number): string;
  /** Resolves once it has stopped. */
  cancel(id: number): Promise<void>;
}

export interface ToolContext extends Services {
  signal: AbortSignal;
  workspace: WorkspaceView;
  /** The workspace as this tool would see it after the user allowed it to search `root`. */
  view(root: string): WorkspaceView;
  /** Where a tool stages file changes. Judging, approving and applying them is not its job. */
  draft: Draft;
  seen: SeenFiles;
  confinement: Confinement;
  /** The rules in force for this agent, with those of a subagent's own file. */
  rules: Rules;
  todos: { get(): Todo[]; set(todos: Todo[]): void };
  /** Absent inside a subagent. */
  subagents?: Subagents;
  /** The built-in tools that are on, but whose definitions were not sent. */
  deferredTools(): Tool[];
  /** Whether an MCP tool, by its `names`, is on for this agent. */
  isOn(names: readonly string[]): boolean;
  /** The gate's word on an effect that turns up while running, such as a redirect. It does not ask. */
  judge(effect: Effect): Decision;
  /** Streams output to the user. */
  write(text: string): void;
  /** Replaces the few words beside the call's title. */
  report(summary: string): void;
}

export interface ToolOutput {
  /** For the model. The runner cuts it to the limit and spills the rest. */
  text: string;
  images?: ImageBlock[];
  isError?: boolean;
  /** A few words beside the call's title. */
  summary?: string;
  /** The tool has kept `text` within its limit and can give the rest, so the runner cuts nothing. */
  isPaged?: boolean;
  /** What the user sees when the call is unfolded, if not `text`. */
  body?: string;
  /** For the user to go through. */
  places?: { title: string; places: Place[] };
  /** One line that the user should read before approving what was staged. */
  caveat?: string;
}

/** Thrown by a call that cannot build on a draft which holds changes. Those are applied, and it runs again. */
export class NeedsEarlierCalls extends Error {}

export interface Tool<Input = unknown> {
  name: string;
  aliases?: readonly string[];
  /** Further names that cover this tool in settings, but not in a call: `read` for `ls`. */
  groups?: readonly string[];
  description: string;
  schema: z.ZodMiniType<Input>;
  /** The schema that the model sees, for a tool that brings its own. */
  jsonSchema?: ToolDefinition['input_schema'];
  /** Keys that other agents' models send. They are honoured, but cost no tokens in the definition. */
  unlisted?: readonly string[];
  /** Listed by name only, and reached through tool_search and use_tool. */
  deferred?: boolean;
  /** Characters in one result, if not 30,000. */
  resultLimit?: number;
  /**
   * `parallel` calls run side by side. Consecutive `batch` calls share a draft and an approval, and so do
   * consecutive `series` calls, which cannot see what a `batch` has staged. A `serial` call, the default, runs alone.
   */
  schedule?(input: Input): 'parallel' | 'batch' | 'series' | 'serial';
  /** One line for the transcript and the approval: "Read src/a.ts". */
  title(input: Input, dirs: ProjectDirs): string;
  /** Pure. What a call stages in the draft is judged as well, once it is known. */
  effects(input: Input, dirs: ProjectDirs): Effect[];
  /** What an approval shows. By default, the arguments. */
  preview?(
    input: Input,
    context: ToolContext,
  ): Promise<Pick<Approval, 'body' | 'language' | 'commit' | 'notes'>>;
  /** The string field of the input that `e` lets the user change. */
  editable?: string;
  /** A KiwiError becomes an error result. */
  run(input: Input, context: ToolContext): Promise<ToolOutput>;
}

/** Infers the input's type from the schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

/** Gives a field of a tool's input its description. */
export function described<Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema {
  return schema.check(z.describe(description));
}

/** Every name by which settings can mean `tool`, its own first. */
export function namesOf(tool: Tool): string[] {
  return [tool.name, ...(tool.aliases ?? []), ...(tool.groups ?? [])];
}

/** The name that a provider accepts. It differs from `name` for an MCP tool, and is then among its aliases. */
export function wireName(tool: Tool): string {
  return namesOf(tool).find((name) => /^[\w-]{1,64}$/.test(name)) ?? tool.name;
}

type InputSchema = ToolDefinition['input_schema'];
const inputSchemas = new WeakMap<Tool, InputSchema>();

/** All that the tool takes, as JSON Schema. */
export function inputSchemaOf(tool: Tool): InputSchema {
  const { $schema, ...schema } =
    tool.jsonSchema ??
    inputSchemas.get(tool) ??
    PREBUILT_SCHEMAS[tool.name] ??
    z.toJSONSchema(tool.schema, {
      io: 'input',
      // zod spells out the safe-integer bounds, which would only cost tokens.
      override({ jsonSchema }) {
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
        if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      },
    });
  const whole: InputSchema = { ...schema, type: 'object' };
  inputSchemas.set(tool, whole);
  return whole;
}

export function definitionOf(tool: Tool): ToolDefinition {
  const schema = inputSchemaOf(tool);
  const listed = Object.entries(schema.properties ?? {}).filter(([key]) => !tool.unlisted?.includes(key));
  const input_schema = tool.unlisted ? { ...schema, properties: Object.fromEntries(listed) } : schema;
  return { name: wireName(tool), description: tool.description, input_schema };
}
