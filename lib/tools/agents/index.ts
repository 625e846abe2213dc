import type { Tool } from '../tool.ts';

export const agentTools: Tool[] = [];
