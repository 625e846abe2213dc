import type { Part } from './analysis.ts';
import { leadOf } from './options.ts';
import { type Arg, joined, type Shell, type Stream, startingShell, withPositionals } from './shell.ts';
import { block, type Scope } from './trace.ts';

export const SHELLS = /^((ba|da|a|z|k|mk|c|tc|fi|rba)?sh|"?\$\{?(SHELL|BASH|0)\}?"?)$/;
export const INTERPRETERS =
  /^(python[\d.]*|node(js)?|deno|bun|tsx|ts-node|perl|ruby|php|lua(jit)?|Rscript|osascript|pwsh)$/;
const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;
/** What dash, which is often `sh`, reads differently: there `ls &>f rm x` runs rm. */
const BASH_ONLY =
  /&>|\$['"[]|\[\[|\(\(|\{[^{}]*(,|\.\.)|\b(time|function|select|pushd|popd|builtin|echo.*\\)/;
const FORK_LOOP =
  /\bfork(\(\))? while (fork|1|true)|while ?\(?(True|1)\)? ?[:{]\s*(os\.)?fork\b|loop ?\{ ?fork\b/;

/** Follows a script that `part` runs. Returns the states in which it may end. */
function followScript(script: Stream, shell: Shell, stdin: Stream, part: Part, { trace }: Scope): Shell[] {
  if (script.download) block('feeding a download to a shell');
  if (script.text === undefined || script.partial) part.readOnly = false;
  if (script.text === undefined) return [shell];
  const { enclosing } = trace;
  trace.enclosing = [...enclosing, ...part.allowedAs];
  const shells = trace.walker.source(script.text, shell, stdin);
  trace.enclosing = enclosing;
  return shells;
}

function scriptFile(file: Arg | undefined, stdin: Stream): Stream {
  if (!file || STANDARD_INPUT.test(file.text)) return stdin;
  return file.content ?? {};
}

/** A shell's options, in which `+e` counts too and `-c` takes the first operand. */
function parseShell(args: Arg[]): { flags: string; operands: Arg[] } {
  let flags = '';
  let index = 0;
  for (let text = args[0]?.text; text !== undefined && /^[-+]/.test(text); text = args[index]?.text) {
    index++;
    if (text === '--' || text === '-') break;
    flags += text.startsWith('--') ? '?' : text.slice(1);
    if (!/^([-+][a-zA-Z]*[oO]\w*|--rcfile|--init-file)$/.test(text)) continue;
    if (args[index++]?.text !== 'pipefail') flags += '?';
  }
  return { flags, operands: args.slice(index) };
}

export function followShell(
  program: string,
  args: Arg[],
  exported: Map<string, Arg>,
  part: Part,
  scope: Scope,
): void {
  const { flags, operands } = parseShell(args);
  const [first] = operands;
  const inline = flags.includes('c');
  const script = inline
    ? joined(operands.slice(0, 1))
    : scriptFile(flags.includes('s') ? undefined : first, scope.stdin);
  // -n only checks the syntax.
  if (/^[eux]*n[eux]*$/.test(flags)) {
    part.readOnly = false;
    return;
  }
  const followed = program === 'bash' || (program === 'sh' && !BASH_ONLY.test(script.text ?? ''));
  part.readOnly &&= inline && followed && /^[ceuxo]+$/.test(flags);
  const fresh = startingShell(scope.shell.cwd);
  const downloaded = [...scope.shell.variables].filter(([, value]) => value.download);
  const inner = { ...fresh, variables: new Map([...fresh.variables, ...downloaded, ...exported]) };
  followScript(
    script,
    withPositionals(inner, inline ? operands.slice(2) : []),
    inline ? scope.stdin : {},
    part,
    scope,
  );
  part.free = part.readOnly;
}

/** `eval`, `source` and `trap` run text in the shell itself. Undefined for any other program. */
export function followEvaluator(program: string, all: Arg[], part: Part, scope: Scope): Shell[] | undefined {
  if (!/^(eval|source|\.|trap)$/.test(program)) return undefined;
  const { shell, stdin } = scope;
  const args = all[0]?.text === '--' ? all.slice(1) : all;
  part.readOnly = false;
  if (program === 'eval') return followScript(joined(args), shell, stdin, part, scope);
  if (program !== 'trap') return followScript(scriptFile(args[0], stdin), shell, {}, part, scope);
  followScript(joined(args.slice(0, 1)), shell, stdin, part, scope);
  return [shell];
}

/** Other languages are not parsed. This sees only a download that is run, and the well-known fork loops. */
export function interpreterRisk(args: Arg[], stdin: Stream): string | undefined {
  const inline = args.findIndex(({ text }) => /^-\w*[cempr]$|^--eval$/.test(text));
  const code = inline < 0 ? undefined : args[inline + 1];
  if (FORK_LOOP.test(code?.text ?? '')) block('a fork bomb');
  const file = args.find((arg) => !/^-./.test(leadOf(arg)));
  return (code ?? scriptFile(file, stdin)).download ? 'it runs a download' : undefined;
}
