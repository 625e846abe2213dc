import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, say } from '../support/model.ts';
import { committed, scratch, writeFiles } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const system = (kiwi) => kiwi.model.requests.at(-1).system[0].text;
const marks = (text: string) => text.match(/MARK-[\w]+/g) ?? [];
/** For each request, the marks that it is the first to have. */
const arrivals = (kiwi) =>
  kiwi.model.requests.map((request, at, all) =>
    marks(JSON.stringify(request)).slice(at && marks(JSON.stringify(all[at - 1])).length),
  );
const read = (path: string) => call('read_file', { path });

const PROJECT = {
  'KIWI.md': 'MARK-kiwi',
  'AGENTS.md': 'MARK-agents',
  'CLAUDE.md': '<!-- MARK-comment -->\nMARK-claude, and see @docs/style.md.',
  'docs/style.md': 'MARK-imports',
  'CLAUDE.local.md': 'MARK-claudeLocal',
  '.claude/rules/deep/all.md': 'MARK-claudeRules',
  '.cursor/rules/all.mdc':
    '\ufeff---\r\ndescription: \r\nglobs: \r\nalwaysApply: true\r\n---\r\nMARK-cursor\r\n',
  '.kiro/steering/product.md': 'MARK-kiro',
  '.github/copilot-instructions.md': 'MARK-copilot',
};
const HOME = { '.config/kiwi/AGENTS.md': 'MARK-user', '.claude/CLAUDE.md': 'MARK-claudeUser' };
const SOURCES =
  'user claudeUser kiwi agents claude imports claudeLocal claudeRules cursor kiro copilot'.split(' ');

test("every source loads, the user's own first, and each has a setting that switches it off", async () => {
  const box = scratch(PROJECT);
  writeFiles(box.home, HOME);
  for (const off of ['', ...SOURCES]) {
    box.configure(off ? { instructions: { [off]: false } } : {});
    const kiwi = await startSession(box, [say('ok')]);
    await kiwi.run('go');
    const left = SOURCES.filter((name) => name !== off && !(off === 'claude' && name === 'imports'));
    expect(marks(system(kiwi)), off).toEqual(left.map((name) => `MARK-${name}`));
  }
});

test('a text loads once, whether it is linked, copied or imported, and imports may go in a circle', async () => {
  const box = scratch({
    'AGENTS.md': 'MARK-one @a.md',
    'a.md': 'MARK-two @AGENTS.md',
    'CLAUDE.local.md': '@AGENTS.md\n',
    '.github/copilot-instructions.md': 'MARK-two @AGENTS.md\r\n',
  });
  symlinkSync('AGENTS.md', box.path('CLAUDE.md'));
  const kiwi = await startSession(box, [say('ok')]);
  await kiwi.run('go');
  expect(marks(system(kiwi))).toEqual(['MARK-one', 'MARK-two']);
  expect(kiwi.transcript()).not.toContain('Warning');
});

test('imports start at the importing file, go four deep, and are not looked for in code', async () => {
  const chain = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`d/${n}.md`, `MARK-${n} @${n + 1}.md`]));
  const kiwi = await startSession(
    scratch({
      ...chain,
      'no.md': 'MARK-no',
      'CLAUDE.md': '(@d/1.md) `@no.md` a@no.md @types/node\n```\n@no.md\n```\n@gone.md',
    }),
    [say('ok')],
  );
  await kiwi.run('go');
  expect(marks(system(kiwi))).toEqual(['MARK-1', 'MARK-2', 'MARK-3', 'MARK-4']);
  await kiwi.run('/context');
  expect(kiwi.transcript()).toContain('`d/5.md`: it is more than 4 imports deep');
  expect(kiwi.transcript()).toContain('`CLAUDE.md`: its import gone.md: there is no such file');
});

test('an import is judged as a read: denied, or asked about once, and --yolo gives no secret', async () => {
  const box = scratch({
    'CLAUDE.md': '@private/a.md @~/far.md @.env',
    'private/a.md': 'MARK-denied',
    '.env': 'MARK-secret',
  });
  writeFiles(box.home, { 'far.md': 'MARK-far' });
  box.configure({ permissions: { deny: ['Read(private/**)'] } });
  const kiwi = await startSession(box, [say('ok'), say('ok')]);
  kiwi.submit('go');
  expect(await kiwi.answer('yes')).toMatchObject({
    title: 'Read ~/far.md',
    body: expect.stringContaining('CLAUDE.md'),
  });
  await expect.poll(() => kiwi.view.request?.title).toBe('Read .env');
  await kiwi.answer('no');
  await kiwi.idle();
  kiwi.core.conversation.backend.reframe();
  await kiwi.run('again');
  expect(marks(system(kiwi))).toEqual(['MARK-far']);
  expect(kiwi.transcript()).toContain('private/a.md, which CLAUDE.md names, is left out');

  const yolo = await startSession(box, [say('ok')], { yolo: true });
  await yolo.run('go');
  expect(marks(system(yolo))).toEqual(['MARK-far']);
});

test("the user's own file imports the Markdown beside it unasked", async () => {
  const box = scratch();
  writeFiles(box.home, { '.claude/CLAUDE.md': '@more/git.md', '.claude/more/git.md': 'MARK-git' });
  const kiwi = await startSession(box, [say('ok')]);
  await kiwi.run('go');
  expect(marks(system(kiwi))).toEqual(['MARK-git']);
});

test('a rule for certain paths arrives once, when such a file is first touched', async () => {
  const files = {
    'a.txt': '',
    'src/api/a.go': '',
    'web/ui/b.tsx': '',
    'c.py': '',
    'test/d.rb': '',
    'e.sql': '',
    'web/e.sql': '',
  };
  const box = scratch({
    ...files,
    '.claude/rules/api.md': '---\npaths:\n  - "src/api/**/*.{go,rs}"\n---\nMARK-claude',
    '.cursor/rules/ui.mdc': '---\nglobs: *.vue, *.tsx\nalwaysApply: false\n---\nMARK-cursor',
    'web/.cursor/rules/sql.mdc': '---\nglobs: ["*.sql"]\n---\nMARK-nested',
    '.kiro/steering/py.md': '---\ninclusion: fileMatch\nfileMatchPattern: "**/*.py"\n---\nMARK-kiro',
    '.github/instructions/t.instructions.md': "---\napplyTo: 'spec/**,test/**'\n---\nMARK-copilot",
  });
  const kiwi = await startSession(box, [...Object.keys(files).map(read), read('c.py'), say('ok')]);
  await kiwi.run('go');
  expect(arrivals(kiwi).map(String)).toEqual([
    '',
    '',
    'MARK-claude',
    'MARK-cursor',
    'MARK-kiro',
    'MARK-copilot',
    '',
    'MARK-nested',
    '',
  ]);
});

test('a file that cannot be read is skipped alone, and /context accounts for every file', async () => {
  const box = scratch({
    'AGENTS.md': 'x'.repeat(3000),
    '.cursor/rules/broken.mdc': '---\nalwaysApply: perhaps\n---\nMARK-broken',
    '.cursor/rules/db.mdc': '---\ndescription: When writing migrations: read this\n---\nMARK-db',
    '.cursor/rules/ui.mdc': '---\nglobs: *.tsx\n---\nMARK-ui',
    '.cursor/hooks.json': '{}',
    '.kiro/steering/release.md': '---\ninclusion: manual\n---\nMARK-manual',
    '.claude/settings.json':
      '{"statusLine": {}, "permissions": {"allow": ["Bash(make)"], "deny": ["WebSearch"]}}',
  });
  symlinkSync('nowhere', box.path('CLAUDE.md'));
  const kiwi = await startSession(box, [say('ok')]);
  await kiwi.answer('no');
  await kiwi.idle();
  await kiwi.run('/context');
  const report = kiwi.view.items.at(-1).body;
  for (const line of [
    '`AGENTS.md`: 1016 tokens',
    '`.cursor/rules/db.mdc`, only named',
    '`.cursor/rules/ui.mdc`: `*.tsx`',
    '`.claude/settings.json`: 1 deny rule',
    '`.cursor/rules/broken.mdc`: alwaysApply must be true or false',
    '`.kiro/steering/release.md`: it applies only when you mention it',
    '`.claude/settings.json`\n  - `allow Bash(make)`: not trusted; see /trust\n  - Kiwi does not act on statusLine',
    '`.cursor/hooks.json`: its hooks do not run',
    '`CLAUDE.md`: ',
  ])
    expect(report).toContain(line);

  await kiwi.run('go');
  expect(marks(system(kiwi))).toEqual([]);
  expect(system(kiwi)).toContain(
    'Read .cursor/rules/db.mdc when this is relevant: When writing migrations: read this',
  );
  expect(kiwi.transcript()).toContain('broken.mdc is left out of the instructions: alwaysApply must be');
});

test("a Kiro agent's resources load, and its skills are named", async () => {
  const box = scratch({
    'README.md': 'MARK-readme',
    'notes/a/b.md': 'MARK-glob',
    'notes/c.txt': 'MARK-no',
    '.kiro/skills/pdf/SKILL.md': '---\nname: pdf\ndescription: Fill in forms\n---\nMARK-skill',
  });
  const resources = [
    'file://README.md',
    'file://AmazonQ.md',
    'file://notes/**/*.md',
    'skill://.kiro/skills/*/SKILL.md',
    { type: 'knowledgeBase' },
  ];
  box.configure({ resources }, 'agents/docs.json');
  const kiwi = await startSession(box, [say('ok')], {
    agent: join(box.home, '.config/kiwi/agents/docs.json'),
  });
  await kiwi.run('go');
  expect(marks(system(kiwi))).toEqual(['MARK-readme', 'MARK-glob']);
  expect(system(kiwi)).toContain('Read .kiro/skills/pdf/SKILL.md when this is relevant: Fill in forms');
  expect(kiwi.transcript()).toContain('the resource {"type":"knowledgeBase"} is left out');
});

test("a linked worktree has the main checkout's CLAUDE.local.md", async () => {
  const box = committed({ 'a.txt': '' });
  box.write({ 'CLAUDE.local.md': 'MARK-local' });
  box.git('worktree', 'add', '-q', '../tree');
  const kiwi = await startSession({ ...box, project: box.path('../tree') }, [say('ok')]);
  await kiwi.run('go');
  expect(marks(system(kiwi))).toEqual(['MARK-local']);
});
