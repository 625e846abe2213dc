import { basename } from 'node:path';
import type { Command, CommandArgument } from 'unbash';
import type { Part } from './analysis.ts';
import { BUILTINS } from './builtins.ts';
import { followChanges } from './changes.ts';
import { parseAws, riskOf } from './dangers.ts';
import { followEvaluator, followShell, INTERPRETERS, interpreterRisk, SHELLS } from './interpreters.ts';
import { exactRule, subcommandRule, wrappedRule } from './offers.ts';
import { leadOf, restOf } from './options.ts';
import { outputOf } from './output.ts';
import { parseGit } from './read-only/git.ts';
import { followReader } from './read-only/index.ts';
import { followRedirects, keepsOutput, mayFail } from './redirects.ts';
import { commandsRunBy } from './runners.ts';
import { noteSavedNames, runsSavedDownload } from './saved.ts';
import { type Arg, pathOf, type Shell, spell } from './shell.ts';
import { block, type Scope } from './trace.ts';
import { assign, assignedValue, isHarmlessExport, isPrivateVariable } from './variables.ts';
import { expandWord } from './words.ts';
import { type Unwrapped, unwrap } from './wrappers.ts';

const DOWNLOADERS = /^(curl|wget2?|fetch|https?|xh|curlie|aria2c|lynx|lwp-request|nc|ncat|netcat|socat)$/;
const SYSTEM_PROGRAM = /^((\/usr)?\/bin\/)?[^/]+$/;
const COMMAND_COST = 10;

/** One simple command, while the wrappers around its program are taken off. */
interface Invocation {
  part: Part;
  exported: Map<string, Arg>;
}

function followWrapped(program: string, inner: Unwrapped, invocation: Invocation, scope: Scope): Shell[] {
  const { part, exported } = invocation;
  part.readOnly &&= inner.plain;
  if (inner.raises) part.risk = `it uses ${program}`;
  for (const assignment of inner.assignments) {
    const [name = ''] = leadOf(assignment).split('=');
    exported.set(name, restOf(assignment, name.length + 1));
    part.readOnly &&= isHarmlessExport(name, restOf(assignment, name.length + 1));
  }
  const shell = inner.folder ? { ...scope.shell, cwd: pathOf(inner.folder, scope.shell.cwd) } : scope.shell;
  if (inner.folder) scope.trace.addFile('read', inner.folder, scope.shell.cwd, 'named');
  const shells = scope.trace.nested(() => followProgram(inner.command, invocation, { ...scope, shell }));
  // The others start a process, in which `cd` changes nothing for the shell.
  return program === 'command' || program === 'builtin' ? shells : [scope.shell];
}

function followExternal(program: string, words: Arg[], invocation: Invocation, scope: Scope): void {
  const { part } = invocation;
  const args = words.slice(1);
  const rule = part.readOnly ? subcommandRule(program, words) : wrappedRule(part.text, program, words);
  if (DOWNLOADERS.test(program)) {
    scope.trace.downloads++;
    noteSavedNames(
      args.map(({ text }) => text).filter((text) => !/^-\w*$/.test(text)),
      scope,
    );
  }
  if (program === 'aws') part.awsService = parseAws(args).service;
  if (program === 'git') {
    const git = parseGit(args, scope.shell.cwd);
    part.deniedAs.push(spell([{ text: `git ${git.subcommand}` }, ...git.args]));
  }
  if (!followReader(program, args, scope)) {
    part.readOnly = false;
    const risk = INTERPRETERS.test(program) ? interpreterRisk(args, scope.stdin) : undefined;
    const written = followChanges(program, args, scope);
    if (scope.stdin.download) noteSavedNames(written.map(leadOf), scope);
    const harm = riskOf(program, args, written, scope);
    part.risk ??= risk ?? harm;
    for (const command of commandsRunBy(program, args))
      scope.trace.nested(() => followProgram(command, invocation, scope));
  }
  // Further arguments to find or fd can start another command. To a runner they cannot.
  const inner = /^(find|fd|fdfind)$/.test(program) ? undefined : part.rule;
  part.rule = part.risk || program === 'find' ? undefined : (rule ?? inner);
}

function followProgram(words: Arg[], invocation: Invocation, scope: Scope): Shell[] {
  const { part, exported } = invocation;
  const [name, ...args] = words;
  if (!name) return [scope.shell];
  if (name.download) block('running a download as a command');
  // macOS finds RM as well as rm.
  const program = basename(name.text).toLowerCase();
  const spelling = spell(words);
  scope.trace.spend(spelling.length);
  // While nothing around it has had an effect of its own, a rule for the inner command covers the whole.
  (part.readOnly ? part.allowedAs : part.deniedAs).push(spelling);
  part.deniedAs.push(spell([{ text: program }, ...args]));
  const genuine = !name.unknown && SYSTEM_PROGRAM.test(name.text) && name.text.endsWith(program);

  if (runsSavedDownload(program, words, scope)) part.risk ??= 'it runs a download';

  const inner = unwrap(program, args, scope.stdin);
  if (inner) part.readOnly &&= genuine;
  if (inner) return followWrapped(program, inner, invocation, scope);
  const builtin = BUILTINS.get(name.text)?.(args, scope);
  if (builtin) {
    part.readOnly &&= builtin.harmless;
    part.free = part.readOnly;
    return builtin.shells;
  }
  const evaluated = followEvaluator(name.text, args, part, scope);
  if (evaluated) return evaluated;
  if (SHELLS.test(program) || SHELLS.test(name.text)) followShell(program, args, exported, part, scope);
  else followExternal(program, words, invocation, scope);
  part.readOnly &&= genuine;
  return [scope.shell];
}

function expandArgument(argument: CommandArgument, scope: Scope): Arg[] {
  if (argument.type === 'Word') return expandWord(argument, scope);
  const { text, unknown, download } = assignedValue(argument, scope);
  const start = `${argument.name}=`;
  return [{ text: start + text, unknown: unknown && { lead: start + unknown.lead }, download }];
}

/** In `curl URL > >(sh)` the download is the input of what runs inside the parentheses. */
function downloadsIntoSubstitution({ name, suffix }: Command): boolean {
  const words = [name, ...suffix.map((each) => (each.type === 'Redirect' ? each.target : each))];
  const texts = words.map((word) => (word?.type === 'Word' ? word.value : ''));
  return (
    texts.some((text) => text.startsWith('>(')) && texts.some((text) => DOWNLOADERS.test(basename(text)))
  );
}

/** Follows one simple command from one state. Returns the states in which it may leave the shell. */
export function followCommand(command: Command, scope: Scope): Shell[] {
  const { trace } = scope;
  trace.spend(COMMAND_COST);
  const before = scope.shell;
  const typed = command.name ? [command.name, ...command.args] : [];
  const assignments = command.prefix.filter((each) => each.type === 'Assignment');
  const text = [...assignments, ...typed].map((each) => each.text).join(' ');
  const inherited = scope.stdin;
  if (downloadsIntoSubstitution(command)) scope.stdin = { download: true };
  const words = typed.flatMap((word) => expandArgument(word, scope));
  const redirected = followRedirects(command.redirects, scope);
  const stdin = redirected === scope.stdin ? inherited : redirected;

  const part: Part = { text, allowedAs: [text], deniedAs: [], readOnly: true };
  const exported = new Map<string, Arg>();
  for (const assignment of assignments) {
    const { name } = assignment;
    const value = assignedValue(assignment, scope);
    if (words.length) exported.set(name, value);
    else scope.shell = assign(scope, name, value);
    const forRead = name === 'IFS' && words[0]?.text === 'read';
    part.readOnly &&= forRead || isHarmlessExport(name, value) || (!words.length && isPrivateVariable(name));
  }
  if (stdin.download || words.some((word) => word.download || word.content?.download)) trace.downloads++;

  const [name, ...args] = words;
  const { downloads } = trace;
  const shells = followProgram(words, { part, exported }, { ...scope, stdin });
  if (trace.downloads > downloads)
    noteSavedNames(
      command.redirects.flatMap((each) => (each.type === 'Redirect' && each.target?.value) || []),
      scope,
    );
  if (name) shells.push(...trace.walker.call(name.text, args, scope.shell, stdin));
  // A name that an expansion supplies is never vouched for, even when its value is known.
  if (name && /[$`*?]/.test(command.name?.text ?? '')) part.readOnly = false;
  part.rule ??= exactRule(text, words);
  if (name || !part.readOnly) trace.addPart({ ...part, free: part.free && part.readOnly });
  trace.printed = keepsOutput(command.redirects) ? outputOf(words, { ...scope, stdin }) : {};
  return mayFail(command.redirects) ? [...shells, { ...before, succeeded: false }] : shells;
}
