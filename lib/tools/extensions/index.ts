import type { Tool } from '../tool.ts';

export const extensionTools: Tool[] = [];
