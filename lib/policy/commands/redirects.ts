import type { Redirect, Redirection } from 'unbash';
import { isDisk } from './dangers.ts';
import { expandGlobs } from './globs.ts';
import { leadOf } from './options.ts';
import { joined, type Stream } from './shell.ts';
import { block, type Scope } from './trace.ts';
import { expandDocument, expandValue, expandWord } from './words.ts';

const descriptorOf = ({ descriptor, operator }: Redirection): number | undefined =>
  descriptor?.type === 'FileDescriptorVariable'
    ? undefined
    : (descriptor?.value ?? Number(!operator.startsWith('<')));

/** Returns what the redirect would feed to a reader. */
function followRedirect(redirect: Redirect, scope: Scope): Stream {
  const { trace, shell } = scope;
  const { operator, target } = redirect;
  const descriptor = descriptorOf(redirect);
  const text = `${descriptor ?? ''}${operator}${target?.text ?? ''}`;
  const files = target ? expandGlobs(expandWord(target, scope), scope) : [];
  const [first] = files;
  if (operator.endsWith('&') && first && !first.unknown && /^(\d+-?|-)$/.test(first.text)) {
    // /dev/stdout opens whatever descriptor 1 holds for writing, even a file that was opened to be read.
    if (!/^[12-]$/.test(first.text)) trace.addOpaque(text);
    return scope.stdin;
  }
  const reads = operator === '<' || operator === '<&';
  for (const file of files) {
    if (!reads && isDisk(file, shell.cwd)) block('a redirect onto a disk');
    if (reads && (descriptor !== 0 || /^\/dev\/(tcp|udp)\//.test(leadOf(file)))) trace.addOpaque(text);
    if (reads || operator === '<>') trace.addFile('read', file, shell.cwd, 'named');
    if (!reads) trace.addFile('write', file, shell.cwd, 'named');
  }
  if (first?.text === '/dev/stdin') return scope.stdin;
  return first?.content ?? { download: /^\/dev\/(tcp|udp)\//.test(first?.text ?? '') };
}

function inputOf(redirect: Redirection, scope: Scope): Stream {
  if (redirect.type === 'Redirect') return followRedirect(redirect, scope);
  if (redirect.type === 'HereString')
    return redirect.target ? joined([expandValue(redirect.target, scope)]) : {};
  const { parts, text } = redirect.body;
  if (parts) return expandDocument(parts, scope);
  return { text: redirect.delimiter?.quoted ? text : text.replace(/\\([$`\\])|\\\n/g, '$1') };
}

/** Records the files that redirects read and write. Returns the command's input. */
export function followRedirects(redirects: readonly Redirection[], scope: Scope): Stream {
  let { stdin } = scope;
  for (const redirect of redirects) {
    const descriptor = descriptorOf(redirect);
    if (descriptor === undefined) scope.trace.addOpaque('a redirect that sets a variable');
    const input = inputOf(redirect, scope);
    if (descriptor === 0) stdin = input;
  }
  return stdin;
}

export const keepsOutput = (redirects: readonly Redirection[]): boolean =>
  redirects.every((redirect) => descriptorOf(redirect) !== 1);

/** A command does not run at all if a file cannot be opened for it. */
export const mayFail = (redirects: readonly Redirection[]): boolean =>
  redirects.some((each) => each.type === 'Redirect' && !/^(\/dev\/null|[12])$/.test(each.target?.text ?? ''));
