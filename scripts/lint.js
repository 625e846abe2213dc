import { execFileSync } from 'node:child_process';
import { ensurePackages } from './packages.js';
import { ensurePrograms } from './programs.js';
import { root, run } from './run.js';

ensurePackages();
ensurePrograms(['nvim', 'stylua', 'lua-language-server']);
run('biome', ['ci', '--error-on-warnings']);
run('tsc', []);
run('node', ['scripts/lua-types.js', '--check']);
run('stylua', ['--check', 'lua', 'plugin', 'test']);

const askForRuntime = ['--clean', '--headless', '-c', 'lua io.write(vim.env.VIMRUNTIME)', '-c', 'quit'];
const VIMRUNTIME = execFileSync('nvim', askForRuntime, { encoding: 'utf8' });
run('lua-language-server', ['--check', root, '--checklevel=Warning'], {
  env: { ...process.env, VIMRUNTIME },
});
