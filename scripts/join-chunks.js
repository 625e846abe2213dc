// esbuild makes a chunk for each set of importers, about a hundred for one start, and each costs time to load.
import { basename } from 'node:path';
import { build } from 'esbuild';
import { TURN_MODULES } from './late-modules.js';

/** @typedef {{ path: string, text: string }} Chunk */

const CORE = ['lib/cli/print.ts'];
/** What must start without the core. */
const CLIENTS = ['main', 'serve', 'terminal', 'pane', 'drive'].map((name) => `lib/cli/${name}.ts`);

/**
 * One script in place of `members`, with an object for each that holds its exports.
 * @param {string} name
 * @param {Map<string, string[]>} members Their exports, by file name.
 * @param {Map<string, string>} texts
 */
async function join(name, members, texts) {
  const contents = [...members].map(([file, exports], index) => {
    const getters = exports.map((each) => `get ${each}() { return chunk${index}.${each}; }`);
    return `import * as chunk${index} from './${file}'; export const part${index} = { __proto__: null, ${getters} };`;
  });
  const { outputFiles } = await build({
    stdin: { contents: contents.join('\n') },
    bundle: true,
    write: false,
    format: 'cjs',
    platform: 'node',
    logLevel: 'error',
    plugins: [
      {
        name: 'members',
        setup(builder) {
          builder.onResolve({ filter: /./ }, ({ path, kind }) =>
            members.has(basename(path)) && kind === 'import-statement'
              ? { path: basename(path), namespace: 'member' }
              : { path, external: true },
          );
          builder.onLoad({ filter: /./ }, ({ path }) => ({ contents: texts.get(path) }));
        },
      },
    ],
  });
  return {
    chunk: { path: name, text: outputFiles[0]?.text ?? '' },
    moved: [...members.keys()].map(
      (file, index) => /** @type {const} */ ([file, `require("./${name}").part${index}`]),
    ),
  };
}

/**
 * Joins what the core loads at every start into two scripts: what the clients need too, and the rest. A third has
 * what the first turn adds.
 * @param {{ outputFiles: Chunk[], metafile: import('esbuild').Metafile }} result
 */
export async function joinStartChunks({ outputFiles, metafile: { outputs } }) {
  /** @param {string[]} sources */
  const loadedBy = (sources) => {
    const chunks = new Set(
      Object.keys(outputs).filter((path) => sources.includes(outputs[path]?.entryPoint ?? '')),
    );
    for (const chunk of chunks)
      for (const { path, kind, external } of outputs[chunk]?.imports ?? [])
        if (kind === 'import-statement' && !external) chunks.add(path);
    return chunks;
  };
  const [core, clients] = [[...loadedBy(CORE)], loadedBy(CLIENTS)];
  // A late module's own chunk stays apart, as the loader knows it by its name.
  const turn = [...loadedBy(TURN_MODULES)].filter((path) => !core.includes(path) && !path.includes('/late-'));
  const texts = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  /** @param {string[]} paths */
  const members = (paths) => new Map(paths.map((path) => [basename(path), outputs[path]?.exports ?? []]));
  const joined = await Promise.all([
    join('base.cjs', members(core.filter((path) => clients.has(path))), texts),
    join('core.cjs', members(core.filter((path) => !clients.has(path))), texts),
    join('turn.cjs', members(turn.filter((path) => !clients.has(path))), texts),
  ]);
  const moved = new Map(joined.flatMap(({ moved }) => moved));
  const others = outputFiles.filter(({ path }) => !moved.has(basename(path)));
  return { chunks: [...others, ...joined.map(({ chunk }) => chunk)], moved };
}
