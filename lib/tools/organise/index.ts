import type { Tool } from '../tool.ts';

export const organiseTools: Tool[] = [];
