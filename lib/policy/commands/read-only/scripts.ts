import { has, type Parsed, valuesOf } from '../options.ts';

/** Longer scripts are not looked at, which keeps the patterns below quick. */
const MAX_SCRIPT = 4000;

const BRACKET = String.raw`\[\^?\]?(?:\[:\w+:\]|\[(?![:.=])|[^\][\n])*\]`;
const SED_DELIMITER = String.raw`[^\w\s\\[\]^]`;
const sedRegex = (end: string): string =>
  String.raw`(?:\\.|(?=(?<${end}b>${BRACKET}))\k<${end}b>|(?!\k<${end}>)[^\\[\n])*\k<${end}>`;
const sedText = (end: string): string => String.raw`(?:\\.|(?!\k<${end}>)[^\\\n])*\k<${end}>`;

const SED_ADDRESS = new RegExp(
  String.raw`^(?:[+~]?\d+(?:~\d+)?|\$|(?:(?=/)|\\)(?<d>${SED_DELIMITER})${sedRegex('d')}[IM]*)`,
  's',
);
/** Every command but those that read or write a file (r, R, w, W) or run one (e). */
const SED_COMMAND = new RegExp(
  `^(?:${[
    String.raw`[{}]|(?:#|[aic](?:\\\n)?)[^\n]*`,
    String.raw`(?:[pPdDnNgGhHxzF=]|[qQl] *\d*|[:btT] *\w*|s(?<s>${SED_DELIMITER})${sedRegex('s')}${sedText('s')}[gpiImM\d]*|y(?<y>/)${sedText('y')}${sedText('y')})(?=[ \t]*(?:[;}\n]|$))`,
  ].join('|')})`,
  's',
);

function scriptOf(parsed: Parsed, options: string): string | undefined {
  const pieces = has(parsed, options) ? valuesOf(parsed, options) : parsed.operands.slice(0, 1);
  if (!pieces.length || pieces.some((piece) => piece.unknown)) return undefined;
  const script = pieces.map((piece) => piece.text).join('\n');
  return script.length > MAX_SCRIPT ? undefined : script;
}

export function sedOnlyPrints(parsed: Parsed): boolean {
  let rest = scriptOf(parsed, '-e --expression');
  while (rest !== undefined) {
    rest = rest.replace(/^[\s;]+/, '');
    if (!rest) return true;
    rest = rest.replace(SED_ADDRESS, '');
    if (/^ *,/.test(rest)) rest = rest.replace(/^ *, */, '').replace(SED_ADDRESS, '');
    rest = rest.replace(/^[ \t!]+/, '');
    rest = SED_COMMAND.test(rest) ? rest.replace(SED_COMMAND, '') : undefined;
  }
  return false;
}

/** Strings, and regular expressions in places where a slash cannot be a division. */
const AWK_LITERAL =
  /"(?:\\.|[^"\\\n])*"|(?<=(?:^|[~(,{};!&|]) *)\/(?:\\.|\[(?!\^?\])(?:\[:\w+:\]|\\.|[^\][/\n\\])+\]|[^/\\[\n])+\//g;

export function awkOnlyPrints(parsed: Parsed): boolean {
  const script = scriptOf(parsed, '')?.replaceAll('\\\n', '');
  if (script === undefined || /system\s*\(|getline|ARGV|SYMTAB|@\s*[a-z_]/i.test(script)) return false;
  // Only print and printf can redirect or pipe.
  const redirects = (text: string): boolean =>
    /[>|]/.test(text.replace(/^.*?(print|$)/s, '').replaceAll('||', ''));
  if (!redirects(script)) return true;
  const code = script.replace(AWK_LITERAL, '""');
  if (!/[/#]/.test(code)) return !code.split(/[;}]/).some(redirects);
  // A slash that is left may start a regular expression, which would put the quotes after it out of step.
  const inStep = !code.includes('#') && !script.match(AWK_LITERAL)?.some((literal) => literal.includes('/'));
  return inStep && !redirects(code);
}
