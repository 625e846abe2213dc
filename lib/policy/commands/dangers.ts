import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { isInside } from '../../base/project-dirs.ts';
import { entryPath, exists, realPath, withRealPath } from '../../base/real-path.ts';
import { isReadOnlyAwsCall } from '../aws.ts';
import { fold } from '../paths/spelling.ts';
import { expandGlobs, globBase } from './globs.ts';
import { has, leadOf, type Parsed, parseOptions } from './options.ts';
import { parseFind } from './read-only/expressions.ts';
import { parseGit } from './read-only/git.ts';
import { type Arg, pathOf } from './shell.ts';
import { block, type Scope } from './trace.ts';

/** Whatever else is below /dev may be a disk. */
const NOT_A_DISK =
  /^\/dev\/(null|zero|full|u?random|std(in|out|err)|console|kmsg|tty.*|(fd|pts|shm|tcp|udp|mqueue)\/.*)$/;
const MAKES_FILE_SYSTEM = /^(mkfs(\..+)?|mke2fs|mkdosfs|mkntfs|mkswap|newfs(_.+)?)$/;
/** `*`, `.*`, `.[!.]*` and the like. */
const EVERY_ENTRY = /^\\?\.?(\[[!^]\\?\.\])?\?*\*[*?]*$/;
const WRITES_CONTENT = /^(dd|tee|cp|shred)$/;
const AWS_VALUED =
  '--region --profile --output --query --endpoint-url --color --ca-bundle --cli-read-timeout --cli-connect-timeout';

export function isDisk(arg: Arg, cwd: string | undefined): boolean {
  const path = pathOf({ text: leadOf(arg) }, cwd);
  if (path === undefined || (arg.unknown && !leadOf(arg))) return false;
  const typed = resolve(arg.unknown ? `${path}_` : path);
  if (NOT_A_DISK.test(typed)) return false;
  return [typed, realPath(path)].some((each) => each.startsWith('/dev/') && !NOT_A_DISK.test(each));
}

/** What removing `path` takes away: a link itself, unless a slash leads through it. */
function removed(path: string): string {
  return /\/\.{0,2}$/.test(path) ? realPath(path) : entryPath(path);
}

function blockIfVital(tree: string): void {
  if (tree === '/') block('recursive removal of /');
  if (withRealPath(homedir()).some((home) => isInside(fold(tree), fold(home))))
    block('recursive removal of the home folder');
}

/** Blocks the removal of / or home, and says why any other needs asking. */
function treeRisk(targets: Arg[], scope: Scope): string | undefined {
  const { cwd } = scope.shell;
  const project = realPath(scope.trace.project);
  for (const { pattern } of targets) {
    const { folder, rest } = globBase(pattern ?? '');
    const path = pathOf(folder, cwd);
    const everything = EVERY_ENTRY.test(rest.replace(/(\/\*+)*\/*$/, ''));
    if (path !== undefined && everything) blockIfVital(realPath(path));
  }
  let risk: string | undefined;
  for (const target of expandGlobs(targets, scope).filter(({ text }) => text)) {
    const path = pathOf(target, cwd);
    const tree = path === undefined ? undefined : removed(path);
    if (tree === undefined) risk ??= 'it removes a tree that is known only when it runs';
    else {
      blockIfVital(tree);
      if (tree === project) risk = 'it removes the whole project';
      else if (!isInside(project, tree) && !scope.trace.isScratch(tree))
        risk = 'it removes a tree outside the project';
    }
  }
  return risk;
}

/** What find's `{}` stands for: everything in a root, or something in it. */
export function foundIn(root: Arg, selectsAll: boolean): Arg {
  return root.unknown || selectsAll ? root : { ...root, text: `${root.text}/{}`, pattern: undefined };
}

/** `rsync --delete` removes from its target what the source lacks. */
function mirrorRisk(args: Arg[], scope: Scope): string | undefined {
  const filters = '-f --exclude --include --filter --exclude-from --include-from --files-from';
  const parsed = parseOptions(args, { valued: `-e --rsh ${filters}` });
  const [target, source] = parsed.operands.toReversed();
  const deletes = parsed.options.some(({ name }) => name.startsWith('--del')) && !has(parsed, '-n --dry-run');
  if (!deletes || !target || !source) return undefined;
  return treeRisk([foundIn(target, /(^\.|\/\.?)$/.test(source.text) && !has(parsed, filters))], scope);
}

const DISCARDS: Record<string, (parsed: Parsed, isFile: (arg: Arg) => boolean) => boolean> = {
  reset: (parsed) => has(parsed, '--hard --merge'),
  clean: (parsed) => !has(parsed, '-n --dry-run'),
  restore: (parsed) => !has(parsed, '-S --staged') || has(parsed, '-W --worktree'),
  checkout: (parsed, isFile) =>
    has(parsed, '-f -p --force --patch --ours --theirs --pathspec-from-file') ||
    parsed.operands.length > 1 ||
    (!has(parsed, '-b -B') && parsed.operands.some(isFile)),
  switch: (parsed) => has(parsed, '-f --force --discard-changes'),
  stash: ({ operands }) => /^(drop|clear)$/.test(operands[0]?.text ?? ''),
  branch: (parsed) => has(parsed, '-D') || (has(parsed, '-d --delete') && has(parsed, '-f --force')),
  rm: (parsed) => has(parsed, '-f --force') && !has(parsed, '--cached'),
  worktree: (parsed) => parsed.operands[0]?.text === 'remove' && has(parsed, '-f --force'),
  reflog: ({ operands }) => /^(expire|delete|drop)$/.test(operands[0]?.text ?? ''),
  'checkout-index': (parsed) => has(parsed, '-f --force'),
  'read-tree': (parsed) => has(parsed, '--reset') && has(parsed, '-u'),
};

/** Whether some arguments would make this subcommand one that `work` asks about. */
export const gitCanHarm = (subcommand: string): boolean =>
  subcommand === 'push' || Object.hasOwn(DISCARDS, subcommand);

function gitRisk(words: Arg[], scope: Scope): string | undefined {
  const { subcommand, args, cwd } = parseGit(words, scope.shell.cwd);
  if (!gitCanHarm(subcommand)) return undefined;
  const parsed = parseOptions(args, { valued: '-b -B -c -C -e -m -o -s --source --exclude --message' });
  if (subcommand === 'push') {
    const refspec = (start: string): boolean => parsed.operands.some((arg) => leadOf(arg).startsWith(start));
    if (has(parsed, '-f --force --force-with-lease --mirror') || refspec('+')) return 'it force-pushes';
    return has(parsed, '-d --delete --prune') || refspec(':') ? 'it deletes a remote branch' : undefined;
  }
  const dashes = args.slice(0, -1).some(({ text }) => text === '--');
  const isFile = (arg: Arg): boolean => dashes || /^:|[*?]/.test(arg.text) || exists(pathOf(arg, cwd) ?? '');
  return DISCARDS[subcommand]?.(parsed, isFile) ? 'it discards git changes' : undefined;
}

export function parseAws(args: Arg[]): { service?: string; changes: boolean } {
  const [service, operation] = parseOptions(args, { valued: AWS_VALUED }).operands.map(({ text }) => text);
  const idle = service === undefined || operation === undefined || args.at(-1)?.text === 'help';
  return { service, changes: !idle && !isReadOnlyAwsCall(service, operation, args.map(leadOf)) };
}

/**
 * Throws for what is blocked in every mode, and otherwise says why `work` should ask, if it should.
 * `written` are the files that the command is seen to change.
 */
export function riskOf(program: string, args: Arg[], written: Arg[], scope: Scope): string | undefined {
  const namesDisk = (among: Arg[]): boolean => among.some((arg) => isDisk(arg, scope.shell.cwd));
  if (WRITES_CONTENT.test(program) && namesDisk(written)) block(`${program} onto a disk`);
  if (MAKES_FILE_SYSTEM.test(program) && namesDisk(args)) block(`${program} on a block device`);
  if (program === 'git') return gitRisk(args, scope);
  if (program === 'aws') return parseAws(args).changes ? 'it is not a read-only AWS call' : undefined;
  if (program === 'rsync') return mirrorRisk(args, scope);
  if (program === 'find') {
    const { roots, tests, commands, selectsAll } = parseFind(args);
    const removes = commands.some(([name]) => /^(g?rm|unlink|shred)$/.test(basename(name?.text ?? '')));
    if (!removes && !tests.some(({ text }) => text === '-delete')) return undefined;
    return treeRisk(
      roots.map((root) => foundIn(root, selectsAll)),
      scope,
    );
  }
  if (program !== 'rm' && program !== 'grm') return undefined;
  const parsed = parseOptions(args);
  if (has(parsed, '-r -R --recursive')) return treeRisk(parsed.operands, scope);
  // An unknown word could be -r.
  return parsed.unsure
    ? treeRisk(
        parsed.operands.filter((arg) => !arg.unknown),
        scope,
      )
    : undefined;
}
