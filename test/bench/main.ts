// `npm run bench [NAME...]`: prints the table of doc/performance.md, or the rows of the named measures.

import { execFileSync, spawnSync } from 'node:child_process';
import { availableParallelism, cpus, networkInterfaces } from 'node:os';
import { installedPeers, measureAgents } from './agents.ts';
import { measureCommands } from './commands.ts';
import { measureBigEdit, measureKeys, measureNeovimStart, measureStreaming } from './frontends.ts';
import { measureLongConversation, measureReplaceAll } from './long.ts';
import { measureResume, measureSearch } from './scale.ts';
import { measureServers } from './servers.ts';
import { measureSetUp } from './set-up.ts';
import { measureSwitch } from './switch.ts';
import { measureSymbols } from './symbols.ts';

const peers = installedPeers();
const isOffline = Object.values(networkInterfaces()).every((addresses) =>
  addresses?.every(({ internal }) => internal),
);
if (peers.length && !isOffline) {
  // Other people's programs run with nothing to reach but the loopback model.
  const { status, error } = spawnSync('bwrap', ['--dev-bind', '/', '/', '--unshare-net', ...process.argv], {
    stdio: 'inherit',
  });
  if (error) console.error(`Running ${peers.join(' and ')} needs bubblewrap: ${error.message}`);
  process.exit(status ?? 1);
}

const MEASURES: Record<string, () => Promise<void>> = {
  agents: () => measureAgents(peers),
  setup: measureSetUp,
  neovim: measureNeovimStart,
  streaming: measureStreaming,
  keys: measureKeys,
  search: measureSearch,
  symbols: measureSymbols,
  edit: measureBigEdit,
  replace: measureReplaceAll,
  long: measureLongConversation,
  commands: measureCommands,
  servers: measureServers,
  resume: measureResume,
  switch: measureSwitch,
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MEASURES);
if (names.some((name) => !Object.hasOwn(MEASURES, name))) {
  console.error(`The measures are: ${Object.keys(MEASURES).join(', ')}.`);
  process.exit(2);
}

const [nvim] = execFileSync('nvim', ['--version'], { encoding: 'utf8' }).split('\n');
console.log(`Node ${process.version}, ${nvim}, ${availableParallelism()} cores of ${cpus()[0].model}\n`);
console.log('| Measure | Result | Target, at most |\n|---|---|---|');
for (const name of names) await MEASURES[name]();
