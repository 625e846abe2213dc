import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { forEachChild, type ParameterExpansionPart, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { expandBraces } from './braces.ts';
import { type Arg, lookUp, type Stream, withVariable } from './shell.ts';
import type { Scope } from './trace.ts';

// A word is first flattened to one string, in which quoted characters are escaped and these marks stand for
// the rest. No command line holds a NUL, so they cannot be typed.
const QUOTES = '\0"';
const VALUE_START = '\0<';
const NAME_END = '\0>';
const BREAK = '\0 ';
const UNKNOWN = '\0?';
const UNKNOWN_WORDS = '\0!';
const NUMBER = `0${UNKNOWN}`;

/** A word that starts with a commit's hash. Like a number, it is neither an option nor a file worth asking about. */
const REVISION = /^"?\$\(git (merge-base( \w[\w./~^-]*)+|rev-parse( --short)? HEAD)\)(\.\.\.?\w*)?"?$/;

const escaped = (text: string): string => text.replace(/[^\w/]/g, '\\$&');
const plain = (flat: string): string => flat.replace(/\0.|\\(.)/gs, '$1');

/** Keeps each unknown piece as a variable, so that the script around it can still be read. */
const sketch = (flat: string): string => plain(flat.replace(/\0[?!]/g, () => '$\\{_}'));

interface Expansion extends Scope {
  download?: boolean;
  content?: Stream;
  /** Whether the last substitution printed only names of files. */
  names?: boolean;
}

/** Whether bash could evaluate this as arithmetic without running anything: `a[$(cmd)]` in a value would. */
export function isPlainNumber(text: string, { shell }: Scope): boolean {
  if (/^(\s*-?\d+\s*|\$[?#$]|\$\{#\w+\})$/.test(text)) return true;
  const value = lookUp(shell, text.replace(/^\$\{?|\}$/g, ''));
  return value?.unknown ? Boolean(value.unknown.numeric) : /^-?\d+$/.test(value?.text ?? '');
}

/** Follows the substitutions below a node, and records arithmetic that is more than sums of numbers. */
export function followInside(node: SyntaxNode, scope: Expansion): void {
  forEachChild(node, (child) => {
    scope.trace.spend(1);
    if (child.type === 'Word') return void expandValue(child, scope);
    if (child.type === 'Script') {
      scope.trace.addOpaque('a substitution inside arithmetic');
      return void scope.trace.walker.capture(child, scope.shell, scope.stdin);
    }
    if (child.type === 'ArithmeticWord' && !isPlainNumber(child.value, scope)) {
      scope.trace.addOpaque(`((${child.value}))`);
    }
    if (child.type === 'ArithmeticBinary' || child.type === 'ArithmeticUnary') {
      const target = child.type === 'ArithmeticBinary' ? child.left : child.operand;
      if (/^(\+\+|--|(?![=!<>]=$).*=)$/.test(child.operator) && target.type === 'ArithmeticWord') {
        scope.trace.addOpaque(`((${target.value}${child.operator}))`);
        scope.shell = withVariable(scope.shell, target.value);
      }
    }
    if (child.type === 'CommandExpansion' || child.type === 'ParameterExpansion') flatten(child, true, scope);
    else followInside(child, scope);
  });
}

function flattenValue(value: Arg | undefined, quoted: boolean, scope: Expansion): string {
  scope.download ||= value?.download;
  if (value?.unknown?.numeric) return NUMBER;
  if (!value || value.unknown) return quoted ? escaped(value?.unknown?.lead ?? '') + UNKNOWN : UNKNOWN_WORDS;
  scope.trace.spend(value.text.length);
  if (quoted) return escaped(value.text);
  // Whether a backslash in a value quotes the next character depends on what the word goes on to match.
  if (value.text.includes('\\')) return UNKNOWN_WORDS;
  const words = value.text.split(/[ \t\n]+/).map((word) => word.replace(/[^\w/*?[\]!^-]/g, '\\$&'));
  return VALUE_START + words.join(BREAK);
}

function flattenVariable(name: string, quoted: boolean, scope: Expansion): string {
  if (/^([?#$]|RANDOM)$/.test(name)) return NUMBER;
  const value = scope.trace.unset.has(name) ? { text: '' } : lookUp(scope.shell, name);
  return flattenValue(value, quoted && (name !== '@' || value !== undefined), scope);
}

function flattenParameter(part: ParameterExpansionPart, quoted: boolean, scope: Expansion): string {
  const { parameter, prefix, index, operation } = part;
  if (!prefix && !index && !operation) return flattenVariable(parameter, quoted, scope);
  if (scope.trace.unset.has(parameter) && operation?.type === 'Default')
    return flattenValue(expandValue(operation.operand, scope), quoted, scope);
  const downloads = scope.trace.downloads;
  scope.trace.nested(() => followInside(part, scope));
  const value = lookUp(scope.shell, parameter);
  scope.download ||= value?.download || scope.trace.downloads > downloads;

  const numbers = [index, ...(operation?.type === 'Slice' ? [operation.offset, operation.length] : [])];
  const evaluates = numbers.some(
    (word) => word && !/^[@*]$/.test(word.text) && !isPlainNumber(word.text, scope),
  );
  const assigns = operation?.type === 'Default' && operation.operator.endsWith('=');
  if (assigns) scope.shell = withVariable(scope.shell, parameter);
  if (
    assigns ||
    evaluates ||
    prefix === '!' ||
    operation?.type === 'Transform' ||
    operation?.type === 'Unknown'
  ) {
    scope.trace.addOpaque(part.text);
  }

  if (prefix === '#') return NUMBER;
  if (value?.text && !value.unknown && !prefix && !index) {
    if (operation?.type === 'Default' && !operation.operator.endsWith('+'))
      return flattenValue(value, quoted, scope);
    if (operation?.type === 'Remove' && operation.operator[0] === '%' && operation.operand.text === '/') {
      return flattenValue({ text: value.text.replace(/\/$/, '') }, quoted, scope);
    }
  }
  return quoted && !part.text.includes('@') ? UNKNOWN : UNKNOWN_WORDS;
}

function flatten(part: WordPart, quoted: boolean, scope: Expansion): string {
  const all = (parts: readonly WordPart[], inQuotes: boolean): string =>
    parts.map((each) => flatten(each, inQuotes, scope)).join('');
  switch (part.type) {
    case 'Literal':
      return quoted ? escaped(part.value) : unquoted(part.text);
    case 'SingleQuoted':
      return QUOTES + escaped(part.value);
    case 'AnsiCQuoted':
      return QUOTES + escaped(part.value.replace(/\0.*/s, ''));
    case 'DoubleQuoted':
    case 'LocaleString':
      return QUOTES + all(part.parts, true);
    case 'Glob':
      return part.kind === 'bracket' ? `[${all(part.parts, false)}]` : part.text;
    case 'BraceExpansion':
      return part.parts ? `{${all(part.parts, false)}}` : unquoted(part.text);
    case 'SimpleExpansion':
      return flattenVariable(part.text.slice(1), quoted, scope) + (quoted ? '' : NAME_END);
    case 'ParameterExpansion':
      return flattenParameter(part, quoted, scope);
    case 'ArithmeticExpansion':
      if (!part.expression) scope.trace.addOpaque(part.text);
      scope.trace.nested(() => followInside(part, scope));
      return NUMBER;
    case 'ExtendedGlob':
      all(part.parts ?? [], false);
      return UNKNOWN_WORDS;
    case 'CommandExpansion':
    case 'ProcessSubstitution': {
      // `${ cmd; }` runs in the shell itself.
      if (!part.script || part.text.startsWith('${')) scope.trace.addOpaque(part.text);
      const output: Stream = part.script
        ? scope.trace.walker.capture(part.script, scope.shell, scope.stdin)
        : {};
      if (part.type === 'ProcessSubstitution') {
        scope.content = output;
        return '/dev/fd/63';
      }
      scope.download ||= output.download;
      scope.names = output.names;
      const text = output.partial ? undefined : output.text;
      return flattenValue(
        text === undefined ? undefined : { text: text.replace(/(?<!\n)\n+$/, '') },
        quoted,
        scope,
      );
    }
  }
}

function unquoted(text: string): string {
  return text.replace(/\\./gs, (pair) => (pair === '\\\n' ? '' : pair));
}

/** At the start of a word, and after the `=` of one that looks like an assignment. */
function expandTilde(flat: string, { shell }: Scope): string {
  return flat.replace(/^(\w+=)?~([\w.+-]*)(?=\/|$)/, (_, name = '', user: string) => {
    const variable = { '': 'HOME', '+': 'PWD', '-': 'OLDPWD' }[user];
    const own = user === lookUp(shell, 'USER')?.text;
    // Another user's home is only guessed at, which is enough to tell that it is not in the project.
    const guess = user === 'root' ? '/root' : join(dirname(homedir()).replace(/^\/$/, '/home'), user);
    const value = typeof variable === 'string' ? lookUp(shell, variable) : { text: own ? homedir() : guess };
    return name + (value && !value.unknown ? QUOTES + escaped(value.text) : UNKNOWN);
  });
}

function toArg(flat: string, typed: string, { download, content, names }: Expansion): Arg {
  const cut = flat.search(/\0[?!]|\0>\w/);
  const wild = /[*?]|\[./s.exec(flat.replace(/\0.|\\./gs, '__'));
  if (cut >= 0) {
    const lead = plain(flat.slice(0, Math.min(cut, wild?.index ?? cut)));
    const splits = Boolean(wild) || /\0!|\0>\w/.test(flat);
    const bare = flat.replace(/\0["<>]/g, '');
    const found = names && (bare === UNKNOWN || bare === UNKNOWN_WORDS) && /^"?(\$\(|`)/.test(typed);
    return {
      text: typed,
      unknown: { lead, splits, sketch: sketch(flat), numeric: bare === NUMBER, found },
      download,
    };
  }
  return { text: plain(flat), pattern: wild ? flat.replace(/\0./gs, '') : undefined, download, content };
}

function flattenWord(word: Word, splits: boolean, scope: Scope): [string, Expansion] {
  const expansion: Expansion = { trace: scope.trace, shell: scope.shell, stdin: scope.stdin };
  const flat =
    word.parts?.map((part) => flatten(part, !splits && part.type !== 'Literal', expansion)).join('') ??
    unquoted(word.text);
  scope.shell = expansion.shell;
  scope.trace.spend(flat.length);
  return [flat, expansion];
}

/** The words that one typed word becomes. Globs stay as patterns. */
export function expandWord(word: Word, scope: Scope): Arg[] {
  const [flat, expansion] = flattenWord(word, true, scope);
  if (REVISION.test(word.text)) return [toArg(NUMBER, word.text, expansion)];
  return (expandBraces(flat, (work) => scope.trace.spend(work)) ?? [UNKNOWN_WORDS])
    .flatMap((each) => expandTilde(each, scope).split(BREAK))
    .filter((field) => field.replace(/\0[<>]/g, ''))
    .map((field) => toArg(field, word.text, expansion));
}

/** For an assignment or a here-string, which are neither split nor globbed. */
export function expandValue(word: Word, scope: Scope): Arg {
  const [flat, expansion] = flattenWord(word, false, scope);
  const { pattern, ...value } = toArg(expandTilde(flat, scope), word.text, expansion);
  return value;
}

/** The text of a here-document. */
export function expandDocument(parts: readonly WordPart[], scope: Scope): Stream {
  const expansion: Expansion = { trace: scope.trace, shell: scope.shell, stdin: scope.stdin };
  const flat = parts.map((part) => flatten(part, true, expansion)).join('');
  scope.shell = expansion.shell;
  return { text: sketch(flat), partial: /\0[?!]/.test(flat), download: expansion.download };
}
