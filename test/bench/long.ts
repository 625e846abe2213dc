// Work that must grow no faster than its size: replacing throughout a big file, and a very long conversation.
import { interleave, kiwiWith, median, ms, place, RUNS, row, runAgent, times, write } from './rig.ts';

const FEW_RUNS = Math.min(RUNS, 3);

export async function measureReplaceAll() {
  const call = {
    name: 'edit_file',
    input: { path: 'big.ts', old_string: 'compute', new_string: 'calculate', replace_all: true },
  };
  for (const [every, which] of [
    [1, 'every line'],
    [10, 'every tenth line'],
  ] as const) {
    const jobs = [30_000, 300_000].map((length) => {
      const where = place();
      const line = (index: number) =>
        `const value${index} = ${index % every ? 'keep' : 'compute'}(${index});\n`;
      const text = Array.from({ length }, (_, index) => line(index)).join('');
      return async () => {
        write(where.cwd, { 'big.ts': text });
        return (await runAgent(where, kiwiWith('--yolo'), [call], `in ${length / every} places`)).steps[0];
      };
    });
    const [small, big] = (await interleave(jobs, FEW_RUNS)).map(median);
    row(
      `\`replace_all\` in ${which} of 300,000`,
      `${ms(big)}; ${times(big, small)} the time of 30,000`,
      '1 s, and 10x',
      big <= 1000 && big <= 10 * small,
    );
  }
}

export async function measureLongConversation() {
  const STEPS = 2000;
  const source = (file: number) =>
    Array.from({ length: 40 }, (_, line) => `export const value${line} = compute(${file}, ${line});\n`).join(
      '',
    );
  const files = Object.fromEntries(
    Array.from({ length: STEPS }, (_, file) => [`file${file}.ts`, source(file)]),
  );
  const where = place(files);
  write(where.home, { '.config/kiwi/config.json': JSON.stringify({ maxSteps: STEPS + 1 }) });
  const calls = Object.keys(files).map((path) => ({ name: 'read_file', input: { path } }));
  const [runs] = await interleave([() => runAgent(where, kiwiWith(), calls, `(${STEPS - 1}, 39)`)], FEW_RUNS);
  const [cpu, memory] = [median(runs.map(({ cpu }) => cpu)), median(runs.map(({ memory }) => memory))];
  const megabytes = (memory * 2 ** 20) / 1e6;
  row(
    'A conversation of 2,000 reads, never compacted',
    `${(cpu / 1000).toFixed(1)} s of CPU, ${megabytes.toFixed(0)} MB`,
    '12 s and 200 MB',
    cpu <= 12_000 && megabytes <= 200,
  );
}
