// What the user waits for in Neovim and in the pane.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  interleave,
  kiwi,
  kiwiWith,
  median,
  ms,
  type Place,
  place,
  quantile,
  root,
  row,
  runAgent,
  timeCommand,
} from './rig.ts';
import { saveConversation } from './scale.ts';

const SIZES = [100, 100_000];

/** Runs a command on a terminal of 120 by 40 cells, by util-linux's `script`. */
function onTerminal(command: string[], { cwd, env }: Place, more: NodeJS.ProcessEnv) {
  const words = Object.fromEntries(command.map((word, index) => [`WORD${index}`, word]));
  const line = `stty cols 120 rows 40; exec ${Object.keys(words)
    .map((name) => `"$${name}"`)
    .join(' ')}`;
  return spawn('script', ['-qefc', line, '/dev/null'], {
    cwd,
    env: { ...env, ...words, ...more, TERM: 'xterm-256color', LANG: 'C.UTF-8' },
  });
}

function latencyRow(measure: string, runs: number[][][], most: number) {
  const [small, large] = runs.map((samples) => samples.flat());
  const show = (samples: number[]) => `${ms(quantile(samples, 0.99))} (median ${ms(median(samples))})`;
  row(
    measure,
    `${show(small)} at 100 lines; ${show(large)} at 100,000`,
    `${most} ms at both`,
    [small, large].every((samples) => quantile(samples, 0.99) < most),
  );
}

export async function measureNeovimStart() {
  const where = place();
  const [runs] = await interleave([
    async () => {
      const log = join(where.home, `start-${performance.now()}`);
      const load = 'lua vim.opt.runtimepath:prepend(vim.env.KIWI_ROOT)';
      await timeCommand(['nvim', '--clean', '--headless', '--cmd', load, '--startuptime', log, '+quit'], {
        ...where,
        env: { ...where.env, KIWI_ROOT: root },
      });
      return Number(/([\d.]+) +[\d.]+: sourcing .*plugin\/kiwi\.lua/.exec(readFileSync(log, 'utf8'))?.[1]);
    },
  ]);
  row("Added to Neovim's start-up", `${median(runs).toFixed(2)} ms`, '1 ms', median(runs) < 1);
}

/** What test/bench/stream.lua measures, in milliseconds. */
const inNeovim = (measure: string, size: number) => async (): Promise<number[]> => {
  const where = place();
  const nvim = onTerminal(['nvim', '-i', 'NONE', '-u', join(root, 'test/bench/stream.lua')], where, {
    KIWI_ROOT: root,
    MEASURE: measure,
    SIZE: `${size}`,
  });
  nvim.stdout.resume();
  await once(nvim, 'exit');
  return JSON.parse(readFileSync(join(where.cwd, 'durations.json'), 'utf8'));
};

export async function measureStreaming() {
  const updates = SIZES.map((lines) => inNeovim('updates', lines));
  latencyRow('Neovim blocked by one streamed update, p99', await interleave(updates, 2), 4);
  for (const [name, measure, size] of [
    ['one streamed paragraph', 'paragraph', 10_000],
    ['a one-line paste', 'paste', 100_000],
  ] as const) {
    const runs = await interleave([inNeovim(measure, size), inNeovim(measure, 10 * size)], 2);
    const [small, large] = runs.map((samples) => median(samples.flat()));
    row(
      `Neovim's CPU for ${name} of ${size / 100} KB, against ${size / 1000} KB`,
      `${ms(large)} against ${ms(small)} (${(large / small).toFixed(1)}x)`,
      '12x',
      large / small < 12,
    );
  }
}

export async function measureKeys() {
  const jobs = [];
  for (const lines of SIZES) {
    const where = place();
    await saveConversation(where, lines / 100, 98);
    jobs.push(async () => {
      const pane = onTerminal([...kiwi, '--continue', '--no-nvim'], where, {
        ANTHROPIC_API_KEY: 'sk-ant-dummy',
      });
      const painted = async (text: string) => {
        while (!String((await once(pane.stdout, 'data'))[0]).includes(text));
      };
      await painted('bold');
      await sleep(300);
      const durations: number[] = [];
      for (let key = 0; key < 200; key++) {
        const start = performance.now();
        pane.stdin.write('z');
        await painted('z');
        durations.push(performance.now() - start);
        await sleep(30);
      }
      pane.stdin.write('\x15/exit\r');
      await once(pane, 'exit');
      return durations;
    });
  }
  latencyRow('Key to paint in the pane, p99', await interleave(jobs, 2), 8);
}

export async function measureBigEdit() {
  const where = place({
    'big.txt': Array.from({ length: 100_000 }, (_, line) => `const value${line} = compute(${line});\n`).join(
      '',
    ),
  });
  const socket = join(where.home, 'nvim.sock');
  const nvim = spawn('nvim', ['--clean', '-n', '--headless', '--listen', socket, 'big.txt'], {
    ...where,
    stdio: 'ignore',
  });
  while (!existsSync(socket)) await sleep(10);
  let line = 50_000;
  const [runs] = await interleave([
    async () => {
      const input = { path: 'big.txt', old_string: `compute(${++line})`, new_string: 'changed()' };
      return (
        await runAgent(
          where,
          kiwiWith('--nvim', socket, '--allow-writes'),
          [{ name: 'edit_file', input }],
          'Edited',
        )
      ).steps[0];
    },
  ]).finally(() => nvim.kill());
  row('Edit in a 100,000-line buffer', ms(median(runs)), '150 ms', median(runs) < 150);
}
