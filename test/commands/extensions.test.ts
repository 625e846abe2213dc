import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { configPath } from '../../lib/base/folders.ts';
import { Trust } from '../../lib/config/trust.ts';
import { readEntries } from '../../lib/mcp/config.ts';
import { Skills } from '../../lib/skills/skills.ts';
import { turn } from '../support/kiwi.ts';
import { remoteServer } from '../support/mcp.ts';
import { calls, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const skill = (name: string, body: string) =>
  `---\nname: ${name}\ndescription: About ${name}\nuser-invocable: true\n---\n${body}\n`;

test('a skill takes context only once loaded, and its files are readable in any mode', async () => {
  const box = scratch({ '.agents/skills/denied/SKILL.md': skill('denied', 'Hidden steps.') });
  box.configure(skill('ship', 'Follow steps.md.'), 'skills/ship/SKILL.md');
  box.configure('Tag it.', 'skills/ship/steps.md');
  box.configure({ toolsSettings: { read: { deniedPaths: ['./.agents'] } } });
  const step = calls(
    ['load_skill', { name: 'ship' }],
    ['read_file', { path: configPath('skills/ship/steps.md') }],
    ['load_skill', { name: 'nope' }],
    ['load_skill', { name: 'denied' }],
  );
  const { results, model } = await turn(box, [step, say('done')], ['--mode', 'plan']);
  expect(JSON.stringify(model.requests[0])).toContain('- ship: About ship');
  expect(JSON.stringify(model.requests[0])).not.toContain('Follow steps.md.');
  expect(results).toMatchObject([
    { text: `(Paths in this skill start at ${configPath('skills/ship')}.)\n\nFollow steps.md.` },
    { text: expect.stringContaining('Tag it.') },
    { text: expect.stringContaining('The skills are: code-review'), isError: true },
    { text: expect.stringContaining('deniedPaths'), isError: true },
  ]);
});

test('a skill runs as a command, with its arguments as text', async () => {
  const box = scratch();
  box.configure(skill('ship', 'Release $ARGUMENTS today.'), 'skills/ship.md');
  expect((await turn(box, [say('ok')], [], '/ship v2 $&')).model.userText()).toContain(
    'Release v2 $& today.',
  );
  expect((await turn(box, [say('ok')], [], '/commit only the docs')).model.userText()).toMatch(
    /Make commits that a reviewer.*<\/skill>\n\nonly the docs/s,
  );
});

test('/skill new hands wrong text back, and the saved skill is a command at once', async () => {
  const session = await startSession(scratch(), [say('ok')]);
  session.submit('/skill new ship');
  expect(await session.answer({ choice: 'yes', text: 'Long, precious steps.' })).toMatchObject({
    filetype: 'markdown',
    value: expect.stringContaining('name: ship'),
  });
  await expect.poll(() => session.view.request?.title).toMatch(/not saved: it must begin with a header/);
  const again = await session.answer({ choice: 'yes', text: skill('ship', 'Long, precious steps.') });
  expect(again).toMatchObject({ value: 'Long, precious steps.' });
  await expect.poll(session.transcript).toContain('`/ship` runs it');
  await session.run('/ship');
  expect(session.model.userText()).toContain('Long, precious steps.');
});

test('/skill says that a skill named like a built-in command is /skill:NAME', async () => {
  const box = scratch();
  box.configure(skill('diff', 'Compare.'), 'skills/diff.md');
  const session = await startSession(box, []);
  await session.run('/skill');
  expect(session.view.items.at(-1)?.body).toContain('**/skill:diff** (yours)');
});

test('/skill edit does not silently replace a file that changed meanwhile', async () => {
  const box = scratch();
  const session = await startSession(box, []);
  session.submit('/skill edit plan');
  await session.request();
  box.configure(skill('plan', 'From another window.'), 'skills/plan.md');
  await session.answer({ choice: 'yes', text: skill('plan', 'From here.') });
  await expect.poll(() => session.view.request?.title).toMatch(/changed meanwhile/);
  await session.answer('no');
  expect(readFileSync(configPath('skills/plan.md'), 'utf8')).toContain('From another window.');
});

test('/skill lists, removes and restores, and asks before losing an edit', async () => {
  const box = scratch({ '.agents/skills/ours/SKILL.md': skill('ours', 'x') });
  box.configure('no header', 'skills/broken.md');
  box.configure(skill('test', 'My way.'), 'skills/test.md');
  const session = await startSession(box, []);
  const last = () => session.view.items.at(-1)?.body;
  await session.run('/skill remove reach');
  await session.run('/skill');
  expect(last()).toMatch(/\*\*\/test\*\* \(built in, edited\).*broken\.md`: it must begin.*Removed: reach/s);
  expect(new Skills(box.dirs, new Trust(box.dirs)).find('reach')).toBeUndefined();
  await session.run('/skill restore reach');
  expect(existsSync(configPath('skills/reach.md'))).toBe(true);
  await session.run('/skill remove ours');
  expect(last()).toContain('belongs to the project');

  session.submit('/skill restore test');
  await session.answer({ choice: 'yes', picked: [0] });
  await session.idle();
  await session.run('/skill show test');
  expect(last()).toContain('My way.');
  session.submit('/skill remove test');
  await session.answer({ choice: 'yes', picked: [1] });
  await expect.poll(last).toContain('Removed test');
  expect(new Skills(box.dirs, new Trust(box.dirs)).find('test')).toBeUndefined();
});

test('/mcp adds, shows, restarts and removes servers', async () => {
  const { entry } = await remoteServer('sse');
  process.env.SESAME = 'open-sesame';
  const session = await startSession(scratch(), []);
  await session.run(`/mcp add far ${entry.url} sse "Authorization: Bearer \${SESAME}"`);
  await session.run(`/mcp add near A='b c' sh -c 'echo "no luck" >&2; exit 1'`);
  expect(Object.fromEntries(readEntries())).toEqual({
    far: { url: entry.url, type: 'sse', headers: { Authorization: `Bearer \${SESAME}` } },
    near: { command: 'sh', args: ['-c', 'echo "no luck" >&2; exit 1'], env: { A: 'b c' } },
  });
  await expect.poll(session.transcript).toContain('far is ready');
  await expect.poll(session.transcript).toContain('near did not start');

  for (const [command, answer] of [
    ['', /\*\*far\*\*: ready, with 8 tools\n- \*\*near\*\*: did not start: it exited/],
    ['show far', /`seen` \(read-only\): The seen tool/],
    ['show near', /log ends:\n\n {4}no luck/],
    ['add far x', /already/],
    ['add a/b x', /not added, as its name/],
    ['add c "open', /quote is not closed/],
    ['restart nope', /The servers are: far, near/],
    ['frobnicate', /Use one of: list, show/],
  ] as const) {
    await session.run(`/mcp ${command}`);
    expect(session.view.items.at(-1)?.body).toMatch(answer);
  }

  await session.run('/mcp restart far');
  await expect.poll(() => session.transcript().match(/far is ready/g)).toHaveLength(2);
  session.submit('/mcp remove far');
  await session.answer({ choice: 'yes', picked: [1] });
  await expect.poll(() => [...readEntries().keys()]).toEqual(['near']);
});

test('under -p, /mcp waits to say how each server fared, and a broken file is not called empty', async () => {
  const box = scratch();
  const output = async (command: string) => {
    const { stdout, stderr } = await turn(box, [], [], command);
    return stdout + stderr;
  };
  box.configure({ far: (await remoteServer('http')).entry }, 'mcp.json');
  expect(await output('/mcp')).toMatch(/far\W+ready/);
  expect(await output('/mcp show far')).toContain('`args`');
  box.configure('{ "far": ', 'mcp.json');
  expect(await output('/mcp')).toContain('mcp.json could not be read');
});
