import type { Tool } from '../tool.ts';
import { delegate } from './delegate.ts';
import { task } from './task.ts';

export const agentTools: Tool[] = [task, delegate];
