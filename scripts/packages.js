// Installs the lock file's packages: all of them for development, and otherwise only what is used.
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './run.js';

/** The development packages that the bundle has no use for. */
const FOR_CHECKS =
  /^(@biomejs\/|@types\/|@modelcontextprotocol\/(conformance|server)|(fast-check|pyright|typescript|vitest)$)/;

/** @param {string} file */
const readJson = (file) => JSON.parse(readFileSync(join(root, file), 'utf8'));
const modules = join(root, 'node_modules');

/** @type {Record<string, { version?: string, optional?: boolean, dev?: boolean }>} */
const locked = readJson('package-lock.json').packages;
const { dependencies, devDependencies } = readJson('package.json');
const everything = { ...dependencies, ...devDependencies };

export const forBundle = Object.keys(everything).filter((name) => !FOR_CHECKS.test(name));

/** @returns {typeof locked} */
function installed() {
  const list = 'node_modules/.package-lock.json';
  return existsSync(join(root, list)) ? readJson(list).packages : {};
}

/**
 * Whether these are there, and all that is there is as the lock file has it.
 * @param {string[]} names
 */
function hasPackages(names) {
  const present = installed();
  return (
    names.every((name) => `node_modules/${name}` in present) &&
    Object.entries(present).every(([path, { version }]) => locked[path]?.version === version)
  );
}

/**
 * Installs these packages, by default all, unless they are there. Someone who had the test runner keeps all.
 * They arrive by one rename, so an install that is killed leaves nothing half done.
 * @param {string[]} names
 */
export function ensurePackages(names = Object.keys(everything)) {
  if (hasPackages(names)) return;
  const wanted = isForDevelopment() ? Object.keys(everything) : names;
  const staging = join(root, '.tools', 'staging');
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true });
  const subset = Object.fromEntries(wanted.map((name) => [name, everything[name]]));
  writeFileSync(join(staging, 'package.json'), JSON.stringify({ private: true, dependencies: subset }));
  cpSync(join(root, 'package-lock.json'), join(staging, 'package-lock.json'));
  console.log(`Installing ${wanted.length} packages and what they need`);
  // `npm install -g git+URL` runs this with its own --global and --prefix still in force.
  const flags = [
    '--global=false',
    '--prefix',
    staging,
    '--include=dev',
    '--ignore-scripts',
    '--prefer-offline',
  ];
  run('npm', ['ci', ...flags, '--no-audit', '--no-fund', '--loglevel=error'], { cwd: staging });
  if (existsSync(modules)) renameSync(modules, join(staging, 'old'));
  renameSync(join(staging, 'node_modules'), modules);
  rmSync(staging, { recursive: true });
}

export const isForDevelopment = () => existsSync(join(modules, 'vitest'));

/** Leaves only the programs that Kiwi runs. */
export function removeBuildPackages() {
  const paths = Object.keys(installed()).filter((path) => locked[path]?.dev);
  for (const path of ['node_modules/.package-lock.json', 'node_modules/.bin', ...paths])
    rmSync(join(root, path), { recursive: true, force: true });
}

/**
 * Installs the programs of test/SUITE/npm into .tools, and returns the folder that holds them.
 * @param {string} suite
 * @param {string[]} flags
 */
export function ensureTestPrograms(suite, flags = []) {
  const [source, folder] = [join(root, 'test', suite, 'npm'), join(root, '.tools', suite)];
  const stamp = join(folder, 'installed.json');
  const lock = join(source, 'package-lock.json');
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== readFileSync(lock, 'utf8')) {
    cpSync(source, folder, { recursive: true });
    run('npm', ['ci', ...flags], { cwd: folder });
    cpSync(lock, stamp);
  }
  return join(folder, 'node_modules', '.bin');
}
