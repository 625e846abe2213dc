import { entriesIn } from '../../base/files.ts';
import { exists } from '../../base/real-path.ts';
import { escapeExpression } from '../../base/text/expression.ts';
import { compileRule } from '../../config/settings-regex.ts';
import { type Arg, pathOf } from './shell.ts';
import type { Scope } from './trace.ts';

const MAX_MATCHES = 5000;
const MAX_ENTRIES = 50_000;
const MAX_PATTERN = 1024;
const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|./gsu;

const unescaped = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1');
const isWild = (name: string): boolean => /[*?]|^[^[]*\[.+\]/s.test(name.replace(/\\./gs, '_'));

function translate(token: string): string {
  if (token === '*') return '.*';
  if (token === '?') return '.';
  if (token.length < 3 || token.startsWith('\\')) return escapeExpression(unescaped(token));
  return token.replace(/^\[!/, '[^').replace(/\\(\w)/g, '$1');
}

/** The shell, too, finds nothing in a folder that it cannot list. */
const listable = (folder: string): string[] => entriesIn(folder).map(({ name }) => name);

function matcherFor(name: string): ((entry: string) => boolean) | undefined {
  // Collating symbols and equivalence classes depend on the locale.
  if (/\[.*\[[.=]/s.test(name)) return undefined;
  try {
    const expression = compileRule(`(?s)${name.replace(TOKEN, translate)}`);
    const showsHidden = /^\\?\./.test(name);
    return (entry) => (showsHidden || !entry.startsWith('.')) && expression.matches(entry);
  } catch {
    return undefined;
  }
}

/** The paths that a pattern matches today, or undefined if that is too much work to find out. */
function matches(pattern: string, { shell: { cwd }, trace }: Scope): string[] | undefined {
  if (pattern.length > MAX_PATTERN || (cwd === undefined && !pattern.startsWith('/'))) return undefined;
  const start = pattern.startsWith('/') ? '' : `${cwd}/`;
  const names = pattern.split('/');
  let found = [''];
  let entries = 0;
  for (const [index, name] of names.entries()) {
    const slash = index < names.length - 1 ? '/' : '';
    if (!isWild(name)) {
      found = found.map((path) => path + unescaped(name) + slash);
      continue;
    }
    const matcher = matcherFor(name);
    if (!matcher) return undefined;
    const next: string[] = [];
    for (const folder of found) {
      const listing = listable(start + folder).sort();
      entries += listing.length + 10;
      trace.spend(listing.length + 100);
      for (const entry of listing.filter(matcher)) next.push(folder + entry + slash);
      if (entries > MAX_ENTRIES || next.length > MAX_MATCHES) return undefined;
    }
    found = next;
  }
  return found.filter((path) => exists(start + path));
}

/** Expands globs as the shell will, so that what they name is judged like what is typed. */
export function expandGlobs(args: Arg[], scope: Scope): Arg[] {
  return args.flatMap((arg): Arg[] => {
    if (arg.pattern === undefined || !isWild(arg.pattern)) return [arg];
    const paths = matches(arg.pattern, scope);
    if (!paths)
      return [{ text: arg.text, unknown: { lead: arg.text.replace(/[*?[].*/s, ''), splits: true } }];
    return paths.length ? paths.map((text) => ({ text, matched: true })) : [arg];
  });
}

/** The folder that a glob starts by listing, and the rest of the pattern. */
export function globBase(pattern: string): { folder: Arg; rest: string } {
  const names = pattern.split('/');
  const fixed = names.splice(0, Math.max(0, names.findIndex(isWild)));
  return { folder: { text: fixed.length ? `${unescaped(fixed.join('/'))}/` : '.' }, rest: names.join('/') };
}

/** A glob shows the names in a folder, whichever command it is given to. */
export function addGlobFolders(args: Arg[], { trace, shell }: Scope): void {
  for (const { pattern } of args) {
    const folder = pattern === undefined ? undefined : globBase(pattern).folder;
    if (folder && pathOf(folder, shell.cwd)) trace.addFile('read', folder, shell.cwd, 'named');
  }
}
