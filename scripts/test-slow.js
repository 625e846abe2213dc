import { ensurePackages } from './packages.js';
import { ensurePrograms } from './programs.js';
import { run } from './run.js';
import { ensureServers } from './servers.js';

ensurePackages();
ensurePrograms(['bwrap', 'nsenter', 'curl', 'make', 'pytest', 'go', 'cargo']);
ensureServers();
run('vitest', ['run', '--config', 'test/slow.config.ts', ...process.argv.slice(2)]);
