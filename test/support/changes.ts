import { call, type Step, say } from './model.ts';
import { type Files, scratch } from './scratch.ts';
import { startSession } from './session.ts';

export const bash = (command: string) => call('bash', { command });
export const edit = (path: string, old_string: string, new_string: string) =>
  call('edit_file', { path, old_string, new_string });
export const write = (path: string, content: string) => call('write_file', { path, content });
export const remove = (path: string) => call('delete_file', { path });

/** A session in which each list of steps is one turn. `next` runs the next of them. */
export async function conversation(files: Files, ...turns: Step[][]) {
  const box = scratch(files);
  const session = await startSession(box, [...turns.flatMap((steps) => [...steps, say('done')]), say('ok')], {
    mode: 'work',
  });
  let count = 0;
  return {
    box,
    session,
    next: () => session.run(`prompt ${++count}`),
    said: () => session.view.items.at(-1)?.body,
    /** What the model is sent with one more prompt. */
    async heard() {
      await session.run('last prompt');
      return JSON.stringify(session.model.requests.at(-1).messages);
    },
  };
}
