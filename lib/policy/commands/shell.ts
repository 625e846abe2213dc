import { homedir } from 'node:os';
import { basename, isAbsolute } from 'node:path';

/** What is known of the bytes in a pipe. */
export interface Stream {
  text?: string;
  /** Pieces of the text are unknown, and stand in it as variables. */
  partial?: boolean;
  download?: boolean;
  /** It holds only names of files, found in places that were judged. */
  names?: boolean;
  /** It names everything in these folders. */
  trees?: Arg[];
}

/** One word after expansion. */
export interface Arg {
  /** Its value, or if that is not known, the word as typed. */
  text: string;
  /** Set when the value is known only once the line runs. */
  unknown?: {
    /** How it is sure to start. */
    lead: string;
    /** The value, with a variable for each unknown piece. */
    sketch?: string;
    /** It may become several words. */
    splits?: boolean;
    numeric?: boolean;
    /** xargs supplies it. */
    fed?: boolean;
    /** It comes from a stream of `names`. */
    found?: boolean;
  };
  /** A glob that is not yet expanded, with quoted characters escaped. */
  pattern?: string;
  /** A glob found it. */
  matched?: boolean;
  download?: boolean;
  /** For `<(...)`: what reading it gives. */
  content?: Stream;
}

/** One state that the shell may be in. A line is followed through all that it could reach. */
export interface Shell {
  /** Absent when it is not known. */
  cwd?: string;
  variables: ReadonlyMap<string, Arg>;
  /** Of the last command, where it is known. */
  succeeded?: boolean;
}

const MAX_STATES = 8;

export const unknownArg = (text: string, download?: boolean): Arg => ({
  text,
  unknown: { lead: '' },
  download,
});

export const spell = (words: Arg[]): string => words.map(({ text }) => text).join(' ');

/** Words joined by spaces, as `echo` prints them and `eval` reads them. */
export function joined(args: Arg[]): Stream {
  return {
    text: args.map(({ text, unknown }) => (unknown ? (unknown.sketch ?? '$_') : text)).join(' '),
    partial: args.some((arg) => arg.unknown || arg.pattern),
    download: args.some((arg) => arg.download),
  };
}

export function startingShell(cwd: string | undefined): Shell {
  const user = process.env.USER ?? basename(homedir());
  const known = Object.entries({ HOME: homedir(), USER: user, LOGNAME: user });
  return { cwd, variables: new Map(known.map(([name, text]) => [name, { text }])) };
}

export function lookUp(shell: Shell, name: string): Arg | undefined {
  if (name === 'PWD') return shell.cwd === undefined ? undefined : { text: shell.cwd };
  return shell.variables.get(name);
}

/** No value makes the variable unknown. */
export function withVariable(shell: Shell, name: string, value?: Arg): Shell {
  if (!value && !shell.variables.has(name)) return shell;
  const variables = new Map(shell.variables);
  if (value) variables.set(name, value);
  else variables.delete(name);
  return { cwd: shell.cwd, variables };
}

/** Sets `$1` and on, or with no arguments makes them unknown. */
export function withPositionals(shell: Shell, args: Arg[]): Shell {
  const named = [...shell.variables].filter(([name]) => !/^(\d+|[@*])$/.test(name));
  const certain = args.some((arg) => arg.pattern || arg.unknown?.splits) ? [] : args.slice(0, 9);
  const numbered = certain.map((arg, index): [string, Arg] => [`${index + 1}`, arg]);
  const all = certain.length === 1 ? certain.map((arg): [string, Arg] => ['@', arg]) : [];
  if (named.length === shell.variables.size && !certain.length) return shell;
  return { cwd: shell.cwd, variables: new Map([...named, ...numbered, ...all]) };
}

/** Absolute, with `..` left for the file system to resolve. */
export function pathOf(arg: Arg, cwd: string | undefined): string | undefined {
  if (arg.unknown) return undefined;
  if (isAbsolute(arg.text)) return arg.text;
  return cwd === undefined ? undefined : `${cwd}/${arg.text}`;
}

export const unsettled = (shells: Shell[]): Shell[] =>
  shells.map((shell) => ({ ...shell, succeeded: undefined }));

function sameValue(a: Arg, b: Arg | undefined): boolean {
  if (a.unknown) return JSON.stringify([a.unknown, a.download]) === JSON.stringify([b?.unknown, b?.download]);
  return b !== undefined && !b.unknown && a.text === b.text;
}

/** Whether all that `wider` knows holds in `shell` too, so that following `wider` has covered it. */
export function covers(wider: Shell, shell: Shell): boolean {
  if (wider.cwd !== undefined && wider.cwd !== shell.cwd) return false;
  if (wider.variables === shell.variables) return true;
  const isTaint = (value: Arg): boolean => Boolean(value.download && !value.unknown?.lead);
  return [...wider.variables].every(
    ([name, value]) => isTaint(value) || sameValue(value, shell.variables.get(name)),
  );
}

const sameState = (a: Shell, b: Shell): boolean =>
  a.cwd === b.cwd && a.variables.size === b.variables.size && covers(a, b) && covers(b, a);

/** One state that keeps only what all of `shells` agree on. */
export function blur([first, ...others]: Shell[]): Shell {
  const variables = new Map<string, Arg>();
  for (const [name, value] of first?.variables ?? []) {
    const values = [value, ...others.map((shell) => shell.variables.get(name))];
    if (values.every((each) => sameValue(value, each))) variables.set(name, value);
    else if (values.some((each) => each?.download)) variables.set(name, unknownArg(`$${name}`, true));
  }
  return { cwd: others.every((shell) => shell.cwd === first?.cwd) ? first?.cwd : undefined, variables };
}

export function merge(shells: Shell[]): Shell[] {
  const distinct: Shell[] = [];
  for (const shell of shells) {
    const index = distinct.findIndex((other) => sameState(other, shell));
    if (index < 0) distinct.push(shell);
    else if (distinct[index]?.succeeded !== shell.succeeded)
      distinct[index] = { ...shell, succeeded: undefined };
    if (distinct.length > MAX_STATES) return [blur(shells)];
  }
  return distinct;
}
