import type { Foreground, Launch, Result } from '../../process/jobs.ts';
import type { ToolContext, ToolOutput } from '../tool.ts';

/** Output, then a line about it. */
export const withNote = (output: string, note: string): string =>
  output.trim() ? `${output.trimEnd()}\n${note}` : note;

/** Runs a command in the foreground of a call, with its output streamed to the user. */
export function runInCall(
  launch: Launch,
  context: ToolContext,
  options: Omit<Foreground, 'signal' | 'write'>,
): Promise<Result> {
  return context.jobs.run(launch, {
    ...options,
    signal: context.signal,
    write: (text) => context.write(text),
  });
}

/** `onTimeout` says how long the command had, and what to do. */
export function outputOf(result: Result, onTimeout: string): ToolOutput {
  const { output } = result;
  switch (result.outcome) {
    case 'exited':
      return result.status === 0
        ? { text: output.trimEnd() || '(no output)' }
        : {
            text: withNote(output, `[exit code ${result.status}]`),
            isError: true,
            summary: `exit ${result.status}`,
          };
    case 'timeout':
      return { text: withNote(output, `[timed out ${onTimeout}]`), isError: true, summary: 'timed out' };
    case 'interrupted':
      return { text: withNote(output, '[interrupted by the user]'), isError: true, summary: 'interrupted' };
    case 'background':
      return {
        text: withNote(
          output,
          result.afterSeconds
            ? `[Still running after ${result.afterSeconds} s, so it goes on as background job ${result.job.id}. Do not run it again. To wait for its end: use_tool {"tool_id": "bash_output", "input": {"id": ${result.job.id}, "wait": 600}}. kill_shell ends it.]`
            : `[The user moved this to the background, as job ${result.job.id}. bash_output reads it.]`,
        ),
        body: withNote(output, `[In the background as job ${result.job.id}. /jobs reads or stops it.]`),
        summary: `${result.afterSeconds ? 'goes on as ' : ''}job ${result.job.id}`,
      };
  }
}
