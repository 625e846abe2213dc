import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addMemory, editMemory, memoryInstructions, memoryPath, readMemory } from '../../lib/store/memory.ts';
import { repository, scratch, writeFiles } from '../support/scratch.ts';

test("a project's notes stay with it, and the user's go everywhere", () => {
  const { place } = scratch();
  expect(memoryInstructions(place)).toBe('');
  expect(addMemory(place, 'project', 'Use pnpm.\nNever npm.')).toBe(true);
  expect(addMemory(place, 'project', '- Use pnpm.\r\nNever npm. ')).toBe(false);
  addMemory(place, 'user', 'Likes short answers.');
  expect(readMemory(place, 'project')).toBe('- Use pnpm.\n  Never npm.');
  expect(memoryInstructions({ cwd: '/other', project: '/other' })).toBe(
    'Remembered about the user:\n- Likes short answers.',
  );
  expect(statSync(memoryPath(place, 'user')).mode & 0o777).toBe(0o600);
});

test('a file of format 1 is read however an editor saved it, and a newer one is refused', () => {
  const { place } = scratch();
  const path = memoryPath(place, 'project');
  const fixture = readFileSync(join(repository, 'test/fixtures/memory/format-1.md'), 'utf8');
  writeFiles('/', { [path]: `\ufeff${fixture.trim().replaceAll('\n', '\r\n')}` });
  addMemory(place, 'project', 'More.');
  expect(readMemory(place, 'project')).toBe('- Tests run with `make check`.\n- More.');
  writeFiles('/', { [path]: fixture.replace('format 1', 'format 2') });
  expect(() => addMemory(place, 'project', 'More.')).toThrow(/format 2, from a newer Kiwi/);
  expect(memoryInstructions(place)).not.toContain('make check');
});

test('an edit keeps a note that arrived meanwhile', () => {
  const { place } = scratch();
  addMemory(place, 'project', 'Stale.');
  const before = readMemory(place, 'project');
  addMemory(place, 'project', 'Arrived.');
  editMemory(place, 'project', before, '- Mended.\n');
  expect(readMemory(place, 'project')).toBe('- Mended.\n- Arrived.');
});

test('an empty or oversized note is refused, and a key is never saved', () => {
  const { place } = scratch();
  process.env.EXA_API_KEY = 'exa-0123456789';
  expect(() => addMemory(place, 'project', ' ')).toThrow(/empty/);
  expect(() => addMemory(place, 'project', 'x'.repeat(20_000))).toThrow(/prune it with \/memory/);
  addMemory(place, 'project', 'The key is exa-0123456789');
  expect(readMemory(place, 'project')).toBe('- The key is [redacted key]');
});
