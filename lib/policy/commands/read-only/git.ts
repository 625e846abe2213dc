import { dirname } from 'node:path';
import { isInside } from '../../../base/project-dirs.ts';
import { exists, realPath } from '../../../base/real-path.ts';
import { byName, has, type Parsed, parseOptions, valuesOf } from '../options.ts';
import { type Arg, pathOf } from '../shell.ts';
import { atMost, type Form, type Reading, readingOf } from './form.ts';

const GLOBAL_VALUED = '-C -c --git-dir --work-tree --namespace --config-env --exec-path';
const SAFE_GLOBALS =
  /^(-[CcP]|--(no-pager|no-optional-locks|no-replace-objects|no-advice|(literal|glob|noglob|icase)-pathspecs|version))$/;
const SAFE_SETTINGS = /^(color\.[\w.]+=\w+|core\.quotepath=\w+|core\.pager=(cat)?|pager\.\w+=false)$/i;

const HISTORY: Form = {
  valued:
    '-n -S -G -I --grep --author --committer --since --until --after --before --max-count --skip --date --diff-filter',
  attached: '-U -M -C',
  files: '-O -L',
  never: '--output --ext-diff --show-signature --help',
};
const PATCH =
  '-p -u -U -c -L --patch --unified --cc --word-diff --color-words --patch-with-stat --patch-with-raw';
const SUMMARY = '-s --no-patch --stat --shortstat --numstat --name-only --name-status --quiet';
const LOG: Form = { ...HISTORY, sweeps: (parsed) => has(parsed, PATCH) };
const DIFF: Form = { ...HISTORY, sweeps: (parsed) => has(parsed, PATCH) || !has(parsed, SUMMARY) };
const FILTERS = '--contains --no-contains --merged --no-merged --points-at';

/** With one of `listing`, operands are patterns or commits. Without, they are names to create. */
const listsOnly =
  (listing: string) =>
  (parsed: Parsed): boolean =>
    !parsed.operands.length || has(parsed, listing);

/** A key names one or more subcommands, with a slash before a second word. */
const ROWS: Record<string, Form> = {
  'show diff range-diff': DIFF,
  'log whatchanged shortlog rev-list diff-tree diff-index diff-files stash/list stash/show reflog/show': LOG,
  reflog: {
    ...LOG,
    when: ({ operands }) => operands.every(({ text }) => !/^(expire|delete|drop|write)$/.test(text)),
  },
  'blame annotate': { valued: '-L', files: '-S --contents --ignore-revs-file', never: '--output --help' },
  grep: {
    sweeps: () => true,
    scriptUnless: '-e -f',
    valued: '-e -A -B -C -m --max-depth --max-count',
    files: '-f',
    never: '-O --open-files-in-pager --textconv --help',
  },
  'cat-file': { never: '--filters --textconv --help' },
  'status ls-tree': { shows: 'names' },
  'ls-files': { shows: 'names', valued: '-x --exclude' },
  'rev-parse merge-base name-rev describe show-ref for-each-ref show-branch cherry count-objects': {
    shows: 'text',
  },
  'check-ignore check-attr var version worktree/list remote/get-url notes/list notes/show submodule/status': {
    shows: 'text',
  },
  branch: {
    shows: 'text',
    valued: '--sort --format',
    only: `-a -r -v -l -i --all --remotes --verbose --list --show-current --color --no-color --column --no-column --abbrev --no-abbrev --ignore-case ${FILTERS}`,
    when: listsOnly(`-l --list ${FILTERS}`),
  },
  tag: {
    shows: 'text',
    valued: '--sort --format',
    attached: '-n',
    only: `-l -i --list --color --column --no-column --ignore-case ${FILTERS}`,
    when: listsOnly(`-l -n --list ${FILTERS}`),
  },
  remote: { shows: 'text', only: '-v --verbose', when: atMost(0) },
  'symbolic-ref': { shows: 'text', only: '-q --quiet --short', when: atMost(1) },
  config: {
    shows: 'text',
    valued: '--type --default',
    files: '-f --file',
    only: '-l -z --list --get --get-all --get-regexp --get-urlmatch --global --local --system --worktree --show-origin --show-scope --name-only --null --bool --int --all --regexp',
    when: (parsed) =>
      /^(get|list)$/.test(parsed.operands[0]?.text ?? '') ||
      (has(parsed, '-l --list --get --get-all --get-regexp --get-urlmatch') && parsed.operands.length <= 2) ||
      (atMost(1)(parsed) && parsed.operands.every(({ text }) => text.includes('.'))),
  },
};

const SUBCOMMANDS = byName(ROWS);

export interface GitCall {
  globals: Parsed;
  subcommand: string;
  args: Arg[];
  /** Where it runs, after each -C. */
  cwd: string | undefined;
}

export function parseGit(words: Arg[], cwd: string | undefined): GitCall {
  const globals = parseOptions(words, { valued: GLOBAL_VALUED, inOrder: true });
  const [subcommand, ...args] = globals.operands;
  const folder = valuesOf(globals, '-C').reduce((from, arg) => pathOf(arg, from), cwd);
  return { globals, subcommand: subcommand?.text ?? 'version', args, cwd: folder };
}

/** A clone can carry a bare repository among its files, with a config that names programs for git to start. */
export function isInBareRepository(cwd: string | undefined, project: string): boolean {
  if (cwd === undefined) return false;
  const root = realPath(project);
  for (let folder = realPath(cwd); folder !== root && isInside(root, folder); folder = dirname(folder)) {
    if (exists(`${folder}/.git`) || folder.endsWith('/.git')) return false;
    if (exists(`${folder}/HEAD`) && (exists(`${folder}/refs`) || exists(`${folder}/commondir`))) return true;
  }
  return false;
}

/** `HEAD:file`, `:0:file`, `:(top)file` and `-L 1,5:file` name a file as well. An exclusion does not. */
function pathsIn(arg: Arg, project: string): Arg[] {
  if (arg.unknown || !arg.text.includes(':')) return [arg];
  if (/^:([!^]|\([^)]*exclude)/.test(arg.text)) return [];
  const text = arg.text.slice(arg.text.lastIndexOf(':') + 1).replace(/^(\([^)]*\)|\/)/, '');
  return [
    arg,
    { text },
    ...(text.startsWith('./') || text.startsWith('../') ? [] : [{ text: `${project}/${text}` }]),
  ];
}

/** Operands may be commits or patterns. Unless some plainly name files, git covers the whole repository. */
function sweptBy(operands: Arg[], args: Arg[], cwd: string | undefined, project: string): Arg[] {
  const typed = operands.filter((arg) => args.includes(arg));
  if (typed.length && typed.every(({ text }) => /^[^:]+:[^/]/.test(text))) return [];
  const paths = typed.filter((arg) => exists(pathOf(arg, cwd) ?? ''));
  return paths.length && !typed.some(({ text }) => /^:|[*?[]/.test(text)) ? paths : [{ text: project }];
}

export function gitReading({ globals, subcommand, args, cwd }: GitCall, project: string): Reading {
  const [second, ...afterSecond] = args;
  const nested = SUBCOMMANDS.get(`${subcommand}/${second?.text}`);
  const form = nested ?? SUBCOMMANDS.get(subcommand);
  if (!form || subcommand.includes('/')) return { readOnly: false, files: [] };
  const reading = readingOf(form, nested ? afterSecond : args);
  const safe =
    !globals.unsure &&
    globals.options.every(({ name }) => SAFE_GLOBALS.test(name)) &&
    valuesOf(globals, '-c').every((setting) => !setting.unknown && SAFE_SETTINGS.test(setting.text));
  // git config stops reading options at its first operand, so `git config a.b --get` sets a value.
  const sets =
    subcommand === 'config' &&
    args.some(({ text }, index) => text.startsWith('-') && /^\w+\./.test(args[index - 1]?.text ?? ''));
  return {
    ...reading,
    readOnly: reading.readOnly && safe && !sets,
    files: reading.files.flatMap((arg) => pathsIn(arg, project)),
    swept: reading.swept?.length ? sweptBy(reading.swept, args, cwd, project) : [],
  };
}
