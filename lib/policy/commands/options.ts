import type { Arg } from './shell.ts';

export interface Option {
  name: string;
  value?: Arg;
}

export interface Parsed {
  options: Option[];
  operands: Arg[];
  /** A word that is not known yet could turn out to be an option. */
  unsure: boolean;
}

/** Each list is of option names, with spaces between them. */
export interface Syntax {
  /** Options that take a value. */
  valued?: string;
  /** Short options whose value is optional, and so is in the same word. */
  attached?: string;
  /** Options that take a name and then a value. */
  pairs?: string;
  /** Options end at the first operand, as they do for a program that starts another. */
  inOrder?: boolean;
}

/** For a table whose keys each hold several names, with spaces between them. */
export function byName<Row>(rows: Record<string, Row>): Map<string, Row> {
  return new Map(
    Object.entries(rows).flatMap(([names, row]) => names.split(' ').map((name) => [name, row] as const)),
  );
}

export const listed = (list: string | undefined, name: string): boolean =>
  list !== undefined && !name.includes(' ') && ` ${list} `.includes(` ${name} `);

/** As `listed`, but a long option may be cut short, as getopt and git allow. */
export function abbreviates(list: string | undefined, name: string): boolean {
  return listed(list, name) || (/^--\S+$/.test(name) && ` ${list}`.includes(` ${name}`));
}

export const has = ({ options }: Parsed, list: string): boolean =>
  options.some(({ name }) => abbreviates(list, name));

export function valuesOf({ options }: Parsed, list: string | undefined): Arg[] {
  return options.flatMap(({ name, value }) => (value && listed(list, name) ? value : []));
}

/** What follows the first `length` characters of a word. */
export function restOf(arg: Arg, length: number): Arg {
  if (!arg.unknown) return { text: arg.text.slice(length), download: arg.download };
  const { lead, sketch } = arg.unknown;
  return { ...arg, unknown: { ...arg.unknown, lead: lead.slice(length), sketch: sketch?.slice(length) } };
}

/** As much of a word as is known. */
export const leadOf = (arg: Arg): string => arg.unknown?.lead ?? arg.text;

/** The options in one word. The last has no value yet if it takes the next word. */
function optionsIn(arg: Arg, valued: string): Option[] {
  const text = leadOf(arg);
  if (text.startsWith('--')) {
    const equals = text.indexOf('=');
    return [equals < 0 ? { name: text } : { name: text.slice(0, equals), value: restOf(arg, equals + 1) }];
  }
  const options: Option[] = [];
  for (let index = 1; index < text.length; index++) {
    const name = `-${text[index]}`;
    if (listed(valued, name) && (index + 1 < text.length || arg.unknown)) {
      return [...options, { name, value: restOf(arg, index + 1) }];
    }
    options.push({ name });
  }
  return options;
}

/** Reads arguments as getopt does. */
export function parseOptions(args: Arg[], { valued, attached, pairs, inOrder }: Syntax = {}): Parsed {
  const parsed: Parsed = { options: [], operands: [], unsure: false };
  let ended = false;
  let waiting: { option: Option; words: number } | undefined;
  for (const arg of args) {
    const text = leadOf(arg);
    parsed.unsure ||= !ended && Boolean(arg.unknown?.splits);
    if (waiting) {
      waiting.option.value = arg;
      if (--waiting.words === 0) waiting = undefined;
    } else if (!ended && text === '--' && !arg.unknown) {
      ended = true;
    } else if (ended || !/^-./s.test(text)) {
      parsed.unsure ||= !ended && arg.unknown !== undefined && /^-?$/.test(text);
      parsed.operands.push(arg);
      ended ||= Boolean(inOrder);
    } else {
      for (const option of optionsIn(arg, `${valued} ${attached}`)) parsed.options.push(option);
      const option = parsed.options.at(-1);
      if (!option || option.value) continue;
      parsed.unsure ||= arg.unknown !== undefined;
      if (listed(valued, option.name)) waiting = { option, words: 1 };
      if (listed(pairs, option.name)) waiting = { option, words: 2 };
    }
  }
  return parsed;
}
