// Runs the client scenarios of @modelcontextprotocol/conformance, and checks their count against the manual.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensurePackages } from './packages.js';
import { ensurePrograms } from './programs.js';
import { root } from './run.js';

/** Each is named in the manual, with the reason. */
const NOT_PASSED = ['auth/cross-app-access-complete-flow'];
const CLIENT = 'node_modules/.cache/conformance-client.mjs';

ensurePackages();
ensurePrograms(['node-24', 'bwrap']);
const { build } = await import('esbuild');
await build({
  entryPoints: [join(root, 'test/conformance/client.ts')],
  outfile: join(root, CLIENT),
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
});

/**
 * The suite needs Node 22. Its servers listen on every interface, so it gets a network with only loopback.
 * @param {string[]} args
 */
function conformance(...args) {
  const suite = ['node-24', join(root, 'node_modules/.bin/conformance'), ...args];
  const { status, stdout, stderr } = spawnSync('bwrap', ['--dev-bind', '/', '/', '--unshare-net', ...suite], {
    cwd: root,
    encoding: 'utf8',
    env: { ...process.env, KIWI_ROOT: root },
  });
  // A scenario that wants a refusal would also pass a client that crashed.
  return {
    passed: status === 0 && !/CLIENT EXITED WITH ERROR/.test(stdout + stderr),
    output: stdout + stderr,
  };
}

const wanted = process.argv.slice(2);
const listing = conformance('list', '--client').output;
const scenarios = wanted.length ? wanted : (listing.match(/(?<=^\s+- )\S+/gm) ?? []);
let passes = 0;
for (const scenario of scenarios) {
  const { passed, output } = conformance('client', '--command', `node-24 ${CLIENT}`, '--scenario', scenario);
  console.log(`${passed ? 'pass' : 'FAIL'}  ${scenario}`);
  if (passed) passes++;
  if (passed === NOT_PASSED.includes(scenario)) {
    console.error(output);
    process.exitCode = 1;
  }
}

const score = `${passes} of the ${scenarios.length} client scenarios`;
console.log(scenarios.length ? `Kiwi passes ${score}.` : listing);
if (!wanted.length && !readFileSync(join(root, 'doc/mcp.md'), 'utf8').replace(/\s+/g, ' ').includes(score)) {
  console.error('doc/mcp.md gives another count.');
  process.exitCode = 1;
}
