import type { Tool } from '../tool.ts';
import { askQuestions } from './ask-questions.ts';
import { remember } from './remember.ts';
import { show } from './show.ts';
import { thinking } from './thinking.ts';
import { todoRead, todoWrite } from './todo.ts';

export const planningTools: Tool[] = [todoWrite, todoRead, askQuestions, show, remember, thinking];
