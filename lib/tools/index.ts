import { looseName } from '../dialects/fields.ts';
import { toolCalled } from '../dialects/table.ts';
import { agentTools } from './agents/index.ts';
import { codeTools } from './code/index.ts';
import { extensionTools } from './extensions/index.ts';
import { fileTools } from './files/index.ts';
import { kiwiTools } from './kiwi/index.ts';
import { lspTools } from './lsp/index.ts';
import { planningTools } from './planning/index.ts';
import { shellTools } from './shell/index.ts';
import type { Tool } from './tool.ts';
import { webTools } from './web/index.ts';

export const builtInTools: Tool[] = [
  ...fileTools,
  ...lspTools,
  ...codeTools,
  ...shellTools,
  ...webTools,
  ...agentTools,
  ...planningTools,
  ...extensionTools,
  ...kiwiTools,
];

/** By its name or an alias. */
export function findBuiltInTool(name: string): Tool | undefined {
  return builtInTools.find((tool) => tool.name === name || tool.aliases?.includes(name));
}

/** As a model may call it: also by another agent's name for it, in any letter case, or behind a namespace. */
export function findCalledTool(name: string): Tool | undefined {
  const bare = looseName(name.trim().replace(/^(functions|default_api)[.:]/, ''));
  return (
    findBuiltInTool(name) ??
    findBuiltInTool(toolCalled(bare) ?? '') ??
    builtInTools.find((tool) => [tool.name, ...(tool.aliases ?? [])].some((each) => looseName(each) === bare))
  );
}
