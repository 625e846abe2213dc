import { head } from './clip.ts';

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
