import { has, leadOf, type Parsed, parseOptions, type Syntax, valuesOf } from './options.ts';
import { type Arg, joined, type Stream } from './shell.ts';

/** A program that starts the command in its arguments. */
interface Wrapper extends Omit<Syntax, 'inOrder'> {
  /** The options with which it adds nothing to what that command does. Absent if it always does. */
  plain?: string;
  /** Operands of its own before the command. */
  skips?: number;
  raises?: boolean;
  /** Options whose value is a script for a shell. */
  script?: string;
  /** Options that start a shell. */
  shell?: string;
  chdir?: string;
}

const SWITCH_USER: Wrapper = {
  raises: true,
  valued: '-c -s -g -G -u --command --shell --user',
  script: '-c --command',
};

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    command: { plain: '-p' },
    builtin: { plain: '' },
    exec: { valued: '-a' },
    env: {
      plain: '-0 -C --chdir',
      valued: '-u -C -S -P -a --unset --chdir --split-string --argv0',
      script: '-S --split-string',
      chdir: '-C --chdir',
    },
    timeout: {
      plain: '-s -k -v --signal --kill-after --foreground --preserve-status',
      valued: '-s -k --signal --kill-after',
      skips: 1,
    },
    nice: { plain: '-n --adjustment -0 -1 -2 -3 -4 -5 -6 -7 -8 -9', valued: '-n --adjustment' },
    time: { plain: '-p -v -f --format --verbose', valued: '-f -o --format --output' },
    stdbuf: { plain: '-i -o -e', valued: '-i -o -e' },
    xargs: {
      plain:
        '-0 -r -t -x -n -P -L -d -s -I -i --null --no-run-if-empty --max-args --max-procs --delimiter --replace',
      valued: '-n -P -L -d -s -I -E -a -J --max-args --max-procs --delimiter --arg-file',
      attached: '-i',
    },
    nohup: {},
    setsid: {},
    busybox: {},
    unbuffer: {},
    caffeinate: { valued: '-t -w' },
    ionice: { valued: '-c -n' },
    strace: { valued: '-e -o -p -s' },
    watch: { valued: '-n --interval' },
    chrt: { skips: 1 },
    taskset: { skips: 1 },
    chroot: { skips: 1 },
    flock: { skips: 1, valued: '-w -E -c --timeout --command', script: '-c --command' },
    script: { valued: '-c --command', script: '-c --command' },
    sudo: {
      raises: true,
      valued: '-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir',
      shell: '-s -i --shell --login',
      chdir: '-D --chdir',
    },
    doas: { raises: true, valued: '-u -C', shell: '-s' },
    pkexec: { raises: true, valued: '--user' },
    run0: { raises: true, valued: '-u --user' },
    su: SWITCH_USER,
    runuser: SWITCH_USER,
  }),
);

export interface Unwrapped {
  /** Empty when it starts nothing. */
  command: Arg[];
  assignments: Arg[];
  plain: boolean;
  raises: boolean;
  folder?: Arg;
}

const sh = (...args: Arg[]): Arg[] => [{ text: 'sh' }, ...args];

function shellFor(words: Arg[]): Arg[] {
  const { text = '', partial, download } = joined(words);
  return sh({ text: '-c' }, { text, download, unknown: partial ? { lead: '', sketch: text } : undefined });
}

/** The command with the words that xargs reads, which are known only when they come from `echo` or the like. */
function withInput(command: Arg[], parsed: Parsed, stdin: Stream): Arg[] {
  const { text, partial, download, trees = [] } = stdin;
  const found = stdin.names && !has(parsed, '-a -d --arg-file --delimiter');
  const fed: Arg = { text: '...', unknown: { lead: '', splits: true, fed: true, found }, download };
  const simple =
    text !== undefined && !partial && !/['"\\]/.test(text) && !has(parsed, '-0 -d -a --null --delimiter');
  const words = simple ? (text.match(/\S+/g) ?? []).map((word) => ({ text: word })) : [...trees, fed];
  const replaces = has(parsed, '-I -i -J --replace');
  // Words that are handed out a few at a time may land anywhere.
  if (!replaces)
    return [...command, ...words, ...(simple && has(parsed, '-n -L -s --max-args') ? [fed] : [])];
  const mark = valuesOf(parsed, '-I -i -J --replace')[0]?.text ?? '{}';
  const [only] = simple && words.length === 1 ? words : [];
  return command.map((arg): Arg => {
    if (arg.unknown || !arg.text.includes(mark)) return arg;
    if (only) return { text: arg.text.split(mark).join(only.text) };
    const lead = arg.text.slice(0, arg.text.indexOf(mark));
    return {
      text: arg.text,
      unknown: {
        lead,
        sketch: arg.text.split(mark).join('$_'),
        fed: true,
        found: found && arg.text === mark,
      },
      download,
    };
  });
}

/** What a wrapper starts. Undefined if `program` is none. */
export function unwrap(program: string, args: Arg[], stdin: Stream): Unwrapped | undefined {
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return undefined;
  const switchesUser = wrapper === SWITCH_USER;
  const parsed = parseOptions(args, { ...wrapper, inOrder: !switchesUser });
  const own = parsed.operands.slice(0, wrapper.skips ?? 0);
  let command = parsed.operands.slice(own.length);
  const setsVariables = program === 'env' || program === 'sudo';
  const start = setsVariables ? command.findIndex((arg) => !/^-$|=/.test(leadOf(arg))) : 0;
  const assignments = command.splice(0, start < 0 ? command.length : start);

  const [script] = valuesOf(parsed, wrapper.script);
  const startsShell = has(parsed, wrapper.shell ?? '') || (switchesUser && !has(parsed, '-u --user'));
  if (script) command = shellFor(program === 'env' ? [script, ...command] : [script]);
  else if (startsShell && (switchesUser || !command.length)) command = sh();
  else if (program === 'watch') command = shellFor(command);
  else if (program === 'flock' && command[0]?.text === '-c') command = sh(...command);
  else if (program === 'xargs')
    command = withInput(command.length ? command : [{ text: 'echo' }], parsed, stdin);

  const looksUp = program === 'command' && has(parsed, '-v -V');
  const safeOptions = wrapper.plain?.split(' ');
  const plain =
    safeOptions !== undefined &&
    parsed.options.every(({ name }) => safeOptions.includes(name)) &&
    !parsed.unsure &&
    ![...own, ...assignments, ...valuesOf(parsed, wrapper.valued)].some(
      (arg) => arg.unknown?.splits || arg.pattern,
    );
  return {
    command: looksUp ? [] : command,
    assignments,
    plain: plain || looksUp,
    raises: wrapper.raises ?? false,
    folder: valuesOf(parsed, wrapper.chdir).at(-1),
  };
}
