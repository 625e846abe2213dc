import type { Tool } from '../tool.ts';
import { loadSkill } from './load-skill.ts';
import { toolSearch } from './tool-search.ts';
import { useTool } from './use-tool.ts';

export const extensionTools: Tool[] = [loadSkill, toolSearch, useTool];
