// How long /chats takes to show another conversation: from the command in Neovim to the snapshot there.
import { execFileSync, spawn } from 'node:child_process';
import { basename } from 'node:path';
import { Packr, UnpackrStream } from 'msgpackr';
import { interleave, kiwi, kiwiWith, median, ms, type Place, place, row, runAgent } from './rig.ts';

const packr = new Packr({ useRecords: false, encodeUndefinedAsNil: true });

/** Plays Neovim's end of `kiwi serve --stdio`. */
async function frontend({ cwd, env }: Place, id: string) {
  const [node, ...args] = [...kiwi, 'serve', '--stdio', '--no-nvim', '--resume', id];
  const child = spawn(node, args, { cwd, env: { ...env, ANTHROPIC_API_KEY: 'sk-ant-dummy' } });
  let onSnapshot = () => {};
  const snapshot = () => new Promise<void>((resolve) => (onSnapshot = resolve));
  child.stdout
    .pipe(new UnpackrStream({ useRecords: false, mapsAsObjects: true }))
    .on('data', ([, , [, [events]]]) => {
      if (events.some(({ type }) => type === 'snapshot')) onSnapshot();
    });
  await snapshot();
  return {
    close: () => child.kill(),
    async goTo(other: string) {
      // As a person would, and past the frame in which events are batched.
      await new Promise((resolve) => setTimeout(resolve, 100));
      const start = performance.now();
      child.stdin.write(packr.pack([2, 'kiwi', [{ type: 'submit', text: `/chats ${other}` }]]));
      await snapshot();
      return performance.now() - start;
    },
  };
}

export async function measureSwitch() {
  const where = place();
  for (let saved = 0; saved < 4; saved++) await runAgent(where, kiwiWith(), []);
  const logs = execFileSync('find', ['.local/share', '-name', '*.jsonl'], {
    cwd: where.home,
    encoding: 'utf8',
  });
  const [a, b, c, d] = logs
    .trim()
    .split('\n')
    .map((log) => basename(log, '.jsonl'));
  const holders = [await frontend(where, a), await frontend(where, b)];
  const mover = await frontend(where, c);
  const between = async (...ids: string[]) =>
    (await interleave(ids.map((id) => () => mover.goTo(id)))).map(median);
  const [past] = await between(d, c);
  const [running] = await between(a, b);
  const [started] = await between(c, a);
  for (const each of [mover, ...holders]) each.close();
  row('Switch to a running conversation', ms(running), '100 ms', running < 100);
  row('Switch to a past one, from one that is idle', ms(past), '100 ms', past < 100);
  row('The same from one that goes on, which starts a process', ms(started), '100 ms', started < 100);
}
