import {
  type AndOr,
  type Case,
  type If,
  type Pipeline,
  parse,
  type Statement,
  type SyntaxNode,
} from 'unbash';
import { followCommand } from './command.ts';
import { followTest } from './conditions.ts';
import { catchingJumps, followFor, repeat } from './loops.ts';
import { followRedirects, mayFail } from './redirects.ts';
import { type Arg, merge, type Shell, type Stream, unsettled, withPositionals } from './shell.ts';
import { block, refuseNesting, type Scope, Trace, type Walker } from './trace.ts';
import { expandValue, followInside } from './words.ts';

/** More than any quoted text leaves open. The parser's time grows with the square of this number. */
const MAX_UNCLOSED = 500;

export function parseScript(text: string): SyntaxNode {
  let open = 0;
  for (const [mark] of text.matchAll(/[$<>]\(|\)/g)) open = mark === ')' ? Math.max(0, open - 1) : open + 1;
  return open > MAX_UNCLOSED ? refuseNesting() : parse(text);
}

/** The states in which the last command may have had this result. */
const after = (shells: Shell[], succeeded: boolean): Shell[] =>
  shells.filter((shell) => shell.succeeded !== !succeeded).map((shell) => ({ ...shell, succeeded }));

/** Follows a script through every state that the shell could be in, and leaves what it finds in `trace`. */
export class ScriptWalker implements Walker {
  readonly trace: Trace;
  private readonly functions = new Map<string, SyntaxNode>();
  private readonly running: string[] = [];
  /** The running functions that were called again, in order. */
  private readonly recursions: string[] = [];

  constructor(project: string, unset: string[], hasPrivateTmp: boolean) {
    this.trace = new Trace(this, project, new Set(unset), hasPrivateTmp);
  }

  source(text: string, shell: Shell, stdin: Stream): Shell[] {
    this.trace.spend(text.length * 8);
    return this.trace.nested(() => this.node(parseScript(text), [shell], stdin));
  }

  capture(node: SyntaxNode, shell: Shell, stdin: Stream): Stream {
    const { trace } = this;
    const { downloads, jumps } = trace;
    trace.jumps = [];
    if (node.type === 'Script') trace.nested(() => this.node(node, [shell], stdin));
    else this.node(node, [shell], stdin);
    trace.jumps = jumps;
    const only = node.type === 'Script' && node.commands.length === 1 ? node.commands[0]?.command : node;
    return { ...(only?.type === 'Command' && trace.printed), download: trace.downloads > downloads };
  }

  call(name: string, args: Arg[], shell: Shell, stdin: Stream): Shell[] {
    const body = this.functions.get(name);
    if (!body) return [];
    if (this.running.includes(name)) {
      this.recursions.push(name);
      return [];
    }
    this.running.push(name);
    const shells = catchingJumps(this.trace, () => this.node(body, [withPositionals(shell, args)], stdin));
    this.running.pop();
    return shells.map((each) => withPositionals(each, []));
  }

  node(node: SyntaxNode, shells: Shell[], stdin: Stream): Shell[] {
    const { trace } = this;
    for (const shell of shells) trace.spend(shell.variables.size * shells.length);
    const each = (follow: (scope: Scope) => Shell[]): Shell[] =>
      merge(unsettled(shells).flatMap((shell) => follow({ trace, shell, stdin })));
    switch (node.type) {
      case 'Script':
      case 'CompoundList':
        if (node.type === 'Script' && node.errors?.length) {
          if (node.errors.some(({ message }) => message.includes('nesting depth'))) refuseNesting();
          trace.addOpaque('the command line', `it does not parse: ${node.errors[0]?.message}`);
        }
        return this.list(node.commands, shells, stdin);
      case 'Command':
        return each((scope) => followCommand(node, scope));
      case 'AndOr':
        return this.chain(node, shells, stdin);
      case 'Pipeline':
        return each((scope) => this.pipeline(node, scope));
      case 'Redirected':
        return each((scope) => {
          const input = followRedirects(node.redirects, scope);
          return [
            ...this.node(node.command, [scope.shell], input),
            ...(mayFail(node.redirects) ? [scope.shell] : []),
          ];
        });
      case 'Function':
        trace.addOpaque(`${node.name.text}()`);
        this.functions.set(node.name.value, node.body);
        // Followed here too, as a trap or a variable may be what calls it.
        for (const shell of shells) this.call(node.name.value, [], shell, stdin);
        return unsettled(shells);
      default:
        return trace.nested(() => each((scope) => this.compound(node, scope)));
    }
  }

  private compound(node: SyntaxNode, scope: Scope): Shell[] {
    const { trace, shell, stdin } = scope;
    switch (node.type) {
      case 'BraceGroup':
        return this.node(node.body, [shell], stdin);
      case 'Subshell':
      case 'Coproc':
        if (node.type === 'Coproc') trace.addOpaque('coproc');
        this.capture(node.body, shell, stdin);
        return [shell];
      case 'If':
        return this.choice(node, scope);
      case 'Case':
        return this.cases(node, scope);
      case 'For':
      case 'Select':
        return followFor(node, scope);
      case 'While':
        return repeat(trace, [shell], (shells) => {
          const tested = this.node(node.clause, shells, stdin);
          return [...tested, ...this.node(node.body, tested.length ? tested : shells, stdin)];
        });
      case 'ArithmeticFor':
        trace.addOpaque('for ((...))');
        for (const part of [node.initialize, node.test, node.update]) {
          if (part)
            followInside({ type: 'ArithmeticGroup', pos: part.pos, end: part.end, expression: part }, scope);
        }
        return repeat(trace, [scope.shell], (shells) => this.node(node.body, shells, stdin));
      case 'TestCommand':
        followTest(node, scope);
        return [scope.shell];
      default:
        followInside(node, scope);
        return [scope.shell];
    }
  }

  /** What cannot be reached is followed all the same: a blocked command is blocked at every position. */
  private branch(node: SyntaxNode, reaching: Shell[], otherwise: Shell[], stdin: Stream): Shell[] {
    const shells = this.node(node, reaching.length ? reaching : otherwise, stdin);
    return reaching.length ? shells : [];
  }

  private list(statements: readonly Statement[], start: Shell[], stdin: Stream): Shell[] {
    let shells = start;
    let last = start;
    for (const { command, background } of statements) {
      const recursions = this.recursions.length;
      const ended = this.branch(command, shells, last, stdin);
      if (background && this.recursedSince(recursions)) block('a fork bomb');
      shells = background ? unsettled(shells) : ended;
      if (shells.length) last = shells;
    }
    return shells;
  }

  private chain({ commands, operators }: AndOr, start: Shell[], stdin: Stream): Shell[] {
    return commands.reduce((shells, command, index) => {
      if (index === 0) return this.node(command, shells, stdin);
      const onSuccess = operators[index - 1] === '&&';
      const ran = this.branch(command, after(shells, onSuccess), shells.length ? shells : start, stdin);
      return merge([...after(shells, !onSuccess), ...ran]);
    }, start);
  }

  private pipeline({ commands }: Pipeline, { shell, stdin }: Scope): Shell[] {
    const [only] = commands;
    if (only && commands.length === 1) return unsettled(this.node(only, [shell], stdin));
    let input = stdin;
    let recursing = 0;
    for (const command of commands) {
      const recursions = this.recursions.length;
      input = this.capture(command, shell, input);
      if (this.recursedSince(recursions) && ++recursing > 1) block('a fork bomb');
    }
    return [shell];
  }

  private recursedSince(count: number): boolean {
    return this.recursions.slice(count).some((name) => this.running.includes(name));
  }

  private choice(node: If, { shell, stdin }: Scope): Shell[] {
    const ended: Shell[] = [];
    let untaken = [shell];
    for (const arm of [node, ...node.elif]) {
      const tested = this.branch(arm.clause, untaken, [shell], stdin);
      ended.push(...this.branch(arm.then, after(tested, true), [shell], stdin));
      untaken = after(tested, false);
    }
    return unsettled([...ended, ...(node.else ? this.branch(node.else, untaken, [shell], stdin) : untaken)]);
  }

  private cases({ word, items }: Case, scope: Scope): Shell[] {
    for (const each of [word, ...items.flatMap((item) => item.pattern)]) expandValue(each, scope);
    const ended = [scope.shell];
    let fallen: Shell[] = [];
    for (const { body, terminator } of items) {
      const shells = this.node(body, merge([scope.shell, ...fallen]), scope.stdin);
      if (terminator !== ';;') fallen = merge([...fallen, ...shells]);
      ended.push(...shells);
    }
    return unsettled(ended);
  }
}
