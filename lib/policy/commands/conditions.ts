import { forEachChild, type SyntaxNode } from 'unbash';
import { FILE_TEST } from './read-only/expressions.ts';
import type { Scope } from './trace.ts';
import { expandValue, isPlainNumber } from './words.ts';

/** Follows the inside of `[[ ... ]]`, where a comparison of numbers evaluates its operands. */
export function followTest(node: SyntaxNode, scope: Scope): void {
  scope.trace.spend(1);
  if (node.type === 'TestUnary') {
    const operand = expandValue(node.operand, scope);
    if (node.operator === '-v' && !/^\w+$/.test(node.operand.text))
      scope.trace.addOpaque(`[[ -v ${operand.text} ]]`);
    if (FILE_TEST.test(node.operator)) {
      scope.trace.addFile('read', operand, scope.shell.cwd, operand.unknown ? 'listed' : 'named');
    }
  } else if (node.type === 'TestBinary') {
    for (const side of [node.left, node.right]) {
      expandValue(side, scope);
      const arithmetic = /^-(eq|ne|lt|le|gt|ge)$/.test(node.operator);
      if (arithmetic && !isPlainNumber(side.value, scope))
        scope.trace.addOpaque(`[[ ${side.text} ${node.operator} ]]`);
    }
  } else forEachChild(node, (child) => followTest(child, scope));
}
