import { abbreviates, leadOf, listed, type Parsed, parseOptions, type Syntax, valuesOf } from '../options.ts';
import type { Arg } from '../shell.ts';

/** How a program is called when it only reads. Lists are of option names, with spaces between them. */
export interface Form extends Omit<Syntax, 'inOrder'> {
  /** What it shows of its operands: their content (the default), sizes or names. `text` operands are no files. */
  shows?: 'sizes' | 'names' | 'text';
  /** Options whose value is a file that it reads. */
  files?: string;
  /** Its first operand is a pattern or a script, unless one of these options is given. */
  scriptUnless?: string;
  /** Options that write a file or start a program. */
  never?: string;
  /** All the options that are safe, besides `valued`. For a program whose other options mostly write. */
  only?: string;
  /** Whether it prints from the files inside a folder: one that it is given, else the one that it runs in. */
  sweeps?(parsed: Parsed): boolean;
  /** Whatever else must hold. */
  when?(parsed: Parsed): boolean;
}

export interface Reading {
  readOnly: boolean;
  shows?: Form['shows'];
  /** The words that name files. */
  files: Arg[];
  /** The words that may name folders whose files it prints from. */
  swept?: Arg[];
}

export const atMost =
  (count: number) =>
  ({ operands }: Parsed): boolean =>
    operands.length <= count && !operands.some((arg) => arg.pattern || arg.matched || arg.unknown?.splits);

/** Looks at every word, values too, so that a gap in a row's `valued` cannot hide an option. */
function hasForbidden(args: Arg[], never: string, valued: string): boolean {
  return args.some((arg) =>
    parseOptions([arg], { valued }).options.some(
      ({ name }) => !listed(valued, name) && abbreviates(never, name),
    ),
  );
}

export function readingOf(form: Form, args: Arg[]): Reading {
  const { shows, scriptUnless, never, only, when } = form;
  const valued = `${form.valued ?? ''} ${form.files ?? ''}`;
  const parsed = parseOptions(args, { ...form, valued });
  const { options, operands } = parsed;
  const readOnly =
    !(parsed.unsure && (never || only !== undefined || when)) &&
    !(never && hasForbidden(args, never, valued)) &&
    (only === undefined || options.every(({ name }) => listed(`${only} ${valued} ${form.attached}`, name))) &&
    (when?.(parsed) ?? true);

  const [first] = operands;
  const givesScript = (name: string): boolean =>
    (listed(valued, name) ? listed : abbreviates)(scriptUnless, name);
  const hasScript = scriptUnless !== undefined && !options.some(({ name }) => givesScript(name));
  const named = shows === 'text' ? [] : operands.slice(hasScript && !first?.unknown?.splits ? 1 : 0);
  // The value of an option that the row does not know may well be a file.
  const unlisted = options.flatMap(({ name, value }) =>
    value && shows !== 'text' && !listed(`${valued} ${form.pairs}`, name) ? value : [],
  );
  const spilled = shows === 'text' ? [] : valuesOf(parsed, valued).filter((value) => value.unknown?.splits);
  const files = [...named, ...valuesOf(parsed, form.files), ...unlisted, ...spilled];
  const swept = form.sweeps?.(parsed) ? (named.length ? named : [{ text: '.' }]) : [];
  return { readOnly, shows, swept, files: files.filter((arg) => arg.unknown || leadOf(arg) !== '-') };
}
