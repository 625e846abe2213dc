import type { Tool } from '../tool.ts';
import { introspect } from './introspect.ts';
import { knowledge } from './knowledge.ts';
import { report } from './report.ts';
import { session } from './session.ts';

export const kiwiTools: Tool[] = [knowledge, introspect, session, report];
