import { resolve } from 'node:path';
import { isFolder, realPath } from '../../base/real-path.ts';
import { expandGlobs } from './globs.ts';
import { has, leadOf, parseOptions, restOf, valuesOf } from './options.ts';
import { type Arg, lookUp, pathOf, type Shell, unknownArg, withPositionals, withVariable } from './shell.ts';
import type { Scope } from './trace.ts';
import { assign, isHarmlessExport, isPrivateVariable } from './variables.ts';

export interface Outcome {
  shells: Shell[];
  /** It only steers the shell, in ways that the analysis follows. */
  harmless: boolean;
}

type Builtin = (args: Arg[], scope: Scope) => Outcome;

function changeFolder(args: Arg[], scope: Scope): Outcome {
  const { trace, shell } = scope;
  const parsed = parseOptions(expandGlobs(args, scope), { inOrder: true });
  const [typed = lookUp(shell, 'HOME')] = parsed.operands;
  const target = (typed?.text === '-' ? lookUp(shell, 'OLDPWD') : typed) ?? unknownArg('cd');
  const certain = parsed.operands.length < 2 && parsed.options.every(({ name }) => /^-[LP]$/.test(name));
  const path = certain ? pathOf(target, shell.cwd) : undefined;
  // bash drops `link/..` by spelling, and asks the file system only if that leads nowhere.
  const logical = path !== undefined && !has(parsed, '-P') && (isFolder(resolve(path)) || !isFolder(path));
  const cwd = path === undefined ? undefined : logical ? resolve(path) : realPath(path);
  trace.addFile(
    'read',
    cwd === undefined ? unknownArg(target.text) : { text: cwd },
    cwd,
    cwd ? 'named' : 'listed',
  );
  const moved = { ...assign(scope, 'OLDPWD', lookUp(shell, 'PWD')), cwd, succeeded: true };
  const sure = path !== undefined && isFolder(path) && isFolder(cwd ?? '');
  return { shells: sure ? [moved] : [moved, { ...shell, succeeded: false }], harmless: true };
}

/** The folder stack is followed one level deep. */
const pushFolder: Builtin = (args, scope) => {
  const plain = args.length === 1 && !/^[+-]/.test(args[0]?.text ?? '');
  const { shells } = changeFolder(plain ? args : [unknownArg('pushd')], scope);
  const from = lookUp(scope.shell, 'PWD');
  const pushed = (shell: Shell): Shell => ({ ...withVariable(shell, '~1', from), succeeded: true });
  return { shells: shells.map((shell) => (shell.succeeded ? pushed(shell) : shell)), harmless: true };
};

const popFolder: Builtin = (args, scope) => {
  const target = (args.length ? undefined : lookUp(scope.shell, '~1')) ?? unknownArg('popd');
  return changeFolder([target], { ...scope, shell: withVariable(scope.shell, '~1') });
};

const declare =
  (isHarmless: (name: string, value: Arg) => boolean): Builtin =>
  (args, scope) => {
    const { options, operands } = parseOptions(args, { inOrder: true });
    let { shell } = scope;
    let harmless = !options.length;
    for (const operand of operands) {
      const [name = '', ...value] = leadOf(operand).split('=');
      const assigned = value.length ? restOf(operand, name.length + 1) : lookUp(shell, name);
      harmless &&= isHarmless(name, assigned ?? unknownArg(name));
      shell = assign({ ...scope, shell }, name, assigned);
    }
    return { shells: [shell], harmless };
  };

const read: Builtin = (args, scope) => {
  const parsed = parseOptions(args, { valued: '-a -d -i -n -N -p -t -u', inOrder: true });
  const names = [...parsed.operands, ...valuesOf(parsed, '-a'), { text: 'REPLY' }];
  const shell = names.reduce(
    (shell, { text }) =>
      assign({ ...scope, shell }, text, scope.stdin.download ? unknownArg(text, true) : undefined),
    scope.shell,
  );
  return {
    shells: [shell],
    harmless: !parsed.unsure && names.every((name) => !name.unknown && isPrivateVariable(name.text)),
  };
};

const set: Builtin = (args, { shell }) => {
  const harmless = /^( ?([-+][eux]*o (pipefail|errexit|nounset|xtrace)|[-+][eux]+))+$/.test(
    args.map(({ text }) => text).join(' '),
  );
  return { shells: [harmless ? shell : withPositionals(shell, [])], harmless };
};

const jump: Builtin = (_, { trace, shell }) => {
  trace.jumps.push(shell);
  return { shells: [shell], harmless: true };
};

const forget: Builtin = (args, scope) => ({
  shells: [
    args.reduce((shell, { text }) => assign({ ...scope, shell }, text.replace(/\W.*/s, '')), scope.shell),
  ],
  harmless: false,
});

const opaque = declare(() => false);

/** The builtins that change the shell's own state. */
export const BUILTINS = new Map<string, Builtin>(
  Object.entries({
    cd: changeFolder,
    pushd: pushFolder,
    popd: popFolder,
    export: declare(isHarmlessExport),
    declare: opaque,
    typeset: opaque,
    local: opaque,
    readonly: opaque,
    read,
    set,
    shift: (_, { shell }) => ({ shells: [withPositionals(shell, [])], harmless: true }),
    // With too many arguments, exit fails and the shell goes on.
    exit: (args, { shell }) => ({
      shells: args.length > 1 || args[0]?.unknown?.splits ? [shell] : [],
      harmless: true,
    }),
    break: jump,
    continue: jump,
    return: jump,
    unset: forget,
    let: forget,
    mapfile: forget,
    readarray: forget,
    getopts: forget,
  } satisfies Record<string, Builtin>),
);
