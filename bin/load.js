// Loads the bundle's chunks through V8's code cache, which Node 20 cannot do by itself.
const { existsSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

/** Renewing takes about a hundredth of this. */
const RENEW_AFTER_MS = 1000;
/** The size of a cache wavers by some bytes with the same functions in it. */
const SAME_SIZE_BYTES = 256;

/** A run that is this long may outlive its installation. */
const LOAD_LATE_AFTER_MS = 2000;
const LOAD_LATE_EVERY_MS = 50;

const dist = join(__dirname, '..', 'dist');
/** @type {Map<string, { exports: object }>} */
const loaded = new Map();
/** @type {{ cache: string, script: Script, cachedBytes: number }[]} */
const scripts = [];
/** The chunks of scripts/late-modules.js that loaded code names. @type {Set<string>} */
const late = new Set();

/** @param {string} name */
function load(name) {
  const known = loaded.get(name);
  if (known) return known.exports;
  const filename = join(dist, name);
  if (!existsSync(filename))
    throw new Error('Kiwi has been updated since this conversation started. Quit, and resume it.');
  const source = readFileSync(filename, 'utf8');
  const cache = join(
    dist,
    `${source.slice(2, source.indexOf('\n'))}.${process.version}.${process.arch}.cache`,
  );
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(
    `(function (module, exports, require, __dirname, __filename, __url) {${source}\n})`,
    { filename, cachedData },
  );
  scripts.push({ cache, script, cachedBytes: script.cachedDataRejected ? 0 : (cachedData?.length ?? 0) });

  const module = { exports: {} };
  loaded.set(name, module);
  script.runInThisContext()(
    module,
    module.exports,
    requireChunk,
    dist,
    filename,
    pathToFileURL(filename).href,
  );
  return module.exports;
}

/** @param {string} id */
function requireChunk(id) {
  if (!id.startsWith('./')) return require(id);
  const name = id.slice(2);
  if (!name.includes('late-')) return load(name);
  late.add(name);
  // As a prototype, it also serves the copy that esbuild makes of a module for its default export.
  const onUse = new Proxy({}, { get: (_, key) => Reflect.get(load(name), key) });
  return Object.create(onUse, { __esModule: { value: true } });
}
requireChunk.resolve = require.resolve;

/** One at a time, so that none holds up a key or a reply for long. */
function loadNextLate() {
  const name = [...late].find((each) => !loaded.has(each));
  if (!name || !existsSync(join(dist, name))) return;
  load(name);
  setTimeout(loadNextLate, LOAD_LATE_EVERY_MS).unref();
}

/** Made after the run, so that they gain the functions which it had to compile, whatever ran before it. */
function saveCaches() {
  try {
    for (const { cache, script, cachedBytes } of scripts) {
      if (cachedBytes) {
        if (Date.now() - statSync(cache).mtimeMs < RENEW_AFTER_MS) continue;
        utimesSync(cache, new Date(), new Date());
      }
      const data = script.createCachedData();
      // In a long run V8 forgets the functions that only the start used.
      if (data.length < cachedBytes + SAME_SIZE_BYTES) continue;
      writeFileSync(`${cache}.${process.pid}`, data);
      renameSync(`${cache}.${process.pid}`, cache);
    }
  } catch {
    // A read-only installation only starts more slowly.
  }
}

exports.loadBundle = () => {
  if (!existsSync(join(dist, 'kiwi.cjs'))) {
    console.error(`kiwi: this copy is not built. Run \`npm run build\` in ${join(dist, '..')}`);
    process.exit(2);
  }
  process.on('exit', saveCaches);
  load('kiwi.cjs');
  setTimeout(loadNextLate, LOAD_LATE_AFTER_MS).unref();
};
