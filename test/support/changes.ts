import * as fs from 'node:fs';
import { call, type Step, say } from './model.ts';
import { type Files, type Scratch, scratch } from './scratch.ts';
import { startSession } from './session.ts';

export const bash = (command: string) => call('bash', { command });
export const edit = (path: string, old_string: string, new_string: string) =>
  call('edit_file', { path, old_string, new_string });
export const write = (path: string, content: string) => call('write_file', { path, content });
export const remove = (path: string) => call('delete_file', { path });

/** Every name in the project but git's own, with its mode and its bytes or target. */
export function stateOf(box: Scratch) {
  const names = fs
    .readdirSync(box.project, { recursive: true, encoding: 'utf8' })
    .filter((name) => !/^\.git(\/|$)/.test(name));
  return Object.fromEntries(
    names.map((name) => {
      const [path, stats] = [box.path(name), fs.lstatSync(box.path(name))];
      const content = stats.isFile()
        ? fs.readFileSync(path, 'latin1')
        : stats.isSymbolicLink() && fs.readlinkSync(path);
      return [name, [stats.mode.toString(8), content]];
    }),
  );
}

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
    /** With `approve`, says yes to whatever is asked. */
    async next({ approve = false } = {}) {
      const link = session.core.connect((event) => {
        if (approve && event.type === 'request')
          setImmediate(() => link.send({ type: 'answer', id: event.request.id, answer: { choice: 'yes' } }));
      });
      await session.run(`prompt ${++count}`);
      link.close();
    },
    said: () => session.view.items.at(-1)?.body,
    /** What the model is sent with one more prompt. */
    async heard() {
      await session.run('last prompt');
      return JSON.stringify(session.model.requests.at(-1).messages);
    },
  };
}
