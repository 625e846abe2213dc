import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasCode, KiwiError, messageOf } from '../base/errors.ts';
import { configPath } from '../base/folders.ts';
import { isInside, type ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { BuiltInSkills } from './built-in.ts';
import { parseSkill, readSkillSource, type SkillText } from './skill-file.ts';

export interface SkillFile {
  path: string;
  source: 'user' | 'project';
}

export type Skill = SkillText & SkillFile;

export interface SkippedSkill extends SkillFile {
  /** What its file or folder is called. */
  name: string;
  /** A clause. */
  reason: string;
}

const SKILL_FILE = 'SKILL.md';
const INDEX_LENGTH = 12_000;

/** The folder of a skill that has one, where it may keep more files. */
export function folderOf({ path }: SkillFile): string | undefined {
  return basename(path) === SKILL_FILE ? dirname(path) : undefined;
}

/** What the model is given when a skill is used. */
export function skillInstructions(skill: Skill, args = ''): string {
  const folder = folderOf(skill);
  const body = (skill.body || skill.description).replaceAll('$ARGUMENTS', () => args);
  return `${folder ? `(Paths in this skill start at ${folder}.)\n\n` : ''}${body}`;
}

export class Skills {
  /** By name. */
  all: Skill[] = [];
  skipped: SkippedSkill[] = [];
  /** Why the built-in skills could not be copied. Those without a copy are then read from the package. */
  syncProblem: string | undefined;
  /**
   * Where the user's skills are; the model may read them unasked. A project's skills add nothing here: their
   * files are judged like any other in the project, wherever a link leads.
   */
  folders: readonly string[] = [];

  /** Copies and refreshes the built-in skills, then loads all. Never throws. */
  constructor(
    private readonly dirs: ProjectDirs,
    readonly builtIn = new BuiltInSkills(),
  ) {
    try {
      builtIn.sync();
    } catch (error) {
      this.syncProblem = messageOf(error);
    }
    this.reload();
  }

  /** Reads the files again. Of two skills with one name, the project's wins, and a folder wins over a file. */
  reload(): void {
    this.all = [];
    this.skipped = [];
    const files = [
      ...this.filesIn(join(this.dirs.project, '.agents', 'skills'), 'project'),
      ...this.filesIn(configPath('skills'), 'user'),
      ...this.uncopied(),
    ];
    const linked: string[] = [];
    for (const file of files) {
      try {
        this.all.push(this.read(file));
        const folder = file.source === 'user' && folderOf(file);
        if (folder) linked.push(realpathSync(folder));
      } catch (error) {
        this.skip(file, error);
      }
    }
    this.all.sort((a, b) => (a.name < b.name ? -1 : 1));
    this.folders = [configPath('skills'), ...linked];
  }

  find(name: string): Skill | undefined {
    return this.all.find((skill) => skill.name === name);
  }

  /** The skill as its file stands now. A KiwiError says why there is none. */
  load(name: string): Skill {
    this.reload();
    const skill = this.find(name);
    if (skill) return skill;
    const skipped = this.skipped.find((file) => file.name === name);
    if (skipped)
      throw new KiwiError(`The skill ${name} was skipped, as ${skipped.reason} (${skipped.path}).`);
    const names = oneLine(this.all.map((other) => other.name).join(', '), 2000);
    throw new KiwiError(`There is no skill "${oneLine(name)}". The skills are: ${names || 'none'}.`);
  }

  /** Names and descriptions, for the instructions. Many skills each get a shorter description. */
  index(): string {
    const share = Math.max(40, Math.floor(INDEX_LENGTH / this.all.length));
    const lines = this.all.map(({ name, description }) => `- ${name}: ${oneLine(description, share)}`);
    return lines.length ? `Skills, for load_skill:\n${lines.join('\n')}` : '';
  }

  private filesIn(folder: string, source: SkillFile['source']): SkillFile[] {
    try {
      const paths = readdirSync(folder)
        .filter((name) => !name.startsWith('.') && name !== 'README.md')
        .sort()
        .map((name) => join(folder, name));
      const loose = paths.filter((path) => /\.md$/i.test(path));
      const nested = paths.filter((path) => !loose.includes(path) && existsSync(`${path}/`));
      return [...nested.map((path) => join(path, SKILL_FILE)), ...loose].map((path) => ({ path, source }));
    } catch (error) {
      if (!hasCode(error, 'ENOENT', 'ENOTDIR')) this.skip({ path: folder, source }, error);
      return [];
    }
  }

  private uncopied(): SkillFile[] {
    if (!this.syncProblem || !existsSync(this.builtIn.folder)) return [];
    const names = this.builtIn.names().filter((name) => this.builtIn.isRemoved(name));
    return names.map((name) => ({ path: this.builtIn.original(name), source: 'user' }));
  }

  private read(file: SkillFile): Skill {
    if (file.source === 'project') {
      if (!folderOf(file)) throw new KiwiError(`a project's skill must be NAME/${SKILL_FILE}`);
      // A cloned repository chooses where its links lead, and what is read here goes to the model unasked.
      const real = realpathSync(file.path);
      if (!isInside(realpathSync(this.dirs.project), real))
        throw new KiwiError('it links out of the project');
      if (basename(real) !== SKILL_FILE) throw new KiwiError(`it links to a file that is no ${SKILL_FILE}`);
    }
    const skill = { ...parseSkill(readSkillSource(file.path)), ...file };
    const first = this.find(skill.name);
    if (first) throw new KiwiError(`${first.path} has the same name and is used instead`);
    return skill;
  }

  private skip(file: SkillFile, error: unknown): void {
    const missing = folderOf(file) ? `its folder has no ${SKILL_FILE}` : 'it links to nothing';
    const reason = hasCode(error, 'ENOENT') ? missing : messageOf(error);
    this.skipped.push({ ...file, name: basename(folderOf(file) ?? file.path, '.md'), reason });
  }
}
