import type { Tool } from '../tool.ts';

export const lspTools: Tool[] = [];
