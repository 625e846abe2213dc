import { cpSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { baseFolder } from '../../../lib/knowledge/bases.ts';
import { sendJson, startHttp, useEnvironment } from '../../support/http.ts';
import { type Files, repository, scratch, writeFiles } from '../../support/scratch.ts';
import { startCalling } from '../../support/tool-calls.ts';

async function start(files: Files, config = {}, options = {}, box = scratch(files)) {
  box.configure(config);
  const session = await startCalling(box, 'knowledge', options);
  const run = async (command: string, input = {}) => (await session.use({ command, ...input })).text;
  return { box, session, run, search: (query: string) => run('search', { query }) };
}
const stored = (name: string) => readFileSync(join(baseFolder(name), 'index.jsonl'), 'utf8');

test('ranks passages and names their lines, in any script and encoding', async () => {
  const filler = 'The service answers requests.\n\n'.repeat(100);
  const { run, search } = await start({
    'docs/ops.md': `\ufeff${filler}We are rotating the signing certificates.\n${filler}`.replaceAll(
      '\n',
      '\r\n',
    ),
    'docs/other.md': 'Certificates are mentioned.',
    'docs/code.ts': '\nfunction parseHTTPHeader() {}',
    'docs/zh.md': '数据库每天晚上备份一次。',
    'docs/ko.md': '데이터베이스를 복구합니다',
    'docs/es.txt': iconv.encode('La configuración del niño está aquí, y es muy fácil de cambiar.', 'latin1'),
    'docs/logo.png': Buffer.from('89504e470d0a1a0a0000000d49484452000000010000000108060000', 'hex'),
  });
  expect(await run('add', { value: 'docs' })).toMatch(/"docs": 6 files indexed, 1 skipped/);
  expect(await search('how do we rotate a certificate?')).toMatch(/^docs\/ops.md:201 .*docs\/other.md:1/s);
  expect(await search('http header')).toMatch(/^docs\/code.ts:2\n/);
  expect(await search('怎么备份')).toMatch(/^docs\/zh.md:1/);
  expect(await search('복구')).toMatch(/^docs\/ko.md:1/);
  expect(await search('CONFIGURACION')).toMatch(/^docs\/es.txt:1\nLa configuración/);
  expect(await search('zebra')).toMatch(/^Nothing matches/);
});

test('update reads only what changed, and search marks what is out of date', async () => {
  const { box, run, search } = await start({ 'a.md': 'apple', 'b.md': 'banana', 'c.md': 'cherry' });
  await run('add', { name: 'fruit', value: '.' });
  box.write({ 'a.md': 'avocado', 'd.md': 'date' });
  rmSync(box.path('b.md'));
  expect(await search('apple banana')).toBe('a.md:1 (changed since: update "fruit")\napple');
  expect(await run('update')).toBe('"fruit": 2 files indexed, 1 unchanged, 1 removed.');
  expect(await search('avocado')).toBe('a.md:1\navocado');
  expect(stored('fruit')).not.toMatch(/apple|banana/);
  expect(statSync(join(baseFolder('fruit'), 'index.jsonl')).mode & 0o777).toBe(0o600);
});

test('never indexes an ignored, denied or secret file, even when named under --yolo', async () => {
  const hidden = ['git.md', 'kiwi.md', 'klaus.md', 'denied/a.md', '.env', 'id_rsa', 'out/a.md'];
  const ignores = { '.gitignore': 'git.md\nout/', '.kiwiignore': 'kiwi.md', '.klausignore': 'klaus.md' };
  const { box, session, run } = await start(
    { ...Object.fromEntries(hidden.map((name) => [name, 'treasure'])), ...ignores, 'open.md': 'plain' },
    { toolsSettings: { read: { deniedPaths: ['./denied'] } } },
    { yolo: true },
  );
  symlinkSync('.env', box.path('link.md'));
  await run('add', { name: 'all', value: '.' });
  expect(stored('all')).toContain('plain');
  expect(stored('all')).not.toContain('treasure');
  for (const value of [...hidden, 'link.md', 'out', 'denied'])
    expect(await session.use({ command: 'add', value }), value).toMatchObject({ isError: true });
  expect(readdirSync(join(baseFolder('all'), '..'))).toHaveLength(1);
});

test('a file that is ignored or denied later is no longer returned', async () => {
  const { box, run } = await start({ 'a.md': 'treasure', 'b.md': 'treasure', 'c.md': 'treasure' });
  await run('add', { value: '.' });
  box.write({ '.kiwiignore': 'a.md' });
  const later = await start({}, { toolsSettings: { read: { deniedPaths: ['./b.md'] } } }, {}, box);
  expect(await later.search('treasure')).toBe('c.md:1\ntreasure');
});

test('a folder outside the project asks once, and removing asks in every mode', async () => {
  const { box, session, run, search } = await start({}, {}, { mode: 'work' });
  writeFiles(box.home, { 'notes/a.md': 'treasure', 'notes/.env': 'treasure' });
  session.start({ command: 'add', value: '~/notes' });
  await session.answer('yes');
  await session.result();
  expect(await search('treasure')).toBe('~/notes/a.md:1\ntreasure');
  session.start({ command: 'clear' });
  await session.answer('no');
  await session.result();
  expect(await run('show')).toMatch(/^"notes": ~\/notes \(1 file/);
  session.start({ command: 'remove', name: 'notes' });
  expect((await session.answer('yes')).reason).toContain('removing "notes"');
  await session.result();
  expect(await run('show')).toMatch(/no knowledge yet/);
});

test('an entry that becomes a symlink to elsewhere is not followed', async () => {
  const { box, run, search } = await start({ 'docs/a.md': 'plain' });
  await run('add', { value: 'docs' });
  writeFiles(box.home, { 'private/a.md': 'treasure' });
  rmSync(box.path('docs'), { recursive: true });
  symlinkSync(join(box.home, 'private'), box.path('docs'));
  expect(await run('update')).toContain('leads elsewhere');
  expect(await search('treasure')).toMatch(/^Nothing matches/);
});

test('keeps notes, replaces none, and takes no mistyped path for one', async () => {
  const { run, search } = await start({});
  await run('add', { name: '../deploy', value: 'Deploys need\u2028two approvals' });
  expect(await run('add', { name: '../deploy', value: 'Other words' })).toContain('already names');
  expect(await search('approval')).toMatch(/^note "..\/deploy"\nDeploys need/);
  expect(await run('add', { value: 'docs/missing.md' })).toContain('no file or folder');
  expect(await run('add')).toContain('needs `value`');
  expect(await run('update', { name: 'nope' })).toContain('There is "../deploy"');
});

test('finds by meaning with an endpoint, and by words while it is down', async () => {
  let up = false;
  const vector = (text: string) => [Number(/car|automobile/.test(text)), Number(/fruit/.test(text))];
  const endpoint = await startHttp(({ body }, response) => {
    const data = JSON.parse(body).input.map((text, index) => ({ index, embedding: vector(text) }));
    return up
      ? sendJson(response, { data: data.reverse() })
      : sendJson(response, { error: 'no such model' }, 404);
  });
  useEnvironment({ OPENAI_API_KEY: 'sk-for-another-server' });
  const { run, search } = await start(
    { 'a.md': 'An automobile', 'b.md': 'A fruit', 'c.md': 'A red car' },
    { knowledge: { embeddings: `${endpoint.url}/v1/embeddings`, embeddingsModel: 'tiny' } },
  );
  expect(await run('add', { value: '.' })).toMatch(/3 files indexed.*no such model/);
  expect(await search('car')).toMatch(/^c.md:1\nA red car\n\nRanked by text alone/);
  up = true;
  expect(await search('car')).toContain('lacks vectors');
  await run('update');
  expect(await search('car')).toBe('c.md:1\nA red car\n\na.md:1\nAn automobile');
  expect(await run('update')).toContain('0 files indexed, 3 unchanged');
  expect(endpoint.received.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('opens the stored format, and refuses a newer one by name', async () => {
  const { run, search } = await start({});
  cpSync(join(repository, 'test/fixtures/knowledge-v1'), baseFolder('deploy'), { recursive: true });
  expect(await search('approvals')).toBe('note "deploy"\nDeploys need two approvals');
  writeFiles(baseFolder('deploy'), { 'base.json': '{"version": 2}' });
  expect(await run('update')).toMatch(/base.json has format version 2/);
});

test('/knowledge does the same for the user', async () => {
  const { session, run } = await start({ 'my docs/a.md': 'Intro\ntreasure ```' });
  for (const text of ['add "my docs"', 'search treasure', '', 'wrong'])
    await session.run(`/knowledge ${text}`);
  expect(session.transcript()).toMatch(
    /1 file indexed.*````\nmy docs\/a.md:2\n {2}treasure.*\(1 file, indexed.*Usage: /s,
  );
  session.submit('/knowledge clear');
  await session.answer({ choice: 'yes', picked: [1] });
  await session.idle();
  expect(await run('show')).toMatch(/no knowledge yet/);
});

test('update does not pretend to take a new value', async () => {
  const { run } = await start({ 'docs/a.md': 'Apples' });
  await run('add', { name: 'rule', value: 'Two approvals' });
  await run('add', { value: 'docs' });
  expect(await run('update', { name: 'rule', value: 'Three approvals' })).toContain('remove it and add it');
  expect(await run('update', { name: 'docs', value: './docs/' })).toContain('1 unchanged');
});
