import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { createProgram } from '../../lib/cli/program.ts';
import { describeSettings } from '../../lib/config/settings-schema.ts';
import { kiwiBin, repository, scratch } from '../support/scratch.ts';

const program = createProgram();
const script = (name: string) => join(repository, 'completions', name);
const flagsOf = ({ options }: Command) => options.filter(({ hidden }) => !hidden).map(({ long }) => long);
const below = (command: Command): Command[] => [command, ...command.commands.flatMap(below)];

/** What bash offers for the last of these words. */
function offered(words: string[], env = process.env) {
  const code = `source "$0"; COMP_WORDS=(kiwi "$@"); COMP_CWORD=$#; _kiwi; printf '%s\\n' "\${COMPREPLY[@]}"`;
  const output = execFileSync('bash', ['-c', code, script('kiwi.bash'), ...words], { encoding: 'utf8', env });
  return output.split('\n').filter(Boolean).toSorted();
}

test("bash offers exactly the program's commands, flags and choices", () => {
  expect(offered([''])).toEqual(program.commands.map((command) => command.name()).toSorted());
  for (const command of program.commands)
    expect(offered([command.name(), '--'])).toEqual(
      ['--help', ...flagsOf(program), ...flagsOf(command)].toSorted(),
    );
  for (const { long = '', argChoices = [], required } of below(program).flatMap(({ options }) => options))
    if (required) expect(offered([long, '']), long).toEqual(argChoices.toSorted());
});

test('bash looks past flags, and offers agents and setting keys', () => {
  const box = scratch();
  box.configure({}, 'agents/my $(reviewer).json');
  mkdirSync(join(box.root, 'bin'));
  symlinkSync(kiwiBin, join(box.root, 'bin/kiwi'));
  const env = { ...box.env, PATH: `${box.root}/bin:${box.env.PATH}` };
  expect(offered(['--mode', '=', 'p'])).toEqual(['plan']);
  expect(offered(['--agent', 'pane', '--mode', '=', 'ask', 'answer', ''])).toEqual(['all', 'no', 'yes']);
  expect(offered(['--agent', ''], env)).toEqual(['my\\ \\$\\(reviewer\\)']);
  expect(offered(['settings', 'get', ''], env)).toEqual(
    describeSettings()
      .map(({ key }) => key)
      .toSorted(),
  );
});

test.each([
  ['_kiwi', /--([a-z-]+)/g, /^ {2}'([a-z]+):/gm],
  ['kiwi.fish', /^complete .* -l ([a-z-]+)/gm, /""' -a ([a-z]+)/g],
])("%s names exactly the program's commands and flags, with their choices", (name, flag, subcommand) => {
  const text = readFileSync(script(name), 'utf8');
  const named = (pattern: RegExp) => new Set([...text.matchAll(pattern)].map((match) => match[1]));
  const options = below(program).flatMap((command) => command.options);
  expect(named(flag)).toEqual(new Set(['help', ...options.map((option) => option.name())]));
  expect(named(subcommand)).toEqual(new Set(program.commands.map((command) => command.name())));
  for (const { argChoices } of options) if (argChoices) expect(text).toContain(argChoices.join(' '));
});
