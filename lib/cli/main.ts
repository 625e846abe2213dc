import { CommanderError } from 'commander';
import { explain } from '../agent/turns.ts';
import { hasCode, UsageError } from '../errors.ts';
import { stripControls } from '../text/controls.ts';
import { createProgram } from './program.ts';

async function main(): Promise<number> {
  let code = 0;
  try {
    await createProgram((finished) => {
      code = finished;
    }).parseAsync();
    return code;
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    console.error(`kiwi: ${stripControls(explain(error))}`);
    return error instanceof UsageError ? 2 : 1;
  }
}

// A reader that leaves early, such as `head`, is no fault.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE', 'EIO')) throw error;
});
// Exits once the output is flushed, without waiting for idle connections to close.
void main().then((code) => process.stdout.write('', () => process.exit(code)));
