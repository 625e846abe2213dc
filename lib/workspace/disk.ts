import type { Workspace } from './workspace.ts';

export declare const disk: Workspace;
