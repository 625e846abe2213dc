// A limit on the size of Neovim's files makes a write stop half way, as a full disk does.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startAgent } from './agent.ts';

const LIMIT = 20_000;
const OLD = `first\n${'old line\n'.repeat(1000)}`;
const LONG = 'new line\n'.repeat(4000);
const withLittleRoom = (options: string) => `vim.cmd('set noswapfile ${options}')
  vim.uv.new_signal():start('sigxfsz', function() end)
  local ffi = require('ffi')
  ffi.cdef('int setrlimit(int, const uint64_t *);')
  assert(ffi.C.setrlimit(1, ffi.new('uint64_t[2]', ${LIMIT}, ${LIMIT})) == 0)`;

test.each([
  ['nowritebackup', ['a.txt']],
  ['nowritebackup', []],
  ['writebackup backupdir=/nonexistent', ['a.txt']],
  ['writebackup', ['a.txt']],
])('with %s, a save that runs out of room leaves the file whole, and says so (%j)', async (options, args) => {
  const { box, nvim, session, use } = await startAgent(
    { 'a.txt': OLD },
    { init: withLittleRoom(options), args },
  );
  expect(await use('edit_file', { path: 'a.txt', old_string: 'first\n', new_string: LONG })).toMatch(
    /not saved: E5\d\d/,
  );
  expect(box.read('a.txt')).toBe(OLD);
  expect(await nvim.lines('a.txt')).toHaveLength(5000);
  expect(session.view.items.find(({ title }) => title === 'Warning')?.body).toMatch(
    /a\.txt could not be saved: E5/,
  );
  expect(await use('edit_file', { path: 'a.txt', old_string: LONG, new_string: '1\n' })).not.toMatch(
    /changed on disk/,
  );
});

test('half of a new file is not left behind', async () => {
  const { box, session, use } = await startAgent({}, { init: withLittleRoom('') });
  await use('write_file', { path: 'new.txt', content: LONG });
  expect(existsSync(box.path('new.txt'))).toBe(false);
  expect(session.transcript()).toContain('new.txt could not be saved');
});

test('saving before a command keeps the file whole too, and warns', async () => {
  const { box, nvim, session, begin, result } = await startAgent(
    { 'a.txt': OLD },
    { init: withLittleRoom('nowritebackup'), args: ['a.txt'] },
  );
  await nvim.keys('Gyy4000p');
  begin('bash', { command: 'echo ran' });
  await session.answer('yes');
  expect(await result()).toMatch(/Unsaved in the editor.*E514/);
  expect(box.read('a.txt')).toBe(OLD);
  expect(session.view.items.find(({ title }) => title === 'Warning')?.body).toMatch(
    /a\.txt could not be saved: E514/,
  );
});
