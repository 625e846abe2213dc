import type { Tool } from '../tool.ts';

export const codeTools: Tool[] = [];
