// `npm test`, or with --slow first, `npm run test:slow`.
import { ensurePackages } from './packages.js';
import { chosenVersions, ensurePrograms } from './programs.js';
import { run } from './run.js';
import { ensureServers } from './servers.js';

const args = process.argv.slice(2);

ensurePackages();
ensurePrograms([
  ...chosenVersions,
  'nvim',
  'tmux',
  'git',
  'bwrap',
  'openssl',
  'nsenter',
  'curl',
  'zsh',
  'fish',
]);
if (args[0] === '--slow') {
  ensurePrograms(['aws', 'make', 'pytest', 'go', 'cargo']);
  ensureServers();
  args.splice(0, 1, '--config', 'test/slow.config.ts');
}
run('vitest', ['run', ...args]);
