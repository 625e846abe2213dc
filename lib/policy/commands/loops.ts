import type { For, Select } from 'unbash';
import { addGlobFolders, expandGlobs } from './globs.ts';
import { type Arg, blur, covers, merge, type Shell, unknownArg, unsettled } from './shell.ts';
import type { Scope, Trace } from './trace.ts';
import { assign, isPrivateVariable } from './variables.ts';
import { expandWord } from './words.ts';

/** Follows the body once for each value, for as long as the values are known. */
export function followFor(node: For | Select, scope: Scope): Shell[] {
  const { trace, stdin } = scope;
  const name = node.name.value;
  if (node.type === 'Select' || !isPrivateVariable(name)) trace.addOpaque(`for ${name}`);
  const typed = node.wordlist?.flatMap((word) => expandWord(word, scope)) ?? [unknownArg('$@')];
  addGlobFolders(typed, scope);
  const pass = (shells: Shell[], value: Arg): Shell[] =>
    trace.walker.node(
      node.body,
      shells.map((shell) => assign({ ...scope, shell }, name, value)),
      stdin,
    );
  const values = expandGlobs(typed, scope);
  const anyValue = unknownArg(
    `$${name}`,
    values.some((value) => value.download),
  );
  let shells = [scope.shell];
  const left: Shell[] = [];
  for (const value of values.length ? values : [anyValue]) {
    if (value.unknown || !trace.hasWorkToSpare)
      return [...left, ...repeat(trace, shells, (from) => pass(from, anyValue))];
    const jumped = trace.jumps.length;
    const ended = pass(shells, { text: value.text });
    const jumps = trace.jumps.slice(jumped);
    left.push(...jumps);
    if (ended.length + jumps.length)
      shells = merge([...ended, ...jumps].map((shell) => assign({ ...scope, shell }, name)));
  }
  return unsettled([...left, ...shells]);
}

/** Follows a loop until one more pass could reach no state that has not been covered. */
export function repeat(trace: Trace, start: Shell[], pass: (shells: Shell[]) => Shell[]): Shell[] {
  let shells = start;
  for (let round = 0; ; round++) {
    const from = shells;
    const ended = catchingJumps(trace, () => pass(from));
    if (ended.every((shell) => from.some((known) => covers(known, shell))))
      return unsettled([...from, ...ended]);
    shells = round === 0 ? merge([...from, ...ended]) : [blur([...from, ...ended])];
  }
}

/** `break 2` and `return` reach further out, so the jumps stay on record for the loops around this one. */
export function catchingJumps(trace: Trace, follow: () => Shell[]): Shell[] {
  const count = trace.jumps.length;
  const ended = follow();
  const jumps = trace.jumps.slice(count);
  trace.spend(jumps.length);
  return merge([...ended, ...jumps]);
}
