// Where skills and commands are kept.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { hasCode } from '../base/errors.ts';
import { configPath } from '../base/folders.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { markdownFilesIn, type Owner, projectFolders } from '../config/brought.ts';
import { SKILL_FILE, type SkillFile } from './skill-file.ts';

function skillsIn(folder: string, source: Owner): SkillFile[] {
  const paths = readdirSync(folder)
    .filter((name) => !name.startsWith('.') && name !== 'README.md')
    .sort()
    .map((name) => join(folder, name));
  const loose = paths.filter((path) => /\.md$/i.test(path));
  const nested = paths.filter((path) => !loose.includes(path) && existsSync(`${path}/`));
  const named = (path: string) => folder.endsWith('/.claude/skills') && { placeName: basename(path) };
  return [
    ...nested.map((path) => ({ path: join(path, SKILL_FILE), source, ...named(path) })),
    ...loose.map((path) => ({ path, source })),
  ];
}

/** A command in a subfolder is /folder:name. */
function commandsIn(folder: string, source: Owner): SkillFile[] {
  return markdownFilesIn(folder).map((name) => ({
    path: join(folder, name),
    source,
    placeName: name.slice(0, -'.md'.length).replaceAll('/', ':').replaceAll(' ', '-'),
  }));
}

/** Every file, with the one that wins a name first. `onFault` hears of a folder that cannot be listed. */
export function skillFiles(
  dirs: ProjectDirs,
  onFault: (folder: SkillFile, error: unknown) => void,
): SkillFile[] {
  const inProject = (path: string): SkillFile[] =>
    projectFolders(dirs).map((root) => ({ path: join(root, path), source: 'project' }));
  const atHome = (path: string): SkillFile => ({ path: join(homedir(), path), source: 'home' });
  const folders: SkillFile[] = [
    ...inProject('.kiwi/skills'),
    ...inProject('.agents/skills'),
    { path: configPath('skills'), source: 'user' },
    atHome('.agents/skills'),
    // As in Claude Code, a skill beats a command, and the user's beats the project's.
    ...['.claude/skills', '.claude/commands'].flatMap((path) => [atHome(path), ...inProject(path)]),
  ];
  return folders.flatMap((folder) => {
    const { path, source } = folder;
    try {
      if (!existsSync(path)) return [];
      return basename(path) === 'commands' ? commandsIn(path, source) : skillsIn(path, source);
    } catch (error) {
      if (!hasCode(error, 'ENOTDIR')) onFault(folder, error);
      return [];
    }
  });
}
