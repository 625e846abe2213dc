import { basename } from 'node:path';
import { configPath } from '../../base/folders.ts';
import { isFolder } from '../../base/real-path.ts';
import { expandGlobs } from './globs.ts';
import { byName, has, leadOf, parseOptions, restOf, valuesOf } from './options.ts';
import { parseGit } from './read-only/git.ts';
import { type Arg, pathOf } from './shell.ts';
import type { Scope } from './trace.ts';

export interface Changes {
  written: Arg[];
  read?: Arg[];
}

type Changer = (args: Arg[], cwd: string | undefined) => Changes;

const eachOperand =
  (valued = ''): Changer =>
  (args) => ({ written: parseOptions(args, { valued }).operands });

const copies =
  (moves: boolean): Changer =>
  (args, cwd) => {
    const parsed = parseOptions(args, { valued: '-t --target-directory' });
    const read = parsed.operands;
    const target = valuesOf(parsed, '-t --target-directory')[0] ?? read.pop();
    if (!target) return { written: [] };
    const into = isFolder(pathOf(target, cwd) ?? '') ? read.filter((source) => !source.unknown) : [];
    const landed = into.map((source) => ({ text: `${target.text}/${basename(source.text)}` }));
    return { read, written: [target, ...landed, ...(moves ? read : [])] };
  };

const inPlace: Changer = (args) => {
  const parsed = parseOptions(args, { valued: '-e -f --expression --file', attached: '-i' });
  const files = parsed.operands.slice(has(parsed, '-e -f --expression --file') ? 0 : 1);
  return { written: has(parsed, '-i --in-place') ? files : [] };
};

const outputOption: Changer = (args) => ({
  written: valuesOf(parseOptions(args, { valued: '-o --output' }), '-o --output'),
});

const keyed = (args: Arg[], key: string): Arg[] =>
  args.filter((arg) => leadOf(arg).startsWith(key)).map((arg) => restOf(arg, key.length));

const git: Changer = (words, cwd) => {
  const call = parseGit(words, cwd);
  const changes = call.cwd === cwd && /^(rm|mv|restore)$/.test(call.subcommand);
  return { written: changes ? parseOptions(call.args, { valued: '-s --source' }).operands : [] };
};

/** Everyday programs whose arguments say which files they change. */
const ROWS: Record<string, Changer> = {
  'rm rmdir unlink tee mkdir shred chmod chown chgrp': eachOperand(),
  'touch truncate': eachOperand('-r -d -t -s --reference --date --size'),
  'cp ln install rsync': copies(false),
  mv: copies(true),
  'sed gsed perl': inPlace,
  'sort tree curl': outputOption,
  uniq: (args) => ({ written: parseOptions(args, { valued: '-f -s -w' }).operands.slice(1) }),
  dd: (args) => ({ written: keyed(args, 'of='), read: keyed(args, 'if=') }),
  git,
  kiwi: (args) => ({
    written: /\bsettings (un)?set\b/.test(args.map(leadOf).join(' '))
      ? [{ text: configPath('config.json') }]
      : [],
  }),
};

const CHANGERS = byName(ROWS);

/** Records what a writing command is seen to change, for deny rules and guards. Returns those files. */
export function followChanges(program: string, args: Arg[], scope: Scope): Arg[] {
  const { trace, shell } = scope;
  const { written = [], read = [] } = CHANGERS.get(program)?.(expandGlobs(args, scope), shell.cwd) ?? {};
  for (const file of read) {
    trace.addFile('read', file, shell.cwd, 'operand');
    trace.addSweep(file, shell.cwd, 'all');
  }
  for (const file of written) trace.addFile('write', file, shell.cwd, 'operand');
  return written;
}
