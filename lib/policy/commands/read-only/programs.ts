import { byName, has, leadOf, valuesOf } from '../options.ts';
import { atMost, type Form } from './form.ts';
import { awkOnlyPrints, sedOnlyPrints } from './scripts.ts';

const version = (only: string): Form => ({
  only,
  when: (parsed) => parsed.options.length === 1 && atMost(0)(parsed),
});

/**
 * The programs that can be shown to only read, and when they do. A key names one or more programs. What is not
 * here, or in the rows for git, find and test, is not read-only.
 */
const ROWS: Record<string, Form> = {
  'echo true false : pwd seq sleep expr basename dirname tr yes factor numfmt cal': { shows: 'text' },
  'whoami id groups uname arch nproc uptime tty locale getconf printenv free who users logname lscpu sw_vers':
    {
      shows: 'text',
    },
  'which whereis type pgrep pidof': { shows: 'text' },
  // `ps e` prints the environment of other processes, keys included.
  ps: {
    shows: 'text',
    never: '-E',
    valued: '-o -O -p -u -U -C --sort --format',
    when: ({ operands }) => !operands.some(({ text }) => text.includes('e')),
  },
  hostname: { shows: 'text', only: '-s -f -d -i -I --short --fqdn', when: atMost(0) },
  date: {
    shows: 'text',
    valued: '-d -v --date',
    attached: '-I',
    files: '-f -r --file --reference',
    only: '-u -R --utc --iso-8601 --rfc-3339 --rfc-email',
    when: ({ operands }) => operands.every((arg) => leadOf(arg).startsWith('+')),
  },
  'gcc g++ cc clang cmake': version('--version'),
  'node npm ruby perl make nvim': version('-v --version'),
  'python python3': version('-V --version'),

  'ls dir vdir': { shows: 'names', valued: '--ignore --hide --sort --format --time-style' },
  'realpath readlink df': { shows: 'names' },
  stat: { shows: 'names', valued: '-c --format --printf' },
  du: {
    shows: 'names',
    valued: '-d -t -B --max-depth --threshold --exclude',
    files: '-X --exclude-from --files0-from',
  },
  tree: {
    shows: 'names',
    valued: '-I -P --filelimit --sort --charset',
    never: '-o -R --fromfile --fromtabfile --hintro --houtro',
  },
  'fd fdfind': {
    shows: 'names',
    scriptUnless: '',
    valued:
      '-e -t -d -E -S -c -j -o --extension --type --max-depth --min-depth --exclude --size --color --changed-within --changed-before --max-results',
    files: '--search-path --base-directory --ignore-file',
    never: '-x -X --exec --exec-batch',
  },
  wc: { shows: 'sizes', files: '--files0-from' },
  file: {
    shows: 'sizes',
    valued: '-e -F',
    never: '-C -f -m -z -Z --compile --files-from --magic-file --uncompress',
  },

  'cat tac rev nl fold fmt expand unexpand comm cmp strings od cksum sum zcat pr tsort': {},
  'head tail': { valued: '-n -c --lines --bytes' },
  cut: { valued: '-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter' },
  paste: { valued: '-d --delimiters' },
  join: { valued: '-t -e -o -j -1 -2 -a -v' },
  column: { valued: '-s -o -c -N --separator --output-separator' },
  hexdump: { valued: '-e -n -s', files: '-f' },
  'md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum md5': {},
  'base64 base32 basenc': { valued: '-w --wrap', never: '-o --output' },
  xxd: { valued: '-c -g -l -s', only: '-a -b -e -i -p -u', when: atMost(1) },
  shuf: { valued: '-n -i --head-count --input-range', files: '--random-source', never: '-o --output' },
  uniq: { valued: '-f -s -w --skip-fields --skip-chars --check-chars', when: atMost(1) },
  sort: {
    valued: '-k -t -S --key --field-separator --buffer-size --parallel --sort --batch-size',
    files: '--random-source',
    never: '-o -T --output --temporary-directory --compress-program --files0-from',
  },
  diff: {
    sweeps: () => true,
    valued: '-I -x -F -L -W --exclude --label --ignore-matching-lines',
    files: '-X --exclude-from --from-file --to-file',
  },

  'grep egrep fgrep': {
    sweeps: (parsed) =>
      has(parsed, '-r -R --recursive --dereference-recursive') ||
      valuesOf(parsed, '-d --directories').some(({ text }) => text.startsWith('rec')),
    scriptUnless: '-e -f --regexp --file',
    files: '-f --file --exclude-from',
    valued:
      '-e -m -A -B -C -d -D --regexp --max-count --after-context --before-context --context --include --exclude ' +
      '--exclude-dir --label --directories --devices --binary-files',
  },
  rg: {
    sweeps: (parsed) =>
      !parsed.options.some(({ name }) => /^(-V|--(files|type-list|version|help))$/.test(name)),
    scriptUnless: '-e -f --regexp --file --files --type-list',
    files: '-f --file --ignore-file',
    valued:
      '-e -g -t -T -m -A -B -C -M -r -j -d -E --regexp --glob --iglob --type --type-not --type-add --max-count ' +
      '--after-context --before-context --context --max-columns --replace --threads --max-depth --encoding ' +
      '--color --colors --sort --sortr --max-filesize --engine',
    never: '-z --pre --search-zip --hostname-bin',
  },
  jq: {
    scriptUnless: '-f --from-file',
    valued: '--indent',
    pairs: '--arg --argjson --slurpfile --rawfile',
    files: '-L --slurpfile --rawfile',
  },
  'sed gsed': {
    scriptUnless: '-e --expression',
    valued: '-e --expression',
    only: '-n -E -r -s -u -z --quiet --silent --regexp-extended --separate --unbuffered --null-data --posix --sandbox',
    when: sedOnlyPrints,
  },
  'awk gawk mawk nawk': { scriptUnless: '', valued: '-F -v', only: '', when: awkOnlyPrints },
};

export const PROGRAMS = byName(ROWS);
