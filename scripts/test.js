import { ensurePackages } from './packages.js';
import { chosenVersions, ensurePrograms } from './programs.js';
import { run } from './run.js';

ensurePackages();
ensurePrograms([
  ...chosenVersions,
  'nvim',
  'tmux',
  'git',
  'bwrap',
  'aws',
  'openssl',
  'nsenter',
  'curl',
  'zsh',
  'fish',
]);
run('vitest', ['run', ...process.argv.slice(2)]);
