import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  addMemory,
  editMemory,
  memoryInstructions,
  memoryPath,
  readMemory,
} from '../../lib/config/memory.ts';
import { repository, scratch, writeFiles } from '../support/scratch.ts';

test("a project's notes stay with it, and the user's go everywhere", () => {
  const { dirs } = scratch();
  expect(memoryInstructions(dirs)).toBe('');
  expect(addMemory(dirs, 'project', 'Use pnpm.\nNever npm.')).toBe(true);
  expect(addMemory(dirs, 'project', '- Use pnpm.\r\nNever npm. ')).toBe(false);
  addMemory(dirs, 'user', 'Likes short answers.');
  expect(readMemory(dirs, 'project')).toBe('- Use pnpm.\n  Never npm.');
  expect(memoryInstructions({ cwd: '/other', project: '/other' })).toBe(
    'Remembered about the user:\n- Likes short answers.',
  );
  expect(statSync(memoryPath(dirs, 'user')).mode & 0o777).toBe(0o600);
});

test('a file of format 1 is read however an editor saved it, and a newer one is refused', () => {
  const { dirs } = scratch();
  const path = memoryPath(dirs, 'project');
  const fixture = readFileSync(join(repository, 'test/fixtures/memory/format-1.md'), 'utf8');
  writeFiles('/', { [path]: `\ufeff${fixture.trim().replaceAll('\n', '\r\n')}` });
  addMemory(dirs, 'project', 'More.');
  expect(readMemory(dirs, 'project')).toBe('- Tests run with `make check`.\n- More.');
  writeFiles('/', { [path]: fixture.replace('format 1', 'format 2') });
  expect(() => addMemory(dirs, 'project', 'More.')).toThrow(/format 2, from a newer Kiwi/);
  expect(memoryInstructions(dirs)).not.toContain('make check');
});

test('an edit keeps a note that arrived meanwhile', () => {
  const { dirs } = scratch();
  addMemory(dirs, 'project', 'Stale.');
  const before = readMemory(dirs, 'project');
  addMemory(dirs, 'project', 'Arrived.');
  editMemory(dirs, 'project', before, '- Mended.\n');
  expect(readMemory(dirs, 'project')).toBe('- Mended.\n- Arrived.');
});

test('an empty or oversized note is refused, and a key is never saved', () => {
  const { dirs } = scratch();
  process.env.EXA_API_KEY = 'exa-0123456789';
  expect(() => addMemory(dirs, 'project', ' ')).toThrow(/empty/);
  expect(() => addMemory(dirs, 'project', 'x'.repeat(20_000))).toThrow(/prune it with \/memory/);
  addMemory(dirs, 'project', 'The key is exa-0123456789');
  expect(readMemory(dirs, 'project')).toBe('- The key is [redacted key]');
});
