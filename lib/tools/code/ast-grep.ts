import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { KiwiError } from '../../base/errors.ts';
import { inTempFolder } from '../../base/files.ts';
import { readRecords } from '../../workspace/search/records.ts';
import { extensionOf } from './languages.ts';
import type { Source } from './sources.ts';

/** Keeps a command line well under the system's limit. */
const PATHS_PER_RUN = 500;

export interface Request<Result> {
  /** The subcommand and its options, for files of one language. */
  command(language: string): string[];
  /** Files to put in the folder that it runs in. */
  files?: Record<string, string>;
  /** Called with each line of JSON. False stops the search. */
  take(result: Result, source: Source): boolean;
  signal: AbortSignal;
}

/**
 * Runs ast-grep over `sources`, in an empty folder and with an empty configuration: a project's sgconfig.yml
 * can name native libraries to load. Returns what it complained of, by language.
 */
export async function astGrep<Result>(
  sources: Source[],
  request: Request<Result>,
): Promise<Map<string, string>> {
  const { command, take, signal } = request;
  const file = astGrepPath();
  return inTempFolder(async (cwd) => {
    for (const [name, content] of Object.entries(request.files ?? {}))
      await writeFile(join(cwd, name), content);
    const byFile = new Map<string, Source>();
    for (const [index, source] of sources.entries()) {
      const copy = join(cwd, `${index}.${extensionOf(source.language)}`);
      if (source.text !== undefined) await writeFile(copy, source.text);
      byFile.set(source.text === undefined ? source.path : copy, source);
    }

    const complaints = new Map<string, string>();
    let goesOn = true;
    const takeAll = (records: Buffer): boolean => {
      for (const line of records.toString().trimEnd().split('\n')) {
        const result = JSON.parse(line);
        const source = byFile.get(result.file ?? result.path);
        if (goesOn && source) goesOn = take(result, source);
      }
      return goesOn;
    };
    for (const language of new Set(sources.map((source) => source.language))) {
      const paths = [...byFile].flatMap(([path, source]) => (source.language === language ? path : []));
      const options = [
        ...command(language),
        `--config=${devNull}`,
        `--lang=${language}`,
        '--json=stream',
        '--',
      ];
      while (goesOn && paths.length > 0) {
        const args = [...options, ...paths.splice(0, PATHS_PER_RUN)];
        const { complaint } = await readRecords({ file, args, cwd, signal }, '\n', takeAll);
        if (complaint) complaints.set(language, complaint);
      }
    }
    return complaints;
  });
}

/** In the platform's package, since npm may not have run the script that links it into @ast-grep/cli. */
export function astGrepPath(): string {
  const base = `@ast-grep/cli-${process.platform}-${process.arch}`;
  const wrapper = createRequire(import.meta.url).resolve('@ast-grep/cli/package.json');
  const binary = (createRequire(wrapper).resolve.paths(base) ?? [])
    .flatMap((folder) => ['', '-gnu', '-musl'].map((libc) => join(folder, base + libc, 'ast-grep')))
    .find((path) => existsSync(path));
  if (binary) return binary;
  throw new KiwiError(
    'ast-grep is missing from this installation, so code cannot run. Use grep and edit_file.',
  );
}
