import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { fenced, inlineCode } from '../base/text/markdown.ts';
import type { Job } from '../process/job.ts';
import type { CommandContext, SlashCommand } from './command.ts';

const USAGE = '[ID | stop ID | stop all]';
const SHOWN_LINES = 40;

function heading(job: Job): string {
  const seconds = Math.round((Date.now() - job.command.startedAt) / 1000);
  const age = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
  return `Job ${job.id}, ${job.state}${job.running ? ` for ${age}` : ''}: ${inlineCode(oneLine(job.label))}`;
}

function list({ jobs, say }: CommandContext): void {
  const lines = jobs.list().map((job) => `- ${heading(job)}`);
  say(
    lines.length
      ? `${lines.join('\n')}\n\n\`/jobs ID\` shows the output of one, and \`/jobs stop ID\` ends it.`
      : 'There are no background jobs.',
  );
}

/** Leaves the output unread for the model. */
function show(job: Job, { say }: CommandContext): void {
  const output = job.command.output.latest.trimEnd().split('\n').slice(-SHOWN_LINES).join('\n');
  say(`${heading(job)}\n\n${output ? fenced(output) : 'It has printed nothing.'}`);
}

async function stop(chosen: readonly Job[], { say, tell }: CommandContext): Promise<void> {
  const running = chosen.filter((job) => job.running);
  await Promise.all(chosen.map((job) => job.stop()));
  for (const job of running) tell(`The user stopped background job ${job.id} (${oneLine(job.label)}).`);
  say(running.map((job) => `- ${heading(job)}`).join('\n') || 'No such job was running.');
}

export const jobsCommand: SlashCommand = {
  name: 'jobs',
  usage: USAGE,
  summary: 'List, read or stop background commands',
  complete([first, ...rest], { jobs }) {
    const ids = (some: readonly Job[]): string[] => some.map(({ id }) => String(id));
    if (first === undefined) return ['stop', ...ids(jobs.list())];
    return first === 'stop' && !rest.length ? [...ids(jobs.list().filter((job) => job.running)), 'all'] : [];
  },
  run(args, context) {
    const { jobs } = context;
    if (!args.trim()) return list(context);
    if (/^\d+$/.test(args.trim())) return show(jobs.find(Number(args)), context);
    const target = /^(?:stop|kill)\s+(\d+|all)$/.exec(args.trim())?.[1];
    if (!target) throw new KiwiError(`Use /jobs ${USAGE}.`);
    return stop(target === 'all' ? jobs.list() : [jobs.find(Number(target))], context);
  },
};
