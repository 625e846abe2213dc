import * as z from 'zod/mini';
import type { Job } from '../../process/job.ts';
import { defineTool, described, type ToolOutput } from '../tool.ts';
import { commandEffects, commandPreview, commandTitle, launchOf, shellSchema } from './bash.ts';
import { withNote } from './result.ts';

const NOT_AN_ID = 'must be the number that bash_background gave';
// Models send an id as a number or as its digits.
const id = z.pipe(
  z.union([z.int(), z.string().check(z.regex(/^\d+$/, NOT_AN_ID))], NOT_AN_ID),
  z.transform(Number),
);

function report(job: Job): ToolOutput {
  const output = job.command.output.take();
  return { text: withNote(output || '(no new output)', `[job ${job.id}: ${job.state}]`), summary: job.state };
}

export const bashBackground = defineTool({
  name: 'bash_background',
  groups: ['shell'],
  deferred: true,
  description:
    'Start a server, watcher or long command in the background. Returns an id for bash_output and kill_shell. ' +
    'It outlives the turn, and you are told when it ends. Do not append &.',
  schema: shellSchema,
  unlisted: ['timeout'],
  title: (input, dirs) => `Start ${commandTitle(input, dirs)}`,
  effects: commandEffects,
  preview: commandPreview,
  editable: 'command',
  async run(input, context) {
    const job = await context.jobs.startInBackground(await launchOf(input, context), context.signal);
    if (input.timeout) job.endAfter(input.timeout);
    return {
      text: `Started as job ${job.id}. bash_output with id ${job.id} reads it.`,
      summary: `job ${job.id}`,
    };
  },
});

export const bashOutput = defineTool({
  name: 'bash_output',
  groups: ['shell'],
  deferred: true,
  description: "Read a background job's new output and its state.",
  schema: z.object({
    id,
    wait: described(
      z.optional(z.number().check(z.gte(0), z.lte(86_400))),
      'Seconds to wait for its end first',
    ),
  }),
  title: ({ id }) => `Read job ${id}`,
  effects: () => [],
  async run({ id, wait }, { jobs, signal }) {
    const job = jobs.find(id);
    if (wait) await job.wait(wait, signal);
    return report(job);
  },
});

export const killShell = defineTool({
  name: 'kill_shell',
  groups: ['shell'],
  deferred: true,
  description: 'End a background job and all that it started.',
  schema: z.object({ id }),
  title: ({ id }) => `Stop job ${id}`,
  effects: () => [],
  async run({ id }, { jobs }) {
    const job = jobs.find(id);
    await job.stop();
    return report(job);
  },
});
