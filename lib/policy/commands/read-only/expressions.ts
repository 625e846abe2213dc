import { leadOf } from '../options.ts';
import type { Arg } from '../shell.ts';
import type { Reading } from './form.ts';

// Programs whose arguments are an expression, which a table of options cannot describe.

const FIND_STARTS = /^-(exec|execdir|ok|okdir)$/;
const FIND_WRITES = /^-(delete|fprint0?|fprintf|fls|files0-from)$/;
const FIND_VALUED =
  /^-(i?(name|path|wholename|regex|lname)|x?type|[acm](time|min)|size|perm|user|group|(max|min)depth|printf|[ac]?newer\w*)$/;
/** Words that leave every file selected, or every file with content. */
const FIND_NO_FILTER = /^(-(delete|depth|xdev|mount|print0?|(max|min)depth|type|name)|\d+|[fd*])$/;

export interface FindCall {
  roots: Arg[];
  /** The expression, without the commands in it. */
  tests: Arg[];
  commands: Arg[][];
  selectsAll: boolean;
}

export function parseFind(args: Arg[]): FindCall {
  const call: FindCall = { roots: [], tests: [], commands: [], selectsAll: true };
  let command: Arg[] | undefined;
  for (const arg of args) {
    if (command) {
      if (arg.text === ';' || (arg.text === '+' && command.at(-1)?.text === '{}')) command = undefined;
      else command.push(arg);
    } else if (FIND_STARTS.test(arg.text)) {
      command = [];
      call.commands.push(command);
    } else if (call.tests.length || /^(-|[(!]$)/.test(leadOf(arg))) {
      if (call.tests.length || !/^-([HLPEXdsx]|O\d|-)$/.test(arg.text)) call.tests.push(arg);
    } else call.roots.push(arg);
  }
  if (!call.roots.length) call.roots.push({ text: '.' });
  call.selectsAll = call.tests.every(({ text }) => FIND_NO_FILTER.test(text));
  return call;
}

export function findReading(args: Arg[]): Reading {
  const { roots, commands } = parseFind(args);
  const unsafe = args.some((arg, index) => {
    if (!arg.unknown) return FIND_WRITES.test(arg.text);
    const isValue =
      FIND_VALUED.test(args[index - 1]?.text ?? '') && !FIND_VALUED.test(args[index - 2]?.text ?? '');
    return arg.unknown.splits || (!isValue && /^(-|$)/.test(arg.unknown.lead));
  });
  return { readOnly: !unsafe && !commands.length, shows: 'names', files: roots };
}

export const FILE_TEST = /^-[a-hkprsuwxGLNOS]$/;

/** `test -v 'a[$(cmd)]'` runs the command, so no word that could be -v may come before one that could be that. */
export function testReading(args: Arg[]): Reading {
  const unsafe = args.some((arg, index) => {
    const next = args[index + 1];
    const mayBeV = arg.unknown ? !arg.unknown.numeric : arg.text === '-v';
    return arg.unknown?.splits || (mayBeV && next && (next.unknown || next.text.includes('[')));
  });
  const files = args.filter(
    (_, index) => FILE_TEST.test(args[index - 1]?.text ?? '') && args[index - 1]?.text !== '-a',
  );
  return { readOnly: !unsafe, shows: 'names', files };
}

/** `printf -v` and `%n` assign to a variable, whose name may hold a command in the same way. */
export function printfReading([first, second]: Arg[]): Reading {
  const format = first?.text === '--' ? second : first;
  const readOnly = !format?.unknown && !/^-v|%[^a-zA-Z%]*[hjlLtz]*n/.test(format?.text ?? '');
  return { readOnly, shows: 'text', files: [] };
}
