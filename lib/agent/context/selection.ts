import { orElse } from '../../base/errors.ts';
import type { Selection } from '../../protocol/messages.ts';
import type { ToolContext } from '../../tools/tool.ts';
import { splitLines, withoutEnd } from '../../workspace/lines/split.ts';

async function enclosing({ path, startLine, endLine }: Selection, context: ToolContext): Promise<string[]> {
  if (!path) return [];
  const { findSymbols } = await import('../../tools/code/symbols.ts');
  // Some languages have no outline.
  const symbols = await findSymbols({ operation: 'symbols', path }, context, Infinity).catch(orElse([]));
  const inner = symbols.findLast(({ line, endLine: last }) => line <= startLine && endLine <= last);
  return inner ? [`[In lines ${inner.line}-${inner.endLine}, ${inner.text}]`] : [];
}

/** Numbered as read_file's lines are, with the function or class that holds it. */
export async function describeSelection(selection: Selection, context: ToolContext): Promise<string> {
  const rows = splitLines(selection.text).map(
    (line, at) => `${selection.startLine + at}\t${withoutEnd(line)}`,
  );
  return [...rows, ...(await enclosing(selection, context))].join('\n');
}
