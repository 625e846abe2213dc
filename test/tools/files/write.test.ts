import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { road } from '../../support/road.ts';
import { scratch } from '../../support/scratch.ts';

describe('write_file', () => {
  test('makes folders, and lets the umask decide the mode', async () => {
    const box = scratch({ usual: '' });
    await road(box).call('write_file', { path: 'a/b/c.txt', content: 'hi\r\n' });
    expect(box.read('a/b/c.txt')).toBe('hi\r\n');
    expect(fs.statSync(box.path('a/b/c.txt')).mode).toBe(fs.statSync(box.path('usual')).mode);
  });

  test('replaces only a text that the model has seen whole', async () => {
    const box = scratch({ f: 'one\ntwo\nthree\n' });
    const { call } = road(box);
    const write = async () => (await call('write_file', { path: 'f', content: 'new\n' })).text;
    expect(await write()).toContain('Read it first');
    await call('read_file', { path: 'f', start_line: 2 });
    expect(await write()).toContain('Read it first');
    await call('read_file', { path: 'f', end_line: 1 });
    expect(await write()).toBe('Replaced f.');
  });

  test("never overwrites the user's change, even after an edit of its own", async () => {
    const box = scratch({ f: 'one\ntwo\n' });
    const { call } = road(box);
    await call('read_file', { path: 'f' });
    box.write({ f: 'one\ntwo, by hand\n' });
    await call('edit_file', { path: 'f', old_string: 'one', new_string: '1' });
    expect((await call('write_file', { path: 'f', content: '1\ntwo\n' })).isError).toBe(true);
    expect(box.read('f')).toBe('1\ntwo, by hand\n');
  });

  test('knows the files that the model wrote and edited itself', async () => {
    const box = scratch();
    const { call } = road(box);
    await call('write_file', { path: 'f', content: '\ufeffone\n' });
    await call('edit_file', { path: 'f', old_string: 'one', new_string: 'two' });
    await call('write_file', { path: 'f', content: '\ufeffthree\n' });
    expect(box.read('f')).toBe('\ufeffthree\n');
  });

  test("keeps the BOM and each line's ending", async () => {
    const box = scratch({ f: '\ufeffa\r\nb\nc\r\n' });
    const { call } = road(box);
    await call('read_file', { path: 'f' });
    await call('write_file', { path: 'f', content: 'a\nB\nc\nd\n' });
    expect(box.read('f')).toBe('\ufeffa\r\nB\nc\r\nd\r\n');
  });

  test('writes through a symlink that leads nowhere yet', async () => {
    const box = scratch();
    fs.symlinkSync('real/target', box.path('link'));
    await road(box).call('write_file', { path: 'link', content: 'x' });
    expect([box.read('real/target'), fs.readlinkSync(box.path('link'))]).toEqual(['x', 'real/target']);
  });

  test.each([
    ['dir', /is a folder/],
    ['new/', /names a folder/],
    ['dir/f/below', /is a file/],
    ['x'.repeat(300), /too long/],
  ])('refuses the path %s', async (path, message) => {
    const result = await road(scratch({ 'dir/f': '' })).call('write_file', { path, content: 'x' });
    expect(result).toEqual({ isError: true, text: expect.stringMatching(message) });
  });
});

describe('delete_file', () => {
  test('deletes text, a binary file, and a symlink but not its target', async () => {
    const box = scratch({ text: 'a\n', binary: Buffer.from([0, 1, 255]), target: 'kept\n' });
    fs.symlinkSync('target', box.path('link'));
    fs.symlinkSync('nowhere', box.path('dangling'));
    const { call } = road(box);
    for (const path of ['text', 'binary', 'link', 'dangling']) await call('delete_file', { path });
    expect(fs.readdirSync(box.project)).toEqual(['.git', 'target']);
  });

  test('refuses a folder, and names a missing file', async () => {
    const { call } = road(scratch({ 'dir/f': '' }));
    expect((await call('delete_file', { path: 'dir' })).text).toContain('is a folder');
    expect((await call('delete_file', { path: 'gone' })).text).toContain('does not exist');
  });
});
