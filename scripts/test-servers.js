import { ensurePackages } from './packages.js';
import { run } from './run.js';
import { ensureServers } from './servers.js';

ensurePackages();
ensureServers();
run('vitest', ['run', '--config', 'test/servers/vitest.config.ts', ...process.argv.slice(2)]);
