import { stripControls } from '../../base/text/controls.ts';
import { cells, hang, type Row, rule, spaces } from './cells.ts';
import { highlight } from './highlight.ts';
import { inline } from './inline.ts';
import type { Lines, Sheet } from './sheet.ts';
import { isDivider, isTableLine, measureTable, tableRows } from './table.ts';
import { STYLE, SYMBOL } from './theme.ts';

interface Fence {
  marker: string;
  language: string;
}

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})\s*([^\s`]*)/;
/** Columns are as wide as the first lines of their table need. */
const TABLE_LINES = 60;

function fenceAfter(line: string, open: Fence | undefined): Fence | undefined {
  const [, marker, language = ''] = FENCE.exec(line) ?? [];
  if (!marker) return open;
  if (!open) return { marker, language };
  return marker.startsWith(open.marker) && !language ? undefined : open;
}

/**
 * Markdown that is drawn a line at a time. All that a line needs from those above it is the code fence
 * that is open, so a streaming reply is never parsed again from its start.
 */
export class Markdown implements Sheet {
  /** The fence that is open at the start of each line, as far as it has been needed. */
  private readonly fences: (Fence | undefined)[] = [undefined];
  private table = { key: '', widths: [] as number[] };

  constructor(private readonly lines: Lines) {}

  get length(): number {
    return this.lines.length;
  }

  rows(index: number, width: number): Row[] {
    const line = this.line(index);
    const fence = this.fenceAt(index);
    if (fenceAfter(line, fence) !== fence) return [];
    // A block with no language is output or a message, whose words should stay whole.
    if (fence) return hang(spaces(2), highlight(line, fence.language), width, fence.language !== '');
    return (isTableLine(line) && this.tableRows(index, width)) || prose(line, width);
  }

  private line(index: number): string {
    return stripControls(this.lines.at(index));
  }

  private fenceAt(index: number): Fence | undefined {
    for (let known = this.fences.length - 1; known < index; known++)
      this.fences.push(fenceAfter(this.lines.at(known), this.fences[known]));
    return this.fences[index];
  }

  private tableRows(index: number, width: number): Row[] | undefined {
    let start = index;
    while (index - start < TABLE_LINES && isTableLine(this.lines.at(start - 1))) start--;
    // Deep in a long table, each stretch of lines is measured by itself.
    if (index - start === TABLE_LINES) start = index - (index % TABLE_LINES);
    const lines: string[] = [];
    while (lines.length < TABLE_LINES && isTableLine(this.lines.at(start + lines.length)))
      lines.push(this.line(start + lines.length));
    const key = lines.join('\n');
    if (key !== this.table.key) this.table = { key, widths: measureTable(lines) };
    return tableRows(this.line(index), isDivider(this.lines.at(index + 1)), this.table.widths, width);
  }
}

function prose(line: string, width: number): Row[] {
  const heading = /^#{1,6} +(.*)/.exec(line);
  if (heading) return hang([], inline(heading[1] ?? '', STYLE.heading), width);
  if (/^ *([-*_])( *\1){2,} *$/.test(line)) return [rule(width)];
  const quote = /^ *>[> ]*(.*)/.exec(line);
  if (quote)
    return prose(quote[1] ?? '', width - 2).map((row) => [...cells(`${SYMBOL.bar} `, STYLE.muted), ...row]);
  const [start = '', margin = '', bullet, number] = /^( *)(?:([-*+]) +|(\d{1,3}[.)]) +)?/.exec(line) ?? [];
  const marker = bullet ? `${SYMBOL.bullet} ` : number ? `${number} ` : '';
  const lead = [...spaces(Math.min(margin.length, Math.floor(width / 3))), ...cells(marker, STYLE.code)];
  return hang(lead, inline(line.slice(start.length)), width);
}
