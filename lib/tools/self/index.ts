import type { Tool } from '../tool.ts';

export const selfTools: Tool[] = [];
