import { createInterface } from 'node:readline';
import * as z from 'zod/mini';
import { isListed } from '../actions/actions.ts';
import { KiwiError, messageOf, UsageError } from '../base/errors.ts';
import { findProjectDirs, type ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';
import { isRecord } from '../config/json-file.ts';
import { toolsForClaudeName } from '../dialects/claude.ts';
import { spellingsOf } from '../mcp/names.ts';
import type { Call, Decision } from '../policy/effects.ts';
import { judge } from '../policy/gate.ts';
import { sandboxFault } from '../process/sandbox/sandbox.ts';
import { UncopiedSkills } from '../skills/built-in.ts';
import { Skills } from '../skills/skills.ts';
import { readCall, translate, unwrap } from '../tools/calls/read-call.ts';
import { withSameNames } from '../tools/calls/same-name.ts';
import { useTool } from '../tools/extensions/use-tool.ts';
import { findCalledTool } from '../tools/index.ts';
import { inputSchemaOf, namesOf, type Tool } from '../tools/tool.ts';
import { openSettings } from './open-settings.ts';
import type { Options } from './options.ts';

type Check = (tool: string, input: unknown) => Promise<Decision>;

const lineSchema = z.object({ tool: z.string(), input: z.optional(z.unknown()) });

/** No server is started, so none can mark its tool as read-only. */
function mcpCall(name: string): Call | undefined {
  const [, server, tool] = /^@([^/]+)\/(.+)$/.exec(name) ?? /^(.+?)::(.+)$/.exec(name) ?? [];
  if (server === undefined || tool === undefined) return undefined;
  return {
    names: [...spellingsOf(server, tool), `@${server}`],
    effects: [{ kind: 'mcp', server, tool, readOnly: false }],
  };
}

const EDIT = { old_string: 'a', new_string: 'b' };
/** Stands in for the fields that permissions do not depend on, so that they may be empty or left out. */
const IMMATERIAL = {
  ...EDIT,
  ...Object.fromEntries(
    'content message prompt query text thought title'.split(' ').map((name) => [name, 'a']),
  ),
  edits: [EDIT],
  todos: [],
  questions: [{ question: 'a' }],
};

async function builtInCall(name: string, named: Tool, raw: unknown, dirs: ProjectDirs): Promise<Call> {
  const given = translate(named, raw, name);
  const keys = Object.keys(inputSchemaOf(given.tool).properties ?? {});
  const own = (fields: object): object =>
    Object.fromEntries(Object.entries(fields).filter(([key]) => keys.includes(key)));
  const filled = isRecord(given.input)
    ? { ...own({ pattern: 'a' }), ...given.input, ...own(IMMATERIAL) }
    : given.input;
  const { tool, input } = await withSameNames(readCall(given.tool, filled, dirs), dirs);
  return { names: namesOf(tool), effects: tool.effects(input, dirs) };
}

async function callOf(name: string, input: unknown, dirs: ProjectDirs): Promise<Call> {
  const tool = findCalledTool(name);
  if (tool === useTool) {
    const inner = unwrap(input);
    return callOf(inner.name, inner.input, dirs);
  }
  const call = tool
    ? await builtInCall(name, tool, input, dirs)
    : mcpCall(toolsForClaudeName(name)[0] ?? name);
  if (!call)
    throw new UsageError(`There is no tool "${oneLine(name)}". An MCP tool is written @server/tool.`);
  return call;
}

function openCheck(options: Options): Check {
  const dirs = findProjectDirs(process.cwd());
  const { settings, flags } = openSettings(options, dirs);
  for (const warning of settings.warnings) console.error(`kiwi: ${stripControls(warning)}`);
  const skillFolders = new Skills(dirs, settings.trust, new UncopiedSkills()).folders;
  const rules = settings.current;
  let fault: Promise<string | undefined> | undefined;
  return async (tool, input) => {
    fault ??= rules.mode === 'auto' ? sandboxFault(dirs) : undefined;
    const sandboxed = fault !== undefined && !(await fault);
    const call = await callOf(tool, input, dirs);
    const switchedOff = new Set(isListed(settings.agent?.tools, call.names) ? [] : call.names.slice(0, 1));
    return judge(call, { dirs, mode: rules.mode, sandboxed, flags, rules, switchedOff, skillFolders });
  };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch (error) {
    throw new UsageError(`The input is not JSON: ${messageOf(error)}.`);
  }
}

const print = (decision: Decision): void => console.log(JSON.stringify(decision));

/** A line that cannot be judged is denied, so that answers stay in step with lines. */
async function checkLines(check: Check): Promise<number> {
  let code = 0;
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    if (!line.trim()) continue;
    try {
      const { data } = lineSchema.safeParse(parseJson(line));
      if (!data) throw new UsageError('Write it as {"tool": "bash", "input": {"command": "ls"}}.');
      print(await check(data.tool, data.input ?? {}));
    } catch (error) {
      if (!(error instanceof KiwiError)) throw error;
      print({ decision: 'deny', reason: error.message });
      console.error(`kiwi: line ${number}: ${stripControls(error.message)}`);
      code = 2;
    }
  }
  return code;
}

/** `args` are a tool and its input as JSON, or none to read calls from stdin. */
export async function runPolicyCheck(args: string[], options: Options): Promise<number> {
  const [tool, json = '{}'] = args;
  if (args.length > 2 || (tool === undefined && process.stdin.isTTY)) {
    throw new UsageError(
      `Give a tool and its input, as in: kiwi policy check bash '{"command": "git status"}'`,
    );
  }
  const check = openCheck(options);
  if (tool === undefined) return checkLines(check);
  try {
    print(await check(tool, parseJson(json)));
    return 0;
  } catch (error) {
    throw error instanceof KiwiError ? new UsageError(error.message) : error;
  }
}
