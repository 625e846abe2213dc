// Opens Neovim with Kiwi loaded, or the terminal pane where no Neovim can be had.
import { join } from 'node:path';
import { ensurePackages, forBundle } from './packages.js';
import { provide } from './programs.js';
import { root, run } from './run.js';

ensurePackages(forBundle);
const { bundle } = await import('./bundle.js');
await bundle();

const args = process.argv.slice(2);
const cwd = process.env.INIT_CWD ?? process.cwd();
if (provide('nvim')) {
  // After the user's configuration, since a plugin manager may reset 'runtimepath'.
  const load = 'lua vim.opt.runtimepath:prepend(vim.env.KIWI_ROOT) vim.cmd.runtime("plugin/kiwi.lua")';
  const help = 'lua vim.cmd.helptags(vim.fn.fnameescape(vim.env.KIWI_ROOT .. "/doc"))';
  run('nvim', ['-c', load, '-c', help, '-c', 'Kiwi', ...args], {
    cwd,
    env: { ...process.env, KIWI_ROOT: root },
  });
} else {
  console.error(
    'There is no Neovim 0.11 or later on PATH, so Kiwi opens its terminal pane. For :Kiwi, install Neovim, or ' +
      'micromamba, mamba or conda to have it fetched.',
  );
  run(process.execPath, [join(root, 'bin/kiwi.js'), ...args], { cwd });
}
