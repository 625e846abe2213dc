import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from './run.js';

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
const lightSdkGlobals = {
  // Merely naming the global Headers or FormData makes Node load its built-in fetch.
  name: 'light-sdk-globals',
  setup(builder) {
    const standIns = JSON.stringify(join(root, 'lib/models/sdk-globals.ts'));
    builder.onLoad({ filter: /node_modules\/(@anthropic-ai\/sdk|openai)\/.*\.mjs$/ }, async ({ path }) => ({
      contents: `import { FormData, Headers } from ${standIns};${await readFile(path, 'utf8')}`,
    }));
  },
};

export async function bundle() {
  await build({
    absWorkingDir: root,
    entryPoints: { kiwi: 'lib/cli/main.ts' },
    outdir: join(root, 'dist'),
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    // jsonc-parser's `main` is a UMD build that cannot be bundled.
    mainFields: ['module', 'main'],
    external: ['term.js', 'pty.js', 'canvas', 'msgpackr-extract'],
    define: { 'import.meta.dirname': '__dirname', 'import.meta.url': 'bundleUrl' },
    banner: { js: "const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
    plugins: [quietNeovimLogger, lightSdkGlobals],
    logLevel: 'warning',
  });
}
