// From a call as a model wrote it to the call that it means. The gate and the transcript see only the latter.

import type * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import type { ProjectDirs } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import { isRecord } from '../../config/json-file.ts';
import { DIALECTS, type Dialect, REMARKS } from '../../dialects/table.ts';
import { useTool } from '../extensions/use-tool.ts';
import { findBuiltInTool } from '../index.ts';
import { definitionOf, inputSchemaOf, type Tool } from '../tool.ts';
import { conform, type Shape, straysOf } from './conform.ts';

export interface MeantCall {
  tool: Tool;
  /** Validated. */
  input: unknown;
  /** What the model must hear about how its call was read. */
  notes: string[];
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const field = issue.path.join('.') || 'the input';
  if (issue.code === 'invalid_type')
    return issue.input === undefined ? `${field} is missing` : `${field} must be of type ${issue.expected}`;
  if (issue.code === 'invalid_value') return `${field} must be one of: ${issue.values.join(', ')}`;
  if (issue.code === 'too_small' && issue.origin === 'string') return `${field} must not be empty`;
  if (issue.code === 'too_small')
    return `${field} must ${issue.origin === 'array' ? 'have' : 'be'} ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
  if (issue.code === 'too_big') return `${field} must be at most ${issue.maximum}`;
  return `${field}: ${issue.message}`;
}

/** Validates input that is already in Kiwi's own terms. `advice` follows the faults. */
export function parseInput<Input>(tool: Tool<Input>, input: unknown, advice = ''): Input {
  const parsed = tool.schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, 5).map(describeIssue).join('; ');
  throw new KiwiError(
    `Bad input for ${tool.name}: ${issues}.${advice}${tool.deferred ? ' tool_search gives its definition.' : ''}`,
  );
}

function keysOf({ properties = {} }: Shape): string {
  const named = Object.entries(properties).map(([key, { items }]) =>
    items?.properties ? `${key} (each with ${keysOf(items)})` : key,
  );
  return named.join(', ') || 'no keys';
}

function onlyReads(tool: Tool, input: unknown, dirs: ProjectDirs): boolean {
  const effects = tool.effects(input, dirs);
  return (
    tool.schedule?.(input) === 'parallel' && effects.every(({ kind }) => kind === 'read' || kind === 'web')
  );
}

/** The call with Kiwi's names, before it is validated. `calledAs` is the name that the model used. */
export function translate(tool: Tool, raw: unknown, calledAs = tool.name): { tool: Tool; input: unknown } {
  const shape = inputSchemaOf(tool) as Shape;
  if (tool.jsonSchema) return { tool, input: conform(raw, shape) };
  const dialect: Dialect = DIALECTS[tool.name] ?? {};
  const input = conform(raw, shape, dialect);
  if (!isRecord(input)) return { tool, input };
  dialect.convert?.(input, calledAs);
  const other = findBuiltInTool(dialect.redirect?.(input) ?? '');
  if (!other) return { tool, input };
  return { tool: other, input: conform(input, inputSchemaOf(other) as Shape, DIALECTS[other.name]) };
}

/** Throws a KiwiError for input that is wrong, or that a tool with effects would honour only in part. */
export function readCall(named: Tool, raw: unknown, dirs: ProjectDirs, calledAs?: string): MeantCall {
  const { tool, input: given } = translate(named, raw, calledAs);
  const dialect = DIALECTS[tool.name] ?? {};
  const strays = tool.jsonSchema ? [] : straysOf(given, inputSchemaOf(tool) as Shape, dialect);
  if (!strays.length) return { tool, input: parseInput(tool, given), notes: [] };

  const names = oneLine([...new Set(strays)].join(', '), 200);
  const takes = `takes ${keysOf(definitionOf(tool).input_schema as Shape)}.`;
  const input = parseInput(tool, given, ` It has no ${names}, and ${takes}`);
  if (dialect.lenient || onlyReads(tool, input, dirs))
    return { tool, input, notes: [`Ignored: ${names}. ${tool.name} ${takes}`] };
  throw new KiwiError(`Nothing was done: ${tool.name} cannot honour ${names}. It ${takes}`);
}

/** The call inside a call of use_tool. Keys that were put beside `tool_id` belong inside. */
export function unwrap(raw: unknown): { name: string; input: unknown } {
  const given = translate(useTool, raw).input;
  const { tool_id: name, input = {}, ...beside } = isRecord(given) ? given : {};
  if (typeof name !== 'string')
    throw new KiwiError('Bad input for use_tool: tool_id is missing. tool_search gives the ids.');
  // Without `input`, even a `description` may be one of the tool's own keys.
  const meant = Object.entries(beside).filter(
    ([key]) => !REMARKS.includes(key) || !Object.keys(input ?? {}).length,
  );
  return { name, input: isRecord(input) ? { ...Object.fromEntries(meant), ...input } : input };
}
