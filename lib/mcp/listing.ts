import { KiwiError, messageOf } from '../base/errors.ts';
import { head, oneLine } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';
import { isRecord } from '../config/json-file.ts';
import { adaptSchema, type InputSchema } from './schema.ts';

export interface ListedTool {
  name: string;
  description: string;
  schema: InputSchema;
  readOnly: boolean;
}

export interface ListedPrompt {
  name: string;
  description: string;
  arguments: { name: string; description: string; required: boolean }[];
}

export interface ListedResource {
  /** For a template, with its `{variables}`. */
  uri: string;
  description: string;
}

const MAX_DESCRIPTION = 4000;

function readTool(tool: Record<string, unknown>): ListedTool {
  const { name, description, title, inputSchema, annotations } = tool;
  if (typeof name !== 'string' || !/^[^\p{C}]{1,256}$/u.test(name))
    throw new KiwiError('it has no usable name');
  const text = [description, title].find((value) => typeof value === 'string' && value.trim()) ?? name;
  return {
    name,
    description: stripControls(head(String(text), MAX_DESCRIPTION)).trim(),
    schema: adaptSchema(inputSchema),
    readOnly: isRecord(annotations) && annotations.readOnlyHint === true,
  };
}

/** The tools of a server's list that Kiwi can offer, and what is wrong with each of the others. */
export function readListing(listed: unknown[]): { tools: ListedTool[]; dropped: string[] } {
  const tools = new Map<string, ListedTool>();
  const dropped: string[] = [];
  for (const entry of listed.filter(isRecord)) {
    // Kiwi does not declare MCP's tasks, so such a tool is not meant for it.
    if (isRecord(entry.execution) && entry.execution.taskSupport === 'required') continue;
    try {
      const tool = readTool(entry);
      if (!tools.has(tool.name)) tools.set(tool.name, tool);
    } catch (error) {
      dropped.push(`${oneLine(stripControls(String(entry.name)), 64)} (${messageOf(error)})`);
    }
  }
  return { tools: [...tools.values()], dropped };
}

const summaryOf = (...texts: unknown[]): string =>
  oneLine(stripControls(String(texts.find((text) => typeof text === 'string' && text) ?? '')), 200);

const named = (listed: unknown): (Record<string, unknown> & { name: string })[] =>
  Array.isArray(listed) ? listed.filter((entry) => isRecord(entry) && typeof entry.name === 'string') : [];

export function readPrompts(listed: unknown[]): ListedPrompt[] {
  return named(listed).map((prompt) => ({
    name: prompt.name,
    description: summaryOf(prompt.description, prompt.title),
    arguments: named(prompt.arguments).map(({ name, description, required }) => ({
      name,
      description: summaryOf(description),
      required: required === true,
    })),
  }));
}

export function readResources(listed: unknown[]): ListedResource[] {
  return listed.filter(isRecord).map(({ uri, uriTemplate, title, name }) => ({
    uri: stripControls(String(uri ?? uriTemplate)),
    description: summaryOf(title, name),
  }));
}
