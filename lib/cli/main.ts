import { CommanderError } from 'commander';
import { hasCode, UsageError } from '../base/errors.ts';
import { explain } from '../base/logs.ts';
import { stripControls } from '../base/text/controls.ts';
import { redactKeys } from '../config/credentials.ts';
import { runProgram } from './program.ts';

function report(error: unknown): number {
  console.error(`kiwi: ${stripControls(redactKeys(explain(error)))}`);
  return error instanceof UsageError ? 2 : 1;
}

async function main(): Promise<number> {
  let code = 0;
  try {
    await runProgram(process.argv.slice(2), (finished) => {
      code = finished;
    });
    return code;
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    return report(error);
  }
}

// Unhandled rejections come here too. The pane listens as well, to give the terminal back before it reports.
process.on('uncaughtException', (error) => {
  if (process.listenerCount('uncaughtException') === 1) process.exit(report(error));
});
// A reader that leaves early, such as `head`, is no fault.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE', 'EIO')) throw error;
});
// Exits once the output is flushed, without waiting for idle connections to close.
void main().then((code) => process.stdout.write('', () => process.exit(code)));
