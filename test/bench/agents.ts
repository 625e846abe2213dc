// Start-up and a loop of 50 reads, for Kiwi and for the peers that are installed.
import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import {
  interleave,
  kiwiWith,
  median,
  ms,
  type Place,
  place,
  row,
  runAgent,
  timeCommand,
  times,
  write,
} from './rig.ts';

const MODEL = 'claude-sonnet-5-6';
const READS = 50;
const source = (file: number) =>
  Array.from({ length: 40 }, (_, line) => `export const value${line} = compute(${file}, ${line});\n`).join(
    '',
  );
export const files = Object.fromEntries(
  Array.from({ length: READS }, (_, file) => [`file${file}.ts`, source(file)]),
);

const onPath = (name: string) =>
  (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, name)));

const PEERS = {
  pi: (where: Place) => (url: string) => {
    write(where.home, {
      '.pi/agent/models.json': JSON.stringify({ providers: { anthropic: { baseUrl: url } } }),
    });
    return {
      command: ['pi', '-p', '--provider', 'anthropic', '--model', MODEL, 'go'],
      env: { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1' },
    };
  },
  opencode: (where: Place) => (url: string) => {
    const provider = { anthropic: { options: { baseURL: `${url}/v1` }, models: { [MODEL]: {} } } };
    write(where.home, { '.config/opencode/opencode.json': JSON.stringify({ provider, share: 'disabled' }) });
    const off = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'CLAUDE_CODE'].map((what) => [
      `OPENCODE_DISABLE_${what}`,
      '1',
    ]);
    return {
      command: ['opencode', 'run', '--standalone', '--title', 't', '-m', `anthropic/${MODEL}`, 'go'],
      env: Object.fromEntries(off),
    };
  },
  codex: (where: Place) => (url: string) => {
    const settings = [
      'model = "bench"',
      'model_provider = "bench"',
      `model_providers.bench = { name = "bench", base_url = "${url}/v1", wire_api = "responses" }`,
      'check_for_update_on_startup = false',
      'analytics.enabled = false',
      'feedback.enabled = false',
      'features = { plugins = false, apps = false }',
    ];
    write(where.home, { '.codex/config.toml': settings.join('\n') });
    return { command: ['codex', 'exec', '--skip-git-repo-check', '--sandbox', 'danger-full-access', 'go'] };
  },
};

/** Codex has no tool that reads, so it runs `cat`, without its sandbox. */
const readCall = (agent: string, path: string) =>
  agent === 'codex'
    ? { name: 'exec_command', input: { cmd: `cat ${basename(path)}`, login: false } }
    : { name: agent === 'Kiwi' ? 'read_file' : 'read', input: { path } };

/** pi needs Node 22.19, and all must run on one Node. */
export const installedPeers = () =>
  Object.keys(PEERS).filter(
    (name) => onPath(name) && (name !== 'pi' || Number.parseInt(process.versions.node, 10) >= 22),
  );

export async function measureAgents(peers: string[]) {
  const loop = (name: string) => {
    const where = place(files);
    const calls = Object.keys(files).map((file) => readCall(name, join(where.cwd, file)));
    return () =>
      runAgent(where, name === 'Kiwi' ? kiwiWith() : PEERS[name](where), calls, `compute(${READS - 1}, 39)`);
  };
  const empty = place();
  const [nodeRuns, ...agentRuns] = await interleave<unknown>([
    () => timeCommand([process.execPath, '-e', '0'], empty),
    ...['Kiwi', ...peers].map(loop),
  ]);
  const node = median(nodeRuns as number[]);
  const [own, ...others] = (agentRuns as Awaited<ReturnType<typeof runAgent>>[][]).map((runs) => ({
    first: median(runs.map(({ first }) => first)),
    step: median(runs.map(({ steps }) => steps.reduce((sum, step) => sum + step) / READS)),
    memory: median(runs.map(({ memory }) => memory)),
    bytes: runs[0].firstBytes,
  }));
  const pi = others[peers.indexOf('pi')];
  const beside = (show: (figures: typeof own) => string) =>
    [show(own), ...others.map((figures, index) => `${peers[index]} ${show(figures)}`)].join('; ');

  row('`node -e 0`', ms(node));
  row(
    'Process start to first request',
    beside(({ first }) => `${ms(first)} (${times(first, node)})`),
    '3.3x, and half of pi',
    own.first <= 3.3 * node && !(pi && own.first > pi.first / 2),
  );
  row(
    'Per step of a 50-read loop',
    beside(({ step }) => `${ms(step)} (${times(step, node)})`),
    '0.11x, and less than pi',
    own.step <= 0.11 * node && !(pi && own.step >= pi.step),
  );
  row(
    'Peak memory of that loop',
    beside(({ memory }) => `${memory.toFixed(0)} MiB`),
    '72 MiB',
    own.memory <= 72,
  );
  row(
    'First request, default tools',
    beside(({ bytes }) => `${(bytes / 1000).toFixed(1)} KB`),
    '10 KB',
    own.bytes <= 10_000,
  );
}
