import { looseName } from '../dialects/fields.ts';
import { toolCalled } from '../dialects/table.ts';
import { delegate } from './agents/delegate.ts';
import { task } from './agents/task.ts';
import { code } from './code/index.ts';
import { loadSkill } from './extensions/load-skill.ts';
import { toolSearch } from './extensions/tool-search.ts';
import { useTool } from './extensions/use-tool.ts';
import { deleteFile } from './files/delete-file.ts';
import { editFile, multiEdit } from './files/edit-file.ts';
import { glob } from './files/glob.ts';
import { grep } from './files/grep.ts';
import { ls } from './files/ls.ts';
import { readFile } from './files/read-file.ts';
import { writeFile } from './files/write-file.ts';
import { introspect } from './kiwi/introspect.ts';
import { knowledge } from './kiwi/knowledge.ts';
import { report } from './kiwi/report.ts';
import { session } from './kiwi/session.ts';
import { lsp } from './lsp/index.ts';
import { applyPatch } from './patch/apply-patch.ts';
import { askQuestions } from './planning/ask-questions.ts';
import { remember } from './planning/remember.ts';
import { show } from './planning/show.ts';
import { thinking } from './planning/thinking.ts';
import { todoRead, todoWrite } from './planning/todo.ts';
import { aws } from './shell/aws.ts';
import { bashBackground, bashOutput, killShell } from './shell/background.ts';
import { bash } from './shell/bash.ts';
import { gitCommit } from './shell/git-commit.ts';
import { gitDiff } from './shell/git-diff.ts';
import { gitStatus } from './shell/git-status.ts';
import type { Tool } from './tool.ts';
import { webFetch } from './web/fetch.ts';
import { webSearch } from './web/search.ts';

/** In the order in which the model is shown them. */
export const builtInTools: Tool[] = [
  readFile,
  ls,
  glob,
  grep,
  writeFile,
  editFile,
  multiEdit,
  deleteFile,
  applyPatch,
  lsp,
  code,
  bash,
  bashBackground,
  bashOutput,
  killShell,
  gitStatus,
  gitDiff,
  gitCommit,
  aws,
  webSearch,
  webFetch,
  task,
  delegate,
  todoWrite,
  todoRead,
  askQuestions,
  show,
  remember,
  thinking,
  loadSkill,
  toolSearch,
  useTool,
  knowledge,
  introspect,
  session,
  report,
];

/** By its name or an alias. */
export function findBuiltInTool(name: string): Tool | undefined {
  return builtInTools.find((tool) => tool.name === name || tool.aliases?.includes(name));
}

/** For a name that Kiwi itself spells. */
export const builtInTool = (name: string): Tool => findBuiltInTool(name) as Tool;

/** As a model may call it: also by another agent's name for it, in any letter case, or behind a namespace. */
export function findCalledTool(name: string): Tool | undefined {
  const bare = looseName(name.trim().replace(/^(functions|default_api)[.:]/, ''));
  return (
    findBuiltInTool(name) ??
    findBuiltInTool(toolCalled(bare) ?? '') ??
    builtInTools.find((tool) => [tool.name, ...(tool.aliases ?? [])].some((each) => looseName(each) === bare))
  );
}
