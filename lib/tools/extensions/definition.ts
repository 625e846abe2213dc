import { wrapLongLines } from '../../base/text/runs.ts';
import { definitionOf, namesOf, type Tool } from '../tool.ts';

export const idOf = (tool: Tool): string =>
  namesOf(tool).find((name) => !name.startsWith('@') && name.includes('::')) ?? tool.name;

/** All that a model needs to call an unsent tool through use_tool. */
export function showDefinition(tool: Tool): string {
  const { description, input_schema } = definitionOf(tool);
  return wrapLongLines(`tool_id: ${idOf(tool)}\n${description}\ninput:\n${JSON.stringify(input_schema)}`);
}
