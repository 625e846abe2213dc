// Finds the programs that Kiwi and its tests need, and fetches the missing ones from conda-forge.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { root, run } from './run.js';

/** @typedef {{ spec: string, binary?: string, flag?: string, version?: RegExp }} Program */

/** @satisfies {Record<string, Program>} */
const PROGRAMS = {
  nvim: { spec: 'nvim>=0.12', version: /NVIM v(0\.(1[1-9]|[2-9]\d)|[1-9])/ },
  'nvim-0.11': { spec: 'nvim=0.11', binary: 'nvim' },
  'nvim-0.12': { spec: 'nvim=0.12', binary: 'nvim' },
  'node-20': { spec: 'nodejs=20', binary: 'node' },
  'node-24': { spec: 'nodejs=24', binary: 'node' },
  tmux: { spec: 'tmux', flag: '-V', version: /tmux (next-)?(3\.[2-9]|3\.\d\d|[4-9])/ },
  openssl: { spec: 'openssl', flag: 'version' },
  git: { spec: 'git' },
  bwrap: { spec: 'bubblewrap' },
  clangd: { spec: 'clang-tools' },
  go: { spec: 'go-nocgo', flag: 'version' },
  gopls: { spec: 'gopls', flag: 'version' },
  cargo: { spec: 'rust' },
  pytest: { spec: 'pytest' },
  make: { spec: 'make' },
  zsh: { spec: 'zsh' },
  fish: { spec: 'fish' },
  curl: { spec: 'curl' },
  nsenter: { spec: 'util-linux' },
  aws: { spec: 'awscli', version: /aws-cli\/2/ },
  'llama-server': { spec: process.platform === 'linux' ? 'llama.cpp=*=cpu*' : 'llama.cpp', flag: '--help' },
  stylua: { spec: 'stylua=2' },
  'lua-language-server': { spec: 'lua-language-server' },
};

/** @typedef {keyof typeof PROGRAMS} ProgramName */

const links = join(root, '.tools', 'bin');

/** The releases of Node and Neovim that this run of the tests was asked to use. */
export const chosenVersions = /** @type {ProgramName[]} */ (
  [process.env.KIWI_TEST_NODE, process.env.KIWI_TEST_NVIM].filter(Boolean)
);

/** Puts the fetched programs and those from npm first on this process's PATH. */
export function extendPath() {
  const chosen = chosenVersions.map((name) => join(root, '.tools', name, 'bin'));
  const folders = [
    ...chosen,
    links,
    join(root, 'node_modules', '.bin'),
    ...(process.env.PATH ?? '').split(delimiter),
  ];
  process.env.PATH = [...new Set(folders)].join(delimiter);
}

/**
 * @param {string} name
 * @param {Omit<Program, 'spec'>} program
 */
export function works(name, { flag = '--version', version = /./ }) {
  const { status, stdout } = spawnSync(name, [flag], { encoding: 'utf8' });
  return status === 0 && version.test(stdout);
}

/**
 * Makes a suitable `name` available on PATH. False when there is none and nothing to fetch it with.
 * @param {ProgramName} name
 */
export function provide(name) {
  extendPath();
  /** @type {Program} */
  const program = PROGRAMS[name];
  if (works(name, program)) return true;
  const conda = ['micromamba', 'mamba', 'conda'].find((candidate) => works(candidate, {}));
  if (!conda) return false;
  const prefix = join(root, '.tools', name);
  console.error(`Fetching ${program.spec} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  run(conda, ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', program.spec]);
  mkdirSync(links, { recursive: true });
  rmSync(join(links, name), { force: true });
  symlinkSync(join('..', name, 'bin', program.binary ?? name), join(links, name));
  return works(name, program);
}

/**
 * Provides every one of `names`, or stops and says what to install.
 * @param {ProgramName[]} names
 */
export function ensurePrograms(names) {
  const missing = names.filter((name) => !provide(name));
  if (missing.length === 0) return;
  const list = missing.map((name) => `  ${name} (conda-forge: ${PROGRAMS[name].spec})`).join('\n');
  console.error(
    `These programs are missing or too old:\n${list}\n` +
      'Put them on PATH under those names, or install micromamba, mamba or conda and run this again.',
  );
  process.exit(1);
}
