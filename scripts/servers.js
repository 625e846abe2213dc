// Gets the eight language servers that test/servers and the benchmark question.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ensureTestPrograms } from './packages.js';
import { ensurePrograms, works } from './programs.js';
import { root, run } from './run.js';

const folder = join(root, '.tools', 'servers');
const DEBIAN_RUST = ['rust-web-analyzer', 'cargo-web', 'rust-web-src'];

/** @param {string} bin */
function putFirstOnPath(bin) {
  process.env.PATH = bin + delimiter + process.env.PATH;
}

/** conda-forge has no rust-analyzer, and rustup has a program of that name even without the component. */
function ensureRust() {
  // The tests have a home of their own, in which rustup's programs find no toolchain.
  const sysroot = spawnSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).stdout?.trim();
  if (sysroot && sysroot !== '/usr') putFirstOnPath(join(sysroot, 'bin'));
  const env = { PATH: process.env.PATH, HOME: folder };
  if (['rust-analyzer', 'cargo'].every((name) => spawnSync(name, ['--version'], { env }).status === 0))
    return;
  if (!works('/usr/bin/rust-analyzer', {})) {
    if (process.getuid?.() !== 0 || !works('apt-get', {})) {
      console.error(
        'rust-analyzer is missing. Run `rustup component add rust-analyzer rust-src`, ' +
          `or on Debian \`sudo apt-get install ${DEBIAN_RUST.join(' ')}\`.`,
      );
      process.exit(1);
    }
    run('apt-get', ['update', '-qq']);
    run('apt-get', ['install', '-qqy', '--no-install-recommends', ...DEBIAN_RUST]);
  }
  const bin = join(folder, 'rust');
  rmSync(bin, { recursive: true, force: true });
  mkdirSync(bin, { recursive: true });
  for (const name of ['rust-analyzer', 'cargo', 'rustc'])
    symlinkSync(join('/usr/bin', name), join(bin, name));
  putFirstOnPath(bin);
}

/** Puts them all on this process's PATH, or stops and says what to install. tsc and pyright are Kiwi's packages. */
export function ensureServers() {
  ensurePrograms(['nvim', 'git', 'clangd', 'lua-language-server', 'go', 'gopls']);
  // Last, so that `tsc` is still the one that builds Kiwi.
  process.env.PATH += delimiter + ensureTestPrograms('servers', ['--ignore-scripts']);
  ensureRust();
}
