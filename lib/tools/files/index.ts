import { applyPatch } from '../patch/apply-patch.ts';
import type { Tool } from '../tool.ts';
import { deleteFile } from './delete-file.ts';
import { editFile, multiEdit } from './edit-file.ts';
import { glob } from './glob.ts';
import { grep } from './grep.ts';
import { ls } from './ls.ts';
import { readFile } from './read-file.ts';
import { writeFile } from './write-file.ts';

export const fileTools: Tool[] = [
  readFile,
  ls,
  glob,
  grep,
  writeFile,
  editFile,
  multiEdit,
  deleteFile,
  applyPatch,
];
