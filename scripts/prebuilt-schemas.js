// Derives the tools' JSON Schemas from their source, for lib/tools/prebuilt-schemas.ts.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';
import { root } from './run.js';

const DERIVE = `
  import { builtInTools } from './lib/tools/index.ts';
  import { inputSchemaOf } from './lib/tools/tool.ts';
  export const schemas = Object.fromEntries(builtInTools.map((tool) => [tool.name, inputSchemaOf(tool)]));`;

/**
 * @param {import('esbuild').BuildOptions} options How the source is bundled.
 * @returns {import('esbuild').Plugin}
 */
export const prebuiltSchemas = (options) => ({
  name: 'prebuilt-schemas',
  setup(builder) {
    builder.onLoad({ filter: /lib\/tools\/prebuilt-schemas\.ts$/ }, async () => {
      const { outputFiles } = await build({
        ...options,
        stdin: { contents: DERIVE, resolveDir: root },
        write: false,
        format: 'cjs',
      });
      const module = { exports: { schemas: {} } };
      const run = compileFunction(outputFiles[0]?.text ?? '', ['module', 'require', '__dirname']);
      run(module, createRequire(import.meta.url), join(root, 'dist'));
      const json = JSON.stringify(JSON.stringify(module.exports.schemas));
      return { contents: `export const PREBUILT_SCHEMAS = JSON.parse(${json});` };
    });
  },
});
