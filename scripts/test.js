import { ensurePackages } from './packages.js';
import { ensurePrograms, TEST_PROGRAMS } from './programs.js';
import { run } from './run.js';

ensurePackages();
ensurePrograms(TEST_PROGRAMS);
run('vitest', ['run', ...process.argv.slice(2)]);
