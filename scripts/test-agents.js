// Runs the four real outside agents behind Kiwi. They are other people's programs, so they get only loopback.
import { delimiter, join } from 'node:path';
import { ensurePackages, ensureTestPrograms } from './packages.js';
import { ensurePrograms } from './programs.js';
import { root, run } from './run.js';

ensurePackages();
ensurePrograms(['nvim', 'git', 'bwrap', 'node-24']);
// Claude Code's adapter needs Node 22.
process.env.PATH = join(root, '.tools', 'node-24', 'bin') + delimiter + process.env.PATH;
process.env.PATH += delimiter + ensureTestPrograms('agents');
const vitest = ['vitest', 'run', '--config', 'test/agents/vitest.config.ts', ...process.argv.slice(2)];
run('bwrap', ['--dev-bind', '/', '/', '--unshare-net', ...vitest]);
