// What every measure shares: scratch folders, a model server that keeps time, and statistics.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';

export const root = process.env.KIWI_ROOT as string;
export const kiwi = [process.execPath, join(root, 'bin/kiwi.js')];
export const RUNS = Number(process.env.KIWI_BENCH_RUNS ?? 15);

const base = realpathSync(mkdtempSync(join(tmpdir(), 'kiwi-bench-')));
process.on('exit', () => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));

export function write(folder: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** A project and a home, with an environment that holds nothing else. */
export function place(files: Record<string, string> = {}) {
  const home = mkdtempSync(join(base, 'home-'));
  const cwd = join(home, 'project');
  mkdirSync(cwd);
  write(cwd, files);
  const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;
  return { home, cwd, env: { HOME: home, XDG_RUNTIME_DIR: home, PATH } as NodeJS.ProcessEnv };
}
export type Place = ReturnType<typeof place>;

export const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
export const median = (values: number[]) => quantile(values, 0.5);

/** Kiwi adds to its code cache at most once a second, so of jobs that take turns one might never get to. */
function ageCodeCache() {
  const dist = join(root, 'dist');
  for (const name of readdirSync(dist)) if (name.endsWith('.cache')) utimesSync(join(dist, name), 0, 0);
}

/** Runs each job in turn, `runs` times over after one round of warming up, so that all meet the same noise. */
export async function interleave<T>(jobs: (() => Promise<T>)[], runs = RUNS): Promise<T[][]> {
  const results: T[][] = jobs.map(() => []);
  for (let round = 0; round <= runs; round++)
    for (const [index, job] of jobs.entries()) {
      if (round === 0) ageCodeCache();
      const result = await job();
      if (round > 0) results[index].push(result);
    }
  return results;
}

export async function timeCommand([program, ...args]: string[], { cwd, env }: Place) {
  const start = performance.now();
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
  child.stdout.resume();
  await once(child, 'close');
  return performance.now() - start;
}

/** The peak resident memory of a process and of those below it, in MiB. */
function peakMemory(pid: number): number {
  const own = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return children.reduce((sum, child) => {
    try {
      return sum + peakMemory(Number(child));
    } catch {
      // It has ended since it was listed.
      return sum;
    }
  }, own);
}

/** In milliseconds. Linux counts it in hundredths of a second. */
function cpuTime(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
  return 10 * (Number(user) + Number(system));
}

export interface Call {
  name: string;
  input: object;
}

function messagesEvents(call: Call | undefined, step: number) {
  const usage = { input_tokens: 100, output_tokens: 10 };
  const [block, delta] = call
    ? [
        { type: 'tool_use', id: `toolu_${step}`, name: call.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: 'Done.' },
      ];
  return [
    {
      type: 'message_start',
      message: { id: `msg_${step}`, type: 'message', role: 'assistant', model: 'm', content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

function responsesEvents(call: Call | undefined, step: number) {
  const item = call
    ? {
        type: 'function_call',
        call_id: `call_${step}`,
        name: call.name,
        arguments: JSON.stringify(call.input),
      }
    : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  return [
    { type: 'response.created', response: { id: `resp_${step}` } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: `resp_${step}`, usage } },
  ];
}

/**
 * Runs an agent against a model that makes `calls`, one a step. The server reads no request, so the time between
 * two of them is the agent's. `expected` must be in the last one, or the calls did not do their work.
 */
export async function runAgent(
  where: Place,
  start: (url: string) => { command: string[]; env?: NodeJS.ProcessEnv },
  calls: Call[],
  expected = '',
) {
  const arrivals: number[] = [];
  const measured = { firstBytes: 0, memory: 0, cpu: 0 };
  let last = Buffer.alloc(0);
  const server = createServer({ noDelay: true }, async (request, response) => {
    last = await buffer(request);
    const step = arrivals.push(performance.now()) - 1;
    if (step === 0) measured.firstBytes = last.length;
    if (step === calls.length)
      Object.assign(measured, { memory: peakMemory(child.pid as number), cpu: cpuTime(child.pid as number) });
    const events = (request.url?.endsWith('/responses') ? responsesEvents : messagesEvents)(
      calls[step],
      step,
    );
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const {
    command: [program, ...args],
    env,
  } = start(url);
  const started = performance.now();
  const child = spawn(program, args, {
    cwd: where.cwd,
    env: { ...where.env, ANTHROPIC_API_KEY: 'sk-ant-dummy', ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: 600_000,
  });
  const [stderr] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  server.closeAllConnections();
  server.close();
  if (arrivals.length !== calls.length + 1 || !last.includes(expected))
    throw new Error(
      `${args.join(' ')} made ${arrivals.length} requests and did not do its work:\n${stderr.slice(-1000)}`,
    );
  return {
    ...measured,
    first: arrivals[0] - started,
    steps: arrivals.slice(1).map((at, step) => at - arrivals[step]),
  };
}

export const kiwiWith =
  (...flags: string[]) =>
  (url: string) => ({ command: [...kiwi, '-p', 'go', ...flags], env: { ANTHROPIC_BASE_URL: url } });

export const ms = (value: number) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
export const times = (value: number, unit: number) => `${(value / unit).toFixed(2)}x`;

export function row(measure: string, result: string, target = '', met?: boolean) {
  console.log(`| ${measure} | ${result} | ${target}${met === false ? ' **missed**' : ''} |`);
}
