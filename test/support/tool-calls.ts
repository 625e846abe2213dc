import type { Options } from '../../lib/cli/options.ts';
import { call, type Step, say } from './model.ts';
import type { Scratch } from './scratch.ts';
import { startSession } from './session.ts';

/** A conversation in which `use` has the model make one call that asks nothing, and returns its result. */
export async function startCalling(box: Scratch, tool: string, options?: Options) {
  const script: Step[] = [];
  const session = await startSession(box, script, options);
  const start = (input: object) => {
    script.push(call(tool, input), say('Done'));
    session.submit('go');
  };
  const result = async () => {
    await session.idle();
    return session.model.results().at(-1);
  };
  const use = (input: object) => {
    start(input);
    return result();
  };
  return { ...session, start, result, use };
}
