// Builds dist/: one bundle, split so that what is rarely used loads on first use.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, transform } from 'esbuild';
import { joinStartChunks } from './join-chunks.js';
import { LATE_MODULES, lateModules, lateName } from './late-modules.js';
import { prebuiltSchemas } from './prebuilt-schemas.js';
import { root } from './run.js';

const dist = join(root, 'dist');
const ENTRY = 'kiwi.cjs';

/** @param {string} text */
const hashOf = (text) => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** @type {import('esbuild').Plugin} */
const quietNeovimLogger = {
  // The client's own logger starts winston and silences `console`.
  name: 'quiet-neovim-logger',
  setup(builder) {
    builder.onLoad({ filter: /node_modules\/neovim\/lib\/utils\/logger\.js$/ }, () => ({
      contents: `const quiet = () => {};
        exports.getLogger = () => ({ level: 'error', info: quiet, warn: quiet, error: quiet, debug: quiet });`,
    }));
  },
};

/** @type {import('esbuild').Plugin} */
const lightSdks = {
  name: 'light-sdks',
  setup(builder) {
    // Hundreds of subclasses of APIError, from every API of the SDK. Kiwi reads an error's status and body.
    builder.onLoad({ filter: /@anthropic-ai\/sdk\/core\/error-classes\.mjs$/ }, () => ({
      contents: 'export const ERROR_CODE_CLASSES = new Map();',
    }));
    // Merely naming some globals makes Node load what is behind them. Kiwi sends no stream as a body.
    const standIns = JSON.stringify(join(root, 'lib/base/http/sdk-globals.ts'));
    builder.onLoad({ filter: /node_modules\/(@anthropic-ai\/sdk|openai)\/.*\.mjs$/ }, ({ path }) => ({
      contents:
        `import { FormData, Headers, performance } from ${standIns};` +
        readFileSync(path, 'utf8').replaceAll('globalThis.ReadableStream &&', 'false &&'),
    }));
  },
};

/**
 * esbuild splits only ES modules, and Node 20 can keep V8's code cache only for scripts. So each chunk is
 * turned into CommonJS afterwards.
 * @param {{ path: string, text: string }} chunk
 * @param {Map<string, string>} moved The expressions that stand for chunks which are now part of another.
 * @param {string} prefix Of the names of this build's chunks.
 */
async function asScript(chunk, moved, prefix) {
  const script = await transform(chunk.text, {
    format: 'cjs',
    platform: 'neutral',
    target: 'node20',
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: 'eof',
  });
  const code = script.code
    .replace(/\brequire\("\.\/([^"]+)"\)/g, (call, name) => moved.get(name) ?? call)
    .replace(/\brequire\("\.\/(?=[^"]+\.cjs")/g, `$&${prefix}`)
    // esbuild leaves these in regular expressions, and one of them makes V8 keep the whole script at twice the size.
    .replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  // V8 checks only a script's length against its cache, so the loader names each cache by this line.
  return { name: basename(chunk.path), code: `//${hashOf(code)}\n'use strict';${code}` };
}

/** @satisfies {import('esbuild').BuildOptions} */
const COMMON = {
  absWorkingDir: root,
  outdir: dist,
  outExtension: { '.js': '.cjs' },
  write: false,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's `main` is a UMD build that cannot be bundled.
  mainFields: ['module', 'main'],
  external: ['term.js', 'pty.js', 'canvas', 'msgpackr-extract'],
  define: {
    'import.meta.dirname': '__dirname',
    'import.meta.url': '__url',
    // Looking for the native decoder slows each start, and a plain build does not keep it.
    'process.env.MSGPACKR_NATIVE_ACCELERATION_DISABLED': '"true"',
  },
  logLevel: 'warning',
};

export async function bundle() {
  const [split, apart] = await Promise.all([
    build({
      ...COMMON,
      entryPoints: [
        { in: 'lib/cli/main.ts', out: 'kiwi' },
        ...LATE_MODULES.map((module) => ({ in: module, out: lateName(module) })),
      ],
      format: 'esm',
      splitting: true,
      metafile: true,
      plugins: [quietNeovimLogger, lightSdks, lateModules, prebuiltSchemas(COMMON)],
    }),
    build({
      ...COMMON,
      entryPoints: [
        { in: 'lib/process/sandbox/keeper-main.ts', out: 'sandbox-keeper' },
        { in: 'lib/web/markdown-worker.ts', out: 'markdown-worker' },
      ],
      format: 'cjs',
    }),
  ]);
  const { chunks, moved } = await joinStartChunks(split);
  // A conversation that outlives an upgrade must go on loading the chunks of its own build.
  const prefix = `${hashOf(chunks.map(({ text }) => text).join())}-`;
  const named = chunks.map(({ path, text }) => ({
    path: basename(path) === ENTRY ? ENTRY : prefix + basename(path),
    text,
  }));
  write(await Promise.all([...named, ...apart.outputFiles].map((chunk) => asScript(chunk, moved, prefix))));
}

/**
 * The entry goes last, so a build that is killed leaves the earlier one whole. That one's chunks stay until the source
 * changes again, since a conversation that is running loads them on first use.
 * @param {{ name: string, code: string }[]} scripts
 */
function write(scripts) {
  const list = join(dist, 'chunks.json');
  mkdirSync(dist, { recursive: true });
  /** @type {string[]} */
  const earlier = existsSync(list) ? JSON.parse(readFileSync(list, 'utf8')) : [];
  const names = scripts.map(({ name }) => name);
  const isRepeat = String(names) === String(earlier);
  const isKept = (/** @type {string} */ name) =>
    [...names, ...earlier, 'chunks.json'].includes(name) || (isRepeat && name.endsWith('.cjs'));
  for (const name of readdirSync(dist)) if (!isKept(name)) rmSync(join(dist, name), { force: true });
  const files = [{ name: 'chunks.json', code: JSON.stringify(names) }, ...scripts];
  for (const { name, code } of files.toSorted(
    (a, b) => Number(a.name === ENTRY) - Number(b.name === ENTRY),
  )) {
    writeFileSync(join(dist, `${name}.new`), code);
    renameSync(join(dist, `${name}.new`), join(dist, name));
  }
}
