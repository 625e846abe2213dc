import * as z from 'zod/mini';
import { count, oneLine } from '../../base/text/clip.ts';
import { defineTool, type ToolContext } from '../tool.ts';

const MAX_QUESTIONS = 10;

const question = z.object({
  question: z.string(),
  options: z.optional(z.array(z.string())),
  multiple: z.optional(z.boolean()),
});

async function put(
  title: string,
  { options = [], multiple }: z.infer<typeof question>,
  { ask, signal }: ToolContext,
): Promise<string | undefined> {
  if (!options.length) return ask.input({ title }, signal);
  const answer = await ask.pick(
    { title, options: options.map((label) => ({ label })), multiple: multiple ?? false, custom: true },
    signal,
  );
  return (
    answer &&
    [...(answer.picked ?? []).map((index) => options[index]), answer.text].filter(Boolean).join('; ')
  );
}

export const askQuestions = defineTool({
  name: 'ask_questions',
  description: 'Ask the user what only they can decide. They can always type their own answer.',
  schema: z.object({ questions: z.array(question) }),
  title: ({ questions }) =>
    `Ask ${questions.length === 1 ? oneLine(questions[0]?.question ?? '') : count(questions.length, 'question')}`,
  effects: () => [],
  async run({ questions }, context) {
    if (
      !questions.length ||
      questions.length > MAX_QUESTIONS ||
      questions.some((one) => !one.question.trim())
    )
      return { text: `Give 1 to ${MAX_QUESTIONS} questions, none of them empty.`, isError: true };
    if (!context.ask.available)
      return {
        text: 'Nobody can be asked in this run. Take the most reasonable reading and say what you assumed.',
        isError: true,
      };
    const answers: string[] = [];
    for (const [index, one] of questions.entries()) {
      const position = questions.length > 1 ? `(${index + 1}/${questions.length}) ` : '';
      const answer = await put(position + one.question, one, context);
      context.signal.throwIfAborted();
      if (answer === undefined) {
        const dismissed = `The user dismissed "${one.question}" and any after it. Do not ask them again.`;
        return { text: [...answers, dismissed].join('\n\n'), summary: 'dismissed' };
      }
      answers.push(`Q: ${one.question}\nA: ${answer.trim() || '(no answer)'}`);
      if (questions.length === 1) return { text: answers.join(''), summary: oneLine(answer, 40) };
    }
    return { text: answers.join('\n\n'), summary: 'answered' };
  },
});
