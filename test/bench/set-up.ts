// What a set-up for other agents adds to the start: in the project of `agents`, and in an empty folder.
import { files } from './agents.ts';
import {
  interleave,
  kiwi,
  kiwiWith,
  median,
  ms,
  place,
  RUNS,
  row,
  runAgent,
  timeCommand,
  write,
} from './rig.ts';

const prose = (subject: string) =>
  Array.from(
    { length: 30 },
    (_, line) => `- Rule ${line} about ${subject}: keep it short and test it.\n`,
  ).join('');
const several = (amount: number, file: (n: number) => [string, string]) =>
  Object.fromEntries(Array.from({ length: amount }, (_, n) => file(n)));
const hook = (matcher: string) => [
  { matcher, hooks: [{ type: 'command', command: '.claude/hooks/check.sh' }] },
];

const SET_UP = {
  'AGENTS.md': prose('agents'),
  'CLAUDE.md': `@AGENTS.md\n@docs/style.md\n${prose('the project')}`,
  'docs/style.md': prose('style'),
  '.github/copilot-instructions.md': prose('reviews'),
  ...several(3, (n) => [
    `.claude/rules/${n}.md`,
    `---\npaths:\n  - "src/${n}/**"\n---\n${prose(`folder ${n}`)}`,
  ]),
  ...several(3, (n) => [
    `.cursor/rules/${n}.mdc`,
    `---\nglobs: *.ts\nalwaysApply: ${!n}\n---\n${prose(`topic ${n}`)}`,
  ]),
  ...several(3, (n) => [
    `.claude/commands/c${n}.md`,
    `---\ndescription: Command ${n}\n---\n${prose('$ARGUMENTS')}`,
  ]),
  ...several(2, (n) => [
    `.claude/skills/s${n}/SKILL.md`,
    `---\nname: s${n}\ndescription: Skill ${n}\n---\n${prose('it')}`,
  ]),
  ...several(2, (n) => [
    `.claude/agents/a${n}.md`,
    `---\nname: a${n}\ndescription: Agent ${n}\n---\n${prose('you')}`,
  ]),
  '.claude/hooks/check.sh': '#!/bin/sh\nexit 0\n',
  '.claude/settings.json': JSON.stringify({
    permissions: {
      allow: Array.from({ length: 20 }, (_, n) => `Bash(npm run task${n}:*)`),
      ask: ['Bash(git push:*)'],
      deny: ['Read(./.env)', 'Read(secrets/**)', 'Bash(curl:*)'],
    },
    hooks: { PreToolUse: hook('Bash'), PostToolUse: hook('Edit|Write') },
  }),
};

export async function measureSetUp() {
  for (const [where, project] of [
    ['', files],
    [', in a folder with nothing else', {}],
  ] as const) {
    const [bare, setUp] = [place(project), place({ ...project, ...SET_UP })];
    write(setUp.home, { '.claude/CLAUDE.md': prose('me') });
    await timeCommand([...kiwi, 'policy', 'trust'], setUp);
    const [without, withIt] = await interleave(
      [() => runAgent(bare, kiwiWith(), []), () => runAgent(setUp, kiwiWith(), [], 'about style')],
      3 * RUNS,
    );
    const added = median(withIt.map(({ first }, round) => first - without[round].first));
    row(
      `Added to the start by ${Object.keys(SET_UP).length + 1} files of other agents${where}`,
      ms(added),
      '10 ms',
      added <= 10,
    );
  }
}
