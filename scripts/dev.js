// Runs the demo or the benchmark. Both use the tests' scripted model, so they live under test/ and never ship.
import { join } from 'node:path';
import { ensurePackages, forBundle } from './packages.js';
import { ensurePrograms } from './programs.js';
import { root, run } from './run.js';
import { ensureServers } from './servers.js';

const [name = '', ...args] = process.argv.slice(2);
ensurePackages(name === 'demo' ? [...forBundle, 'typescript'] : undefined);
ensurePrograms(args.includes('pane') || args.includes('picture') ? ['nvim', 'git', 'tmux'] : ['nvim', 'git']);
if (name === 'bench' && (args.length === 0 || args.includes('servers'))) ensureServers();
const [{ bundle }, { build }] = await Promise.all([import('./bundle.js'), import('esbuild')]);
await bundle();

const outfile = join(root, '.tools', `${name}.mjs`);
await build({
  entryPoints: [join(root, 'test', name, 'main.ts')],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
});
run(process.execPath, [outfile, ...args], { env: { ...process.env, KIWI_ROOT: root } });
