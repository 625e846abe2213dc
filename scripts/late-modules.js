// Modules that the source imports as usual, and the bundle loads when one of their exports is first used.
import { basename, join, relative } from 'node:path';
import { root } from './run.js';

const SDK = 'node_modules/@anthropic-ai/sdk';

/** What every turn needs, and a conversation can be shown without. */
export const TURN_MODULES = ['lib/models/anthropic.ts', 'lib/tools/index.ts'];

/**
 * What is large, and has no part in the start. None may do anything by merely being imported, or be the target
 * of an `export *`. Of a CommonJS package only the default export can be imported.
 */
export const LATE_MODULES = [
  ...TURN_MODULES,
  'picomatch',
  're2js',
  'unbash',
  'yaml',
  `${SDK}/internal/qs/stringify.mjs`,
  `${SDK}/lib/MessageStream.mjs`,
  `${SDK}/lib/credentials/credential-chain.mjs`,
  `${SDK}/lib/internal/tracing/content.mjs`,
  'lib/acp/backend.ts',
  'lib/actions/changes.ts',
  'lib/commands/context.ts',
  'lib/commands/cut-short.ts',
  'lib/commands/index.ts',
  'lib/mcp/entry.ts',
  'lib/mcp/schema.ts',
  'lib/mcp/server.ts',
  'lib/policy/commands/analyse.ts',
  'lib/policy/commands/findings.ts',
  'lib/policy/paths/sandboxed.ts',
  'lib/process/command.ts',
  'lib/workspace/lines/diff.ts',
  'lib/workspace/search/lines.ts',
];

/** The name of a late module's chunk. @param {string} module */
export const lateName = (module) => `late-${module.replace(/\W+/g, '-')}`;

/** @type {import('esbuild').Plugin} */
export const lateModules = {
  name: 'late-modules',
  setup(builder) {
    const filter = new RegExp(`(${LATE_MODULES.map((module) => basename(module)).join('|')})$`);
    builder.onResolve({ filter }, ({ path, resolveDir, kind }) => {
      const module = path.startsWith('.') ? relative(root, join(resolveDir, path)) : path;
      // A package may have its own version of another.
      const isOthers = module === path && relative(root, resolveDir).startsWith('node_modules');
      return kind === 'import-statement' && !isOthers && LATE_MODULES.includes(module)
        ? { path: `./${lateName(module)}.cjs`, external: true, sideEffects: false }
        : undefined;
    });
  },
};
