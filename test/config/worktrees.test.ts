import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectKey } from '../../lib/base/folders.ts';
import { findProjectDirs, mainCheckout } from '../../lib/base/project-dirs.ts';
import { addMemory, readMemory } from '../../lib/config/memory.ts';
import { SettingsStore } from '../../lib/config/settings.ts';
import { committed, writeFiles } from '../support/scratch.ts';

function withWorktree() {
  const box = committed({ 'src/a.ts': '' });
  box.git('worktree', 'add', '-q', '../linked');
  return { ...box, linked: findProjectDirs(join(box.root, 'linked/src')) };
}

test('a linked worktree shares rules and memory with its main checkout, and keeps rules of its own', () => {
  const box = withWorktree();
  const key = 'toolsSettings.read.deniedPaths';
  box.configure({ version: 1, [key]: ['old'] }, `projects/${projectKey(box.linked.project)}.json`);
  new SettingsStore(box.dirs).addProjectRule(key, ['main']);
  const store = new SettingsStore(box.linked);
  store.addProjectRule(key, ['linked']);
  expect(store.get(key)).toEqual(['main', 'linked', 'old']);
  expect(new SettingsStore(box.dirs).get(key)).toEqual(['main', 'linked']);
  addMemory(box.linked, 'project', 'Use tabs');
  expect(readMemory(box.dirs, 'project')).toBe('- Use tabs');
});

test('a copied .git file does not make a folder a worktree', () => {
  const box = withWorktree();
  const impostor = join(box.root, 'download');
  writeFiles(impostor, { '.git': box.read('../linked/.git') });
  expect(mainCheckout(box.linked)).toBe(box.project);
  expect(mainCheckout(findProjectDirs(impostor))).toBe(impostor);
});

test("a bare repository's worktrees share it, and a submodule is its own main checkout", () => {
  const box = withWorktree();
  const main = (path: string) => mainCheckout(findProjectDirs(box.path(path)));
  box.git('clone', '-q', '--bare', '.', '../bare.git');
  box.git('-C', '../bare.git', 'worktree', 'add', '-q', '../one');
  expect(main('../one')).toBe(box.path('../bare.git'));
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', box.path('../bare.git'), 'sub');
  box.git('-C', 'sub', 'worktree', 'add', '-q', '../../two');
  expect([main('sub'), main('../two')]).toEqual([box.path('sub'), box.path('sub')]);
});
