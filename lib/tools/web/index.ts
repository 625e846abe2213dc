import type { Tool } from '../tool.ts';
import { webFetch } from './fetch.ts';
import { webSearch } from './search.ts';

export const webTools: Tool[] = [webSearch, webFetch];
