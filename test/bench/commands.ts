// What recording a command's changes, and the sandbox, add to it.
import { execFileSync } from 'node:child_process';
import { interleave, kiwiWith, median, ms, type Place, place, RUNS, row, runAgent, write } from './rig.ts';

const WARM_UP = 5;
const STEPS = 20;

function project(files: number) {
  const where = place();
  for (let folder = 0; folder < files / 20; folder++) {
    const file = (index: number) => [
      `part${folder % 30}/unit${folder}/file${index}.ts`,
      `// ${folder} ${index}\n`.padEnd(4000, 'x'),
    ];
    write(where.cwd, Object.fromEntries(Array.from({ length: 20 }, (_, index) => file(index))));
  }
  execFileSync('git', ['init', '-q'], where);
  return where;
}

async function run(where: Place, mode: string, command: string) {
  const calls = Array.from({ length: WARM_UP + STEPS }, (_, step) => ({
    name: 'bash',
    input: { command: `${command}; echo ran${step}''ok` },
  }));
  const { steps } = await runAgent(where, kiwiWith('--mode', mode), calls, `ran${calls.length - 1}ok`);
  return { first: steps[0], warm: median(steps.slice(WARM_UP)) };
}

export async function measureCommands() {
  const writing = 'echo line >> notes.txt';
  // Kiwi copies no home folder, so a command there runs bare.
  const home = place();
  const bare = { ...home, cwd: home.home };
  for (const files of [10_000, 100_000]) {
    const where = project(files);
    const runs = await interleave(
      [
        () => run(bare, 'work', writing),
        () => run(where, 'work', writing),
        () => run(where, 'auto', writing),
        () => run(bare, 'work', 'pwd'),
        () => run(where, 'work', 'pwd'),
        () => run(where, 'auto', 'pwd'),
      ],
      Math.min(RUNS, 3),
    );
    const [plain, recorded, both, plainRead, read, confined] = runs.map((each) =>
      median(each.map(({ warm }) => warm)),
    );
    const on = `on ${files.toLocaleString('en')} files`;
    const hasTarget = files === 10_000;
    row(
      `Added to a command that writes, ${on}`,
      `snapshot ${ms(recorded - plain)}; with the sandbox ${ms(both - plain)}`,
      hasTarget ? '60 ms' : '',
      hasTarget ? both - plain <= 60 : undefined,
    );
    row(`Added to a read-only command, ${on}`, ms(read - plainRead));
    const start = median(runs[5].map(({ first }) => first)) - median(runs[4].map(({ first }) => first));
    row(`The sandbox alone, ${on}`, `${ms(confined - read)} a command; ${ms(start)} for the first`);
    row(`The first command that writes, ${on} of 4 KB`, ms(median(runs[1].map(({ first }) => first))));
  }
}
