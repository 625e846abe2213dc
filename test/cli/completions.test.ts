import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../../lib/cli/program.ts';
import { describeSettings } from '../../lib/config/settings-schema.ts';
import { kiwiBin, repository, scratch } from '../support/scratch.ts';

const program = createProgram();
const folder = join(repository, 'completions');
const flagsOf = ({ options }: Command) => options.filter(({ hidden }) => !hidden).map(({ long }) => long);
const below = (command: Command): Command[] => [command, ...command.commands.flatMap(below)];

/** zsh completes only in its line editor, so one runs in a pty, and notes each match that is added. */
const ZSH = `
zmodload zsh/zpty
export FOLDER=$1 FOUND=$HOME/found
: >$FOUND
cat >$HOME/rc <<'END'
fpath=($FOLDER $fpath); autoload -U compinit; compinit -u -d $HOME/dump
compadd() {
  local -a added
  if (( ! \${@[(I)-[OAD]]} )); then builtin compadd -O added "$@"; print -rl -- $added >>$FOUND; fi
  builtin compadd "$@"
}
finish() { zle complete-word; kill -9 $$ }
zle -N finish; bindkey '^I' finish
END
zpty editor zsh -fi
zpty -w editor 'source $HOME/rc; print ready$((1))'
zpty -r editor seen '*ready1*'
zpty -wn editor "kiwi $2"$'\\t'
zpty -r editor >/dev/null
cat $FOUND`;

/** The arguments with which each shell prints what it offers for the last of these words. */
const SHELLS = {
  bash: (words: string[]) => [
    '-c',
    `source "$0"; COMP_WORDS=(kiwi "$@"); COMP_CWORD=$#; _kiwi; eval "printf '%s\\n' \${COMPREPLY[*]}"`,
    join(folder, 'kiwi.bash'),
    ...words,
  ],
  zsh: (words: string[]) => ['-fc', ZSH, 'zsh', folder, words.join(' ')],
  fish: (words: string[]) => [
    '-Nc',
    'source $argv[1]; complete -C "kiwi $argv[2]"',
    join(folder, 'kiwi.fish'),
    words.join(' '),
  ],
};

function startShell(shell: keyof typeof SHELLS) {
  const box = scratch();
  mkdirSync(join(box.root, 'bin'));
  symlinkSync(kiwiBin, join(box.root, 'bin/kiwi'));
  const env = { ...box.env, TERM: 'xterm', PATH: `${box.root}/bin:${box.env.PATH}` };
  const offered = (...words: string[]) => {
    const output = execFileSync(shell, SHELLS[shell](words), { cwd: box.project, encoding: 'utf8', env });
    return [...new Set(output.replace(/\t.*/g, '').split('\n').filter(Boolean))].toSorted();
  };
  return { box, offered };
}

describe.each(['bash', 'zsh', 'fish'] as const)('%s', (shell) => {
  test("offers exactly the program's commands, flags and choices", () => {
    const { offered } = startShell(shell);
    expect(offered('')).toEqual(program.commands.map((command) => command.name()).toSorted());
    for (const command of program.commands)
      expect(offered(command.name(), '--'), command.name()).toEqual(
        ['--help', ...flagsOf(program), ...flagsOf(command)].toSorted(),
      );
    expect(offered('policy', 'trust', '--rev')).toEqual(['--revoke']);
    for (const { long = '', argChoices } of below(program).flatMap(({ options }) => options))
      if (argChoices) expect(offered(long, ''), long).toEqual(argChoices.toSorted());
  });

  test('looks past flags, and offers agents and setting keys', () => {
    const { box, offered } = startShell(shell);
    box.configure({}, 'agents/my $(reviewer).json');
    expect(offered('--agent', 'pane', '--mode', 'ask', 'answer', '')).toEqual(['all', 'no', 'yes']);
    expect(offered('--agent', '')).toEqual(['claude', 'codex', 'gemini', 'my $(reviewer)', 'opencode']);
    expect(offered('settings', 'get', '')).toEqual(
      describeSettings()
        .map(({ key }) => key)
        .toSorted(),
    );
  });
});

test('bash splits --mode=p into three words', () => {
  expect(startShell('bash').offered('--mode', '=', 'p')).toEqual(['plan']);
});
