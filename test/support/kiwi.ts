import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { type Script, startModel } from './model.ts';
import { kiwiBin, type Scratch } from './scratch.ts';

/** Starts the built `kiwi` in the project. Awaiting it gives `stdout`, `stderr` and `exitCode`, and never throws. */
export function kiwi(
  box: Scratch,
  args: string[],
  options: { env?: NodeJS.ProcessEnv; input?: string | Buffer; cwd?: string } = {},
) {
  const child = execa(process.execPath, [kiwiBin, ...args], {
    cwd: options.cwd ?? box.project,
    env: { ...box.env, ...options.env },
    extendEnv: false,
    input: options.input ?? '',
    reject: false,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

/** One `kiwi -p` turn against a scripted model. `results` are the tool results that the model got. */
export async function turn(box: Scratch, script: Script, flags: string[] = [], prompt = 'go') {
  const model = await startModel(script);
  const { stdout, stderr, exitCode } = await kiwi(box, ['-p', prompt, ...flags], { env: model.env });
  return { stdout, stderr, exitCode, model, results: model.results() };
}
