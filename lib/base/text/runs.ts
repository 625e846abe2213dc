import { head, MAX_LINE_LENGTH } from './clip.ts';

/** Runs of at most `length` characters, which end at the most natural place in their second half. */
export function runsOf(text: string, length: number): string[] {
  const runs: string[] = [];
  for (let start = 0; start < text.length; ) {
    let run = head(text.slice(start, start + length + 1), length);
    if (start + run.length < text.length) {
      const ends = ['\n', '. ', '。', ' ', ',', '>'].map((mark) => run.lastIndexOf(mark) + mark.length);
      run = run.slice(
        0,
        ends.find((end) => end > length / 2),
      );
    }
    runs.push(run);
    start += run.length;
  }
  return runs;
}

/** Breaks only between values, so that it still parses. Parsing and printing it again would round large ids. */
function jsonRuns(line: string): string[] {
  const runs = [''];
  for (const [token] of line.matchAll(/"(?:[^"\\]+|\\.)*"?|[^",]+|,/g))
    if (`${runs.at(-1)}${token}`.length > MAX_LINE_LENGTH) runs.push(token);
    else runs[runs.length - 1] += token;
  return runs;
}

/** A result's lines are cut at a limit, which would lose most of a long paragraph or of minified JSON. */
export function wrapLongLines(text: string): string {
  const wrap = (line: string): string[] =>
    (/^\s*[[{]/.test(line) ? jsonRuns(line) : [line]).flatMap((run) => runsOf(run, MAX_LINE_LENGTH));
  return text
    .split('\n')
    .flatMap((line) => (line.length > MAX_LINE_LENGTH ? wrap(line) : line))
    .join('\n');
}
