import type { Tool } from '../tool.ts';
import { bashBackground, bashOutput, killShell } from './background.ts';
import { bash } from './bash.ts';

export const shellTools: Tool[] = [bash, bashBackground, bashOutput, killShell];
