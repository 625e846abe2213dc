// Loads the bundle's chunks through V8's code cache, which Node 20 cannot do by itself.
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

const dist = join(__dirname, '..', 'dist');
/** @type {Map<string, { exports: unknown }>} */
const loaded = new Map();
/** @type {{ hash: string, script: Script, cachedBytes: number }[]} */
const scripts = [];

/** @param {string} name */
const cachePath = (name) => join(dist, `${name}.${process.version}.${process.arch}.cache`);

/** @param {string} name */
function load(name) {
  const known = loaded.get(name);
  if (known) return known.exports;
  const filename = join(dist, name);
  const source = readFileSync(filename, 'utf8');
  const hash = source.slice(2, source.indexOf('\n'));
  const cachedData = existsSync(cachePath(hash)) ? readFileSync(cachePath(hash)) : undefined;
  const script = new Script(
    `(function (module, exports, require, __dirname, __filename, __url) {${source}\n})`,
    { filename, cachedData },
  );
  scripts.push({ hash, script, cachedBytes: script.cachedDataRejected ? 0 : (cachedData?.length ?? 0) });

  const module = { exports: {} };
  loaded.set(name, module);
  const requireChunk = (/** @type {string} */ id) => (id.startsWith('./') ? load(id.slice(2)) : require(id));
  requireChunk.resolve = require.resolve;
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

/**
 * Made after the run, so that they hold the functions which it compiled. The first run to load some set of chunks
 * went somewhere new in each, so it renews them all, and leaves an empty file that is named after the set.
 */
function saveCaches() {
  const set = scripts.reduce((all, { hash }) => all ^ BigInt(`0x${hash}`), 0n);
  const seen = cachePath(`set-${set.toString(16)}`);
  if (existsSync(seen) && scripts.every(({ cachedBytes }) => cachedBytes)) return;
  try {
    writeFileSync(seen, '');
    for (const { hash, script, cachedBytes } of scripts) {
      const cache = cachePath(hash);
      const data = script.createCachedData();
      // In a long run V8 forgets the functions that only the start used.
      if (data.length <= cachedBytes) continue;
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
};
