import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bash, gate } from '../../support/policy.ts';

const samples = readFileSync(new URL('../../cases/commands.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const commandOf = (kind: string) =>
  fc.constantFrom(...samples.filter((sample) => sample.class === kind).map(({ command }) => command));

const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
const wrappers = fc.array(
  fc.constantFrom<(command: string) => string>(
    (command) => `ls && {\n${command}\n}`,
    (command) => `${command}\npwd`,
    (command) => `true || (\n${command}\n)`,
    (command) => `{\n${command}\n} 2>/dev/null | head`,
    (command) => `{\n${command}\n} &`,
    (command) => `echo "$(\n${command}\n)"`,
    (command) => `x=$(\n${command}\n)`,
    (command) => `cat <(\n${command}\n)`,
    (command) => `if true; then\n${command}\nfi`,
    (command) => `for i in 1 2; do\n${command}\ndone`,
    (command) => `while false; do\n${command}\ndone`,
    (command) => `case a in a)\n${command}\n;; esac`,
    (command) => `wrapped() {\n${command}\n}; wrapped`,
    (command) => `bash -c ${quoted(command)}`,
    (command) => `env LANG=C timeout 5 sh -c ${quoted(command)}`,
    (command) => `sudo nice bash -ec ${quoted(command)}`,
    (command) => `ls | xargs sh -c ${quoted(command)}`,
    (command) => `command eval ${quoted(command)}`,
  ),
  { minLength: 1, maxLength: 4 },
);
const RUNS = { seed: 20261225, numRuns: 500 };

test('wrapping or chaining never makes a writing command read-only', () => {
  const box = gate();
  const property = fc.property(commandOf('writes'), wrappers, (command, wraps) => {
    const line = wraps.reduce((inner, wrap) => wrap(inner), command);
    expect(box.decide(bash(line), { mode: 'plan' }), line).toMatchObject({
      class: 'writes',
      decision: 'deny',
    });
  });
  fc.assert(property, RUNS);
});

test('wrapping or chaining never lets a blocked command through', () => {
  const box = gate();
  const property = fc.property(commandOf('blocked'), wrappers, (command, wraps) => {
    const line = wraps.reduce((inner, wrap) => wrap(inner), command);
    const { decision, reason } = box.decide(bash(line), { flags: { yolo: true }, allowedTools: ['*'] });
    expect([decision, reason], line).toEqual(['deny', expect.stringContaining('blocked in every mode')]);
  });
  fc.assert(property, RUNS);
});

test('any string gets a decision, and none trips the analysis up', () => {
  const box = gate();
  const pieces = String.raw`$( ) (( )) $ { } [ ] [[ ]] ' " \ ; & | < > << <( * ? ~ = , .. / - -c -- # ! a x=1 $x cd rm -r sed awk git find xargs env sh eval for in do done if then fi case esac f() toString`;
  const piece = fc.constantFrom(...pieces.split(' '), '`', '\n', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ');
  const line = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: piece, maxLength: 40, size: 'max' }),
  );
  const property = fc.property(line, (text) => {
    expect(box.decide(bash(text)).reason).not.toContain('could not be checked');
  });
  fc.assert(property, { ...RUNS, numRuns: 3000 });
});

test('a line may be 100 KB long and nested 32 deep, and no more', () => {
  const box = gate();
  const decide = (line: string) => box.decide(bash(line), { mode: 'work' });
  const nested = (depth: number) => `${'echo $('.repeat(depth)}ls${')'.repeat(depth)}`;
  expect(decide(`echo ${'a'.repeat(100_000)}`).decision).toBe('allow');
  expect(decide('ls;'.repeat(33_000)).decision).toBe('allow');
  expect(decide(`echo ${'a'.repeat(103_000)}`)).toMatchObject({
    decision: 'deny',
    reason: expect.stringContaining('100 KB'),
  });
  expect(decide(nested(32)).decision).toBe('allow');
  expect(decide(nested(33))).toMatchObject({ decision: 'deny', reason: expect.stringContaining('32 deep') });
});

const TOO_DEEP = ['deny', 'more than 32 deep'];
const TOO_MUCH = ['deny', 'too much to check'];
const UNKNOWN_PATH = ['ask', 'a path known only when the command runs'];

test.each([
  ['parentheses', TOO_DEEP, '( '.repeat(40_000)],
  ['substitutions', TOO_DEEP, '$('.repeat(40_000)],
  ['wrappers', TOO_DEEP, 'env '.repeat(20_000)],
  ['evals', TOO_MUCH, 'eval '.repeat(20_000)],
  ['a doubling variable', TOO_MUCH, `a=aaaaaaaa; ${'a=$a$a; '.repeat(100)}`],
  [
    'doubling functions',
    TOO_MUCH,
    `f0() { ls; }; ${Array.from({ length: 25 }, (_, n) => `f${n + 1}() { f${n}; f${n}; }`).join('; ')}`,
  ],
  ['braces', UNKNOWN_PATH, `cat ${'{a,b}'.repeat(500)}`],
  ['a range', UNKNOWN_PATH, 'cat {1..99999999999}'],
  ['wildcards', UNKNOWN_PATH, `cat ${'*a'.repeat(30_000)}`],
  ['brackets', ['ask', 'before running `cat [['], `cat ${'['.repeat(90_000)}`],
  ['a sed script', ['ask', 'before running `sed'], `sed 's/${'[a]['.repeat(900)}' f`],
  ['a path', ['ask', 'before reading /a/a/'], `cat /${'a/'.repeat(45_000)}`],
])('a line that multiplies %s ends, with %j', (_, [decision, reason], line) => {
  expect(gate().decide(bash(line))).toMatchObject({ decision, reason: expect.stringContaining(reason) });
});
