// Reads instruction files with their imports, and takes each text once.
import { dirname, relative } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { displayPath, isInside, type ProjectDirs } from '../base/project-dirs.ts';
import { realPath } from '../base/real-path.ts';
import { head, oneLine } from '../base/text/clip.ts';
import { splitFrontmatter } from '../base/text/frontmatter.ts';
import type { LeftOut } from '../config/left-out.ts';
import type { Settings } from '../config/settings-schema.ts';
import { holdsOnlyImports, importsOf, withoutComments } from './markdown.ts';
import type { Applies, Source } from './sources.ts';

const MAX_NOTE_LENGTH = 100_000;
const MAX_HOPS = 4;

export interface Reader {
  dirs: ProjectDirs;
  switches: Settings['instructions'];
  read(path: string): Promise<string | undefined>;
  /** Why the gate does not let this file be read. The user may be asked about one that another names. */
  refusal(candidate: Candidate): Promise<string | undefined>;
  warn(warning: string): void;
}

/** A file that may hold instructions. */
export interface Candidate extends Pick<Source, 'applies' | 'dropsComments'> {
  file: string;
  /** The folder that it is about. */
  folder: string;
  /** The file that imports or lists it. */
  namedBy?: string;
  /** The user's own, outside any project. Nobody else can have made it a link to a secret. */
  isOwn?: boolean;
  /** The path in this worktree that it stands in for. */
  standsFor?: string;
}

export interface Rule extends Omit<Candidate, 'applies'> {
  body: string;
  applies: Applies;
}

/** What the model is given from one file. */
export interface Note {
  file: string;
  namedBy?: string;
  /** It only names the file. */
  isPointer?: boolean;
  text: string;
}

export class Notes {
  readonly notes: Note[] = [];
  readonly leftOut: LeftOut[] = [];
  /** Rules for certain paths. Each leaves the list when it arrives. */
  waiting: Rule[] = [];
  private readonly texts = new Map<string, { file: string; scope: string }>();

  /** `earlier` are notes that the model has as well. */
  constructor(private readonly earlier?: () => Notes) {}

  /** Reads side by side, and adds in order. */
  async addAll(candidates: Candidate[], reader: Reader, hops = 0, scope?: string): Promise<void> {
    const rules = await Promise.all(candidates.map((candidate) => this.read(candidate, reader)));
    for (const rule of rules) {
      if (!rule) continue;
      const { file, applies } = rule;
      if (applies.when === 'always') await this.add(rule, reader, hops, scope);
      else if (applies.when === 'touched') this.waiting.push(rule);
      else if (applies.when === 'described')
        this.notes.push({
          file,
          isPointer: true,
          text: `Read ${displayPath(reader.dirs, file)} when this is relevant: ${oneLine(applies.description, 400)}`,
        });
      else
        this.leftOut.push({
          file,
          why: `it applies only when you mention it: @${displayPath(reader.dirs, file)}`,
        });
    }
  }

  async add(rule: Rule, reader: Reader, hops = 0, scope = scopeOf(rule, reader.dirs)): Promise<void> {
    const { file, body, namedBy } = rule;
    const name = nameOf(file, reader.dirs);
    const same = this.texts.get(body) ?? this.earlier?.().texts.get(body);
    if (same) {
      const other = nameOf(same.file, reader.dirs);
      if (same.scope !== scope && same.scope.startsWith('files'))
        this.notes.push({
          file,
          isPointer: true,
          text: `The instructions from ${other} also hold for ${scope}.`,
        });
      else if (same.file !== file) this.leftOut.push({ file, why: `it has the same text as ${other}` });
      return;
    }
    this.texts.set(body, { file, scope });
    const cut = body.length > MAX_NOTE_LENGTH ? `\n[Cut here. Read ${name} for the rest.]` : '';
    if (cut)
      this.leftOut.push({ file, why: `all after its first ${MAX_NOTE_LENGTH} characters: it is too long` });
    const text = head(body, MAX_NOTE_LENGTH);
    if (!holdsOnlyImports(text))
      this.notes.push({ file, namedBy, text: `Instructions for ${scope}, from ${name}:\n${text}${cut}` });
    // An @ in a source file that was imported is a decorator, or an address.
    if (!namedBy || /\.mdc?$/i.test(file))
      await this.addImports({ ...rule, body: text }, reader, hops, scope);
  }

  private async addImports(rule: Rule, reader: Reader, hops: number, scope: string): Promise<void> {
    const { file: namedBy, folder, dropsComments } = rule;
    const { paths, missing } = importsOf(rule.body, namedBy, folder);
    for (const name of missing)
      this.leftOut.push({ file: namedBy, why: `its import ${name}: there is no such file` });
    const why = !reader.switches.imports
      ? 'instructions.imports is off'
      : hops >= MAX_HOPS && `it is more than ${MAX_HOPS} imports deep`;
    if (why) return void this.leftOut.push(...paths.map((file) => ({ file, why })));
    // The user's own Markdown beside their own file is theirs too.
    const isOwn = (file: string): boolean =>
      Boolean(rule.isOwn) &&
      file.endsWith('.md') &&
      [namedBy, realPath(namedBy)].some((own) => isInside(dirname(own), file));
    const imports = paths.map((file) => ({ file, folder, namedBy, dropsComments, isOwn: isOwn(file) }));
    await this.addAll(imports, reader, hops + 1, scope);
  }

  private async read(candidate: Candidate, reader: Reader): Promise<Rule | undefined> {
    const { file, namedBy, applies, dropsComments } = candidate;
    try {
      const refusal = await reader.refusal(candidate);
      if (refusal) throw new Error(refusal);
      const text = await reader.read(file);
      if (text === undefined) throw new Error('it is a link to a file that is missing');
      const { header, body } = applies
        ? splitFrontmatter(text)
        : { header: undefined, body: text.replace(/\r\n?/g, '\n').trim() };
      const kept = dropsComments ? withoutComments(body) : body;
      if (kept)
        return { ...candidate, body: kept, applies: (header && applies?.(header)) ?? { when: 'always' } };
      this.leftOut.push({ file, why: 'it is empty' });
    } catch (error) {
      this.leftOut.push({ file, why: messageOf(error) });
      const origin = namedBy ? `, which ${nameOf(namedBy, reader.dirs)} names,` : '';
      reader.warn(
        `${nameOf(file, reader.dirs)}${origin} is left out of the instructions: ${messageOf(error)}`,
      );
    }
    return undefined;
  }
}

const nameOf = (file: string, { project }: ProjectDirs): string =>
  displayPath({ project, cwd: project }, file);

function scopeOf({ folder, applies, isOwn }: Rule, { project }: ProjectDirs): string {
  const below = isOwn ? '' : relative(project, folder);
  if (applies.when === 'touched')
    return `files that match ${applies.globs.join(', ')}${below && ` below ${below}/`}`;
  if (below) return `files below ${below}/`;
  return isOwn ? "all of the user's projects" : 'this project';
}
