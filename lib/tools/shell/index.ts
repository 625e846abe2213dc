import type { Tool } from '../tool.ts';
import { aws } from './aws.ts';
import { bashBackground, bashOutput, killShell } from './background.ts';
import { bash } from './bash.ts';
import { gitCommit } from './git-commit.ts';
import { gitDiff } from './git-diff.ts';
import { gitStatus } from './git-status.ts';

export const shellTools: Tool[] = [
  bash,
  bashBackground,
  bashOutput,
  killShell,
  gitStatus,
  gitDiff,
  gitCommit,
  aws,
];
