// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the placeholders under test
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Trust } from '../../lib/config/trust.ts';
import { render } from '../../lib/skills/render.ts';
import { parseSkill } from '../../lib/skills/skill-file.ts';
import { Skills } from '../../lib/skills/skills.ts';
import { call, say } from '../support/model.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const file = (header: string, body = 'Do it.') => `---\n${header}\n---\n${body}\n`;
const skillsOf = ({ dirs }) => new Skills(dirs, new Trust(dirs));

function rendered(
  source: string,
  args: string,
  place = { path: '/p/.claude/commands/a.md', placeName: 'a' },
) {
  const commands: string[] = [];
  const skill = { ...parseSkill(source, place), ...place, source: 'user' };
  return {
    ...render(skill, { args, project: '/p', command: (line) => `<${commands.push(line)}>` }),
    commands,
  };
}

test.each([
  ['Fix $ARGUMENTS.', `it's "this" $& $0`, `Fix it's "this" $& $0.`, ''],
  ['$1 then $0, $ARGUMENTS[1], $2, \\$1.00', '"a b" c', 'c then a b, c, $2, $1.00', ''],
  [file('arguments: [issue, branch]', '$issue-x on $branch; $HOME'), '12', '12-x on ; $HOME', ''],
  ['Only $0', 'a b', 'Only a', 'a b'],
  ['${CLAUDE_SKILL_DIR} in ${CLAUDE_PROJECT_DIR}', 'x', '/p/.claude/commands in /p', 'x'],
  ['A !`ls` B=!`no` $ARGUMENTS\n```!\npwd\n```', '!`mine`', 'A <1> B=!`no` !`mine`\n<2>', ''],
])('%j takes its arguments', (source, args, text, rest) => {
  expect(rendered(source, args)).toMatchObject({ text, rest });
});

test("$1 stays text in Kiwi's own format", () => {
  const source = file('name: a\ndescription: b', "awk '{print $1}'");
  expect(rendered(source, 'x y', { path: '/c/a.md' }).text).toBe("awk '{print $1}'");
});

test('an argument stays one text in a command, in any quotes', () => {
  const word = fc
    .string({ unit: fc.constantFrom(...'a;$(`)\'"\\*&'), minLength: 1 })
    .map((text) => `x${text}`);
  const check = (args: string) => {
    const [line] = rendered(`!\`printf '%s\\n' $ARGUMENTS "a $0" 'b $ARGUMENTS'\``, args).commands;
    expect(execFileSync('sh', ['-c', line], { encoding: 'utf8' })).toBe(`${args}\na ${args}\nb ${args}\n`);
  };
  fc.assert(fc.property(word, check), { seed: 16, numRuns: 40 });
});

test('skills are commands unless they say not, and one that is for the user alone is kept from the model', async () => {
  const box = scratch({
    '.agents/skills/deploy/SKILL.md': file(
      'name: deploy\ndescription: Ships\ndisable-model-invocation: true',
    ),
    '.agents/skills/commit/SKILL.md': file('name: commit\ndescription: Ours', 'Our way.'),
    '.kiwi/skills/test/SKILL.md': file('description: Lore\nuser-invocable: false', 'Lore of tests.'),
    '.claude/skills/help/SKILL.md': '\ufeff# Helps out\r\n\r\nBe kind.\r\n',
    '.claude/commands/web/page.md': 'Make the page $0, like @style.txt, not @buffers.',
    '.claude/commands/broken.md': '---\ndescription: never closed\n',
    'style.txt': 'plain and grey',
  });
  const script = [call('load_skill', { name: 'deploy' }), call('load_skill', { name: 'test' })];
  const session = await startSession(box, () => script.shift() ?? say('ok'));
  expect(session.transcript()).toContain(
    '.claude/commands/broken.md is skipped, as it must begin with a header',
  );
  await session.run('/context');
  expect(session.transcript()).toMatch(/type its command\*\*[^*]*deploy\/SKILL.md[^*]*web\/page.md/);
  await session.run('/deploy');
  expect(JSON.stringify(session.model.requests[0].system)).not.toMatch(/- (deploy|web:page)/);
  expect(session.model.results()).toMatchObject([
    { text: expect.stringMatching(/^Only the user/) },
    { text: expect.stringContaining('Lore of') },
  ]);
  for (const [typed, heard] of [
    ['/commit', /Our way\./],
    ['/test', /<skill name="test">\n(?!.*Lore of)/s],
    ['/skill:help', /Be kind\./],
    ['/web:page home', /Make the page home,.*plain and grey/s],
  ]) {
    await session.run(typed);
    expect(session.model.userText()).toMatch(heard);
  }
  expect(session.transcript()).not.toContain('@buffers was not attached');
});

test("a skill beats a command, the user's beats the project's, and a linked folder counts once", () => {
  const box = scratch({
    '.claude/commands/a.md': 'project command',
    '.claude/commands/b.md': 'project command',
    '.claude/commands/plan.md': 'project command',
    '.agents/skills/b/SKILL.md': 'project skill',
    '.env': 'SECRET=1',
  });
  writeFiles(box.home, { '.claude/commands/a.md': 'home command' });
  symlinkSync('../.agents/skills', box.path('.claude/skills'));
  mkdirSync(box.path('.claude/commands/x'));
  symlinkSync(box.path('.env'), box.path('.claude/commands/x/env.md'));
  const skills = skillsOf(box);
  expect(['a', 'b', 'plan'].map((name) => skills.load(name).body)).toEqual([
    'home command',
    'project skill',
    'project command',
  ]);
  expect(skills.skipped.map(({ name }) => name)).toEqual(['a', 'b', 'x:env', 'plan']);
});

const release = file(
  'description: Release\nallowed-tools: Bash(touch:*), Read\ndisallowed-tools: Write\nmodel: opus',
  'State: !`touch ran && echo clean`',
);

test("a project's command runs nothing and allows nothing before trust, and its limits hold at once", async () => {
  const box = scratch({ '.claude/commands/release.md': release });
  const script = [
    call('write_file', { path: 'a', content: '' }),
    call('bash', { command: 'touch b' }),
    say('ok'),
  ];
  const session = await startSession(box, script, { allowWrites: false });
  expect((await session.answer('no')).body).toMatch(
    /release\.md\n- runs touch ran && echo clean\n- allow Bash\(touch:\*\)/,
  );
  await session.idle();
  session.submit('/release');
  expect((await session.answer('no')).body).toBe('touch b');
  await session.idle();
  expect(session.model.results()[0].text).toMatch(/^Refused/);
  expect(existsSync(box.path('ran'))).toBe(false);
  await session.run('/context');
  expect(session.transcript()).toMatch(/Part of \.claude\/commands\/release\.md waits for trust/);
});

test('once trusted its commands run, and its allowances and model last for that turn', async () => {
  const box = scratch({ '.claude/commands/release.md': release });
  const script = [
    call('bash', { command: 'touch b' }),
    say('ok'),
    call('bash', { command: 'touch c' }),
    say('ok'),
  ];
  const session = await startSession(box, script);
  await session.answer('yes');
  await session.idle();
  await session.run('/release');
  expect(JSON.stringify(session.model.requests[0].messages)).toMatch(/<attachment>\\nclean/);
  expect(existsSync(box.path('b'))).toBe(true);
  session.submit('again');
  expect((await session.answer('no')).body).toBe('touch c');
  await session.idle();
  expect(session.model.requests.map(({ model }) => /opus/.test(model))).toEqual([true, true, false, false]);

  box.write({ '.claude/commands/release.md': release.replace('clean', 'dirty') });
  session.submit('/release');
  expect((await session.request()).body).toContain('echo dirty');
});

test("a command in Claude Code's home folder loosens nothing", async () => {
  const box = scratch();
  writeFiles(box.home, { '.claude/commands/release.md': release });
  const session = await startSession(box, [say('ok')]);
  session.submit('/release');
  expect((await session.answer('no')).body).toBe('touch ran && echo clean');
  await session.idle();
  expect(session.transcript()).toContain(
    'is off until the file is in ~/.config/kiwi/skills: allow Bash(touch:*)',
  );
});

test('context: fork runs the skill in a subagent, with the output of its commands', async () => {
  const box = scratch();
  box.configure(file('context: fork\nagent: Explore', 'Study $0 at !`echo noon`'), 'skills/study/SKILL.md');
  const session = await startSession(box, [say('the findings'), say('passed on')]);
  await session.run('/study cats');
  const [inner, outer] = session.model.requests.map(({ messages }) => JSON.stringify(messages));
  expect(inner).toMatch(/Study cats.*<attachment>\\nnoon/);
  expect(outer).toContain('the findings');
  expect(outer).not.toContain('Study cats');
});
