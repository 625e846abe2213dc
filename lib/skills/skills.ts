import { existsSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { hasCode, KiwiError, messageOf } from '../base/errors.ts';
import { configPath } from '../base/folders.ts';
import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { checkLink, readSource, type SetUp, splitSetUp, whyOff } from '../config/brought.ts';
import type { LeftOut } from '../config/left-out.ts';
import type { Trust } from '../config/trust.ts';
import { BuiltInSkills } from './built-in.ts';
import { skillFiles } from './places.ts';
import { commandsIn, withFolders } from './render.ts';
import { folderOf, parseSkill, SKILL_FILE, type SkillFile, type SkillText } from './skill-file.ts';

export type Skill = SkillText & SkillFile;

export interface SkippedSkill extends SkillFile {
  /** What its file or folder is called. */
  name: string;
  /** A clause. */
  reason: string;
}

/** What holds of a skill at this moment. */
export interface InForce extends SetUp {
  /** Whether its commands run unasked, are judged like the model's, or do not run. */
  commands: 'allowed' | 'judged' | 'off';
  /** What is off and why, as a clause. */
  off?: string;
}

const INDEX_LENGTH = 12_000;

export class Skills {
  /** By name. Two share one where the first is no command, and so leaves that to the second. */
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
    private readonly trust: Trust,
    readonly builtIn = new BuiltInSkills(),
  ) {
    try {
      builtIn.sync();
    } catch (error) {
      this.syncProblem = messageOf(error);
    }
    this.reload();
  }

  /** Reads the files again, and puts the project's on the list of what waits for trust. */
  reload(): void {
    this.all = [];
    this.skipped = [];
    const found = skillFiles(this.dirs, (folder, error) => this.skip(folder, error));
    const copies = existsSync(this.builtIn.folder)
      ? this.builtIn.names().map((name) => this.builtIn.copy(name))
      : [];
    // Whatever the user or the project brings goes before what Kiwi ships.
    const files = [
      ...found.filter(({ path }) => !copies.includes(path)),
      ...found.filter(({ path }) => copies.includes(path)),
      ...this.uncopied(),
    ];
    const folders = [configPath('skills')];
    const read = new Set<string>();
    for (const file of files) {
      try {
        const real = realpathSync.native(file.path);
        // One agent's folder is often a link to another's.
        if (read.has(real)) continue;
        this.add(file, real);
        read.add(real);
        const folder = file.source !== 'project' && folderOf(file);
        if (folder) folders.push(folder, realpathSync.native(folder));
      } catch (error) {
        this.skip(file, error);
      }
    }
    this.all.sort((a, b) => (a.name === b.name ? 0 : a.name < b.name ? -1 : 1));
    this.folders = [...new Set(folders)];
  }

  get leftOut(): LeftOut[] {
    return [
      ...this.skipped.map(({ path, reason }) => ({ file: path, why: reason })),
      ...this.all.flatMap((skill) =>
        [this.inForce(skill).off ?? [], skill.notes].flat().map((why) => ({ file: skill.path, why })),
      ),
    ];
  }

  /** Trust is checked anew each time, since a script that the skill runs may have changed. */
  inForce(skill: Skill): InForce {
    const { path, source, setUp, body } = skill;
    const fill = (text: string): string => withFolders(text, skill, this.dirs.project);
    const filled = ({ values, hooks }: SetUp): SetUp => ({
      hooks,
      values: new Map(
        [...values].map(([key, value]) => [key, Array.isArray(value) ? value.map(fill) : value]),
      ),
    });
    if (source === 'user') return { ...filled(setUp), commands: 'allowed' };
    const { atOnce, offer } = splitSetUp(path, setUp);
    if (source === 'project') {
      const commands = commandsIn(body);
      offer.switchesOn.unshift(...commands.map((command) => `runs ${command}`));
      offer.runs = [...offer.runs, ...offer.switchesOn].map(fill);
      // The body decides what its allowances are used for.
      if (this.trust.allows({ ...offer, content: body })) return { ...filled(setUp), commands: 'allowed' };
    }
    const off =
      offer.switchesOn.length &&
      whyOff(source, offer.switchesOn, displayPath(this.dirs, configPath('skills')));
    return { ...filled(atOnce), commands: source === 'home' ? 'judged' : 'off', ...(off && { off }) };
  }

  find(name: string): Skill | undefined {
    return this.all.find((skill) => skill.name === name);
  }

  /** The skill as its file stands now. A KiwiError says why there is none. */
  load(name: string, user?: 'command' | 'model'): Skill {
    this.reload();
    const skill = this.all.find((each) => each.name === name && (user !== 'command' || each.invocable));
    if (skill && user === 'model' && !skill.forModel)
      throw new KiwiError(
        `Only the user can start ${name}, as /${name}. Do not do its work another way unasked.`,
      );
    if (skill) return skill;
    const skipped = this.skipped.find((file) => file.name === name);
    if (skipped)
      throw new KiwiError(`The skill ${name} was skipped, as ${skipped.reason} (${skipped.path}).`);
    const names = oneLine(
      this.all.flatMap((other) => (user !== 'model' || other.forModel ? other.name : [])).join(', '),
      2000,
    );
    throw new KiwiError(`There is no skill "${oneLine(name)}". The skills are: ${names || 'none'}.`);
  }

  /** Names and descriptions, for the instructions. Many skills each get a shorter description. */
  index(): string {
    const listed = this.all.filter(({ forModel }) => forModel);
    const share = Math.max(40, Math.floor(INDEX_LENGTH / listed.length));
    const lines = listed.map(({ name, description }) => `- ${name}: ${oneLine(description, share)}`);
    return lines.length ? `Skills, for load_skill:\n${lines.join('\n')}` : '';
  }

  private uncopied(): SkillFile[] {
    if (!this.syncProblem || !existsSync(this.builtIn.folder)) return [];
    const names = this.builtIn.names().filter((name) => this.builtIn.isRemoved(name));
    return names.map((name) => ({ path: this.builtIn.original(name), source: 'user' }));
  }

  private add(file: SkillFile, real: string): void {
    if (file.source === 'project') {
      if (!folderOf(file) && !file.placeName && !file.path.includes('/.kiwi/skills/'))
        throw new KiwiError(`a project's skill must be NAME/${SKILL_FILE}`);
      checkLink(real, this.dirs, folderOf(file) ? `/${SKILL_FILE}` : '.md');
    }
    const skill = { ...parseSkill(readSource(file.path), file), ...file };
    const earlier = this.all.filter(({ name }) => name === skill.name);
    if (earlier[0] && (!skill.invocable || earlier.some(({ invocable }) => invocable)))
      throw new KiwiError(`${displayPath(this.dirs, earlier[0].path)} has the same name and is used instead`);
    this.all.push({ ...skill, forModel: skill.forModel && !earlier.length });
    if (file.source === 'project') this.inForce(skill);
  }

  private skip(file: SkillFile, error: unknown): void {
    const missing = folderOf(file) ? `its folder has no ${SKILL_FILE}` : 'it links to nothing';
    const reason = hasCode(error, 'ENOENT') ? missing : messageOf(error);
    this.skipped.push({
      ...file,
      name: file.placeName ?? basename(folderOf(file) ?? file.path, '.md'),
      reason,
    });
  }
}
