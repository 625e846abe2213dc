import type { Assignment } from 'unbash';
import { type Arg, lookUp, type Shell, unknownArg, withVariable } from './shell.ts';
import type { Scope } from './trace.ts';
import { expandValue, expandWord, isPlainNumber } from './words.ts';

/** Variables that change only how output looks. */
const COSMETIC =
  /^(LANG|LANGUAGE|LC_\w+|TZ|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR(_FORCE)?|CI|GIT_OPTIONAL_LOCKS)$/;
/** Variables that steer the shell itself, or that Kiwi exports to every command. */
const SPECIAL =
  /^(_|PATH|IFS|HOME|ENV|CDPATH|GLOB\w+|EXECIGNORE|(OLD)?PWD|BASH\w*|SHELLOPTS|POSIXLY_CORRECT|PS\d|OPTIND|S?RANDOM|SECONDS|LINENO|EPOCH\w+|HIST\w+|E?UID|PPID|GROUPS|FUNCNAME|DIRSTACK|PIPESTATUS|MAILCHECK|TMPDIR|\w*PAGER|\w*EDITOR|VISUAL|(GIT|KIWI|LD|DYLD)_\w+)$/;

/** Whether a program does the same with this in its environment. */
export function isHarmlessExport(name: string, value: Arg): boolean {
  return (
    COSMETIC.test(name) || (/^(GIT_)?PAGER$/.test(name) && !value.unknown && /^(cat)?$/.test(value.text))
  );
}

/** Whether setting this shell variable leaves programs alone. One that is exported already does not. */
export function isPrivateVariable(name: string): boolean {
  return COSMETIC.test(name) || (/^[a-z_]\w*$/i.test(name) && !SPECIAL.test(name) && !(name in process.env));
}

export function assignedValue({ name, value, index, append, text }: Assignment, scope: Scope): Arg {
  const values =
    value.type === 'Word'
      ? [expandValue(value, scope)]
      : value.elements.flatMap((each) => expandWord(each, scope));
  if (index) expandValue(index, scope);
  // A subscript is arithmetic.
  const subscripted = value.type !== 'Word' && value.elements.some((element) => element.text.startsWith('['));
  if (subscripted || (index && !isPlainNumber(index.text, scope))) scope.trace.addOpaque(text);
  const [only] = values;
  if (only && value.type === 'Word' && !index && !append) return only;
  return unknownArg(
    `$${name}`,
    [...values, lookUp(scope.shell, name)].some((each) => each?.download),
  );
}

export function assign({ trace, shell }: Scope, name: string, value?: Arg): Shell {
  trace.spend(shell.variables.size);
  return withVariable(shell, name, value);
}
