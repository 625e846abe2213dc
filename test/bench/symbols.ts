// `code symbols` in a big project.
import { execFileSync } from 'node:child_process';
import { interleave, kiwiWith, median, ms, place, row, runAgent, write } from './rig.ts';

export async function measureSymbols() {
  const where = place();
  for (let folder = 0; folder < 200; folder++) {
    const declare = (name: string) => `export function ${name}(input: string) {\n  return input.length;\n}\n`;
    const file = (index: number) => [
      `part${folder}/file${index}.ts`,
      ['load', 'save', 'check', 'show', 'drop'].map((verb) => declare(`${verb}_${folder}_${index}`)).join(''),
    ];
    write(where.cwd, Object.fromEntries(Array.from({ length: 100 }, (_, index) => file(index))));
  }
  execFileSync('git', ['init', '-q'], where);
  const queries = [
    { kind: 'one name', query: 'check_199_99', found: 'function check_199_99' },
    { kind: 'a name in every file', query: 'check', found: 'Cut at 300' },
    { kind: 'no query', query: undefined, found: 'Cut at 300' },
  ];
  for (const { kind, query, found } of queries) {
    const call = { name: 'code', input: { operation: 'symbols', query } };
    const [runs] = await interleave([
      async () => (await runAgent(where, kiwiWith(), [call], found)).steps[0],
    ]);
    row(`\`code symbols\` on 20,000 files, ${kind}`, ms(median(runs)), ms(1000), median(runs) <= 1000);
  }
}
