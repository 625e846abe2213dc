// Big projects and long conversations.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import {
  interleave,
  kiwiWith,
  median,
  ms,
  type Place,
  place,
  row,
  runAgent,
  timeCommand,
  times,
  write,
} from './rig.ts';

export async function measureSearch() {
  const where = place();
  for (let folder = 0; folder < 1000; folder++) {
    const file = (index: number) => {
      const isRare = index === 7 && folder % 25 === 0;
      return [
        `part${folder % 30}/unit${folder}/file${index}.${isRare ? 'lua' : index ? 'ts' : 'md'}`,
        `const value = ${index};\n${isRare ? 'needle();\n' : ''}`,
      ];
    };
    write(where.cwd, Object.fromEntries(Array.from({ length: 100 }, (_, index) => file(index))));
  }
  execFileSync('git', ['init', '-q'], where);
  const searches = [
    {
      call: { name: 'grep', input: { pattern: 'needle' } },
      bare: ['-in', 'needle', '.'],
      found: 'needle();',
      matches: '40',
    },
    {
      call: { name: 'glob', input: { pattern: '**/*.lua' } },
      bare: ['--files', '-g', '**/*.lua'],
      found: 'file7.lua',
      matches: '40',
    },
    {
      call: { name: 'glob', input: { pattern: '**/*.md' } },
      bare: ['--files', '-g', '**/*.md'],
      found: 'file0.md',
      matches: '1,000',
    },
  ];
  for (const { call, bare, found, matches } of searches) {
    const runs = await interleave([
      async () => (await runAgent(where, kiwiWith(), [call], found)).steps[0],
      () => timeCommand([rgPath, ...bare], where),
    ]);
    const [own, rg] = runs.map(median);
    row(
      `\`${call.name}\` on 100,000 files, ${matches} matches`,
      `${ms(own)}; bare \`rg\` ${ms(rg)} (${times(own, rg)})`,
      '1.3x',
      own <= 1.3 * rg,
    );
  }
}

/** Saves a conversation of `turns` turns, each a prompt and an answer of `lines` lines. Returns how to restore it. */
export async function saveConversation(where: Place, turns: number, lines: number) {
  await runAgent(where, kiwiWith(), []);
  const path = join(
    where.home,
    execFileSync('find', ['.local/share', '-name', '*.jsonl'], { cwd: where.home, encoding: 'utf8' }).trim(),
  );
  const answer = 'Some **bold** words and `code` in a line.\n'.repeat(lines).trim();
  const item = (id: number, kind: string, body: string) => ({
    type: 'item',
    item: { id, kind, title: '', state: 'done', body },
  });
  const records = Array.from({ length: turns }, (_, index) => [
    { type: 'turn', turn: index + 2, prompt: `prompt ${index}` },
    item(2 * index + 10, 'user', `prompt ${index}`),
    { type: 'queue', content: [{ type: 'text', text: `prompt ${index}` }] },
    { type: 'deliver' },
    item(2 * index + 11, 'text', answer),
    { type: 'reply', content: [{ type: 'text', text: answer }], tokens: 1000 },
  ]);
  const log =
    readFileSync(path, 'utf8') +
    records
      .flat()
      .map((record) => `${JSON.stringify(record)}\n`)
      .join('');
  const restore = () => writeFileSync(path, log);
  restore();
  return restore;
}

export async function measureResume() {
  const jobs = [];
  for (const turns of [500, 5000]) {
    const where = place();
    const restore = await saveConversation(where, turns, 10);
    jobs.push(() => {
      restore();
      return runAgent(where, kiwiWith('--continue'), [], `prompt ${turns - 1}`);
    });
  }
  const [short, long] = (await interleave(jobs)).map((runs) => ({
    time: median(runs.map(({ first }) => first)),
    memory: median(runs.map(({ memory }) => memory)),
  }));
  row(
    'Resuming 10,000 messages, against 1,000',
    `${ms(long.time)} against ${ms(short.time)} (${times(long.time, short.time)}); ${long.memory.toFixed(0)} against ${short.memory.toFixed(0)} MiB (${times(long.memory, short.memory)})`,
    '12x',
    long.time <= 12 * short.time && long.memory <= 12 * short.memory,
  );
}
