// The one reader of skills and commands, which share a format.
import { basename, dirname } from 'node:path';
import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';
import { splitFrontmatter } from '../base/text/frontmatter.ts';
import { type Owner, readSetUp, type SetUp } from '../config/brought.ts';

export interface SkillFile {
  path: string;
  source: Owner;
  /** For a file in one of Claude Code's folders, which is called after its place whatever its header says. */
  placeName?: string;
}

export interface SkillText {
  name: string;
  description: string;
  /** Whether it is a slash command. */
  invocable: boolean;
  /** Whether the model is told of it, and may load it. */
  forModel: boolean;
  body: string;
  usage: string;
  /** The names of its arguments in order. Absent where `$0` and `$1` are plain text. */
  positions?: string[];
  /** The subagent that it runs in, if any. */
  agent?: string;
  /** For the turn that uses it. */
  setUp: SetUp;
  /** What Kiwi does not act on, as clauses. */
  notes: string[];
}

export const SKILL_FILE = 'SKILL.md';
const MAX_DESCRIPTION = 1024;
/** The ranges are the letters of most scripts: compiling Unicode's own classes would add 2 ms to every start. */
const NAME = /^(?![_.:-])[\w.:\u00c0-\u1fff\u3040-\ud7a3-]{1,64}$/;
const KNOWN_KEYS =
  'name description when_to_use user-invocable disable-model-invocation argument-hint arguments allowed-tools disallowed-tools model effort context agent paths hooks license compatibility metadata version author'.split(
    ' ',
  );

/** The folder of a skill that has one, where it may keep more files. */
export function folderOf({ path }: Pick<SkillFile, 'path'>): string | undefined {
  return basename(path) === SKILL_FILE ? dirname(path) : undefined;
}

export function checkSkillName(name: string): void {
  if (!NAME.test(name))
    throw new KiwiError(`"${oneLine(name)}" is no skill name: use up to 64 letters, digits and hyphens`);
}

/** A KiwiError says what is wrong with the text, as a clause. */
export function parseSkill(source: string, { path, placeName }: Omit<SkillFile, 'source'>): SkillText {
  const { found, header, body } = splitFrontmatter(source);
  const folder = folderOf({ path });
  // A loose NAME.md is Kiwi's own format, which needs a header and is a command only if it says so.
  const isLoose = !folder && !placeName;
  if (!found && (isLoose || /^---\s*\n[\w-]+:/.test(body)))
    throw new KiwiError('it must begin with a header between two --- lines');

  const name = (placeName ?? (header.word('name') || basename(folder ?? ''))).normalize();
  if (!name) throw new KiwiError('its header has no name');
  checkSkillName(name);
  const described = header.text('description');
  if (!described && (isLoose || !body)) throw new KiwiError('its header has no description');
  const paths = header.list('paths').join(', ');
  const description = [
    described || /[^#\s].*/.exec(body)?.[0],
    header.text('when_to_use'),
    paths && `(For ${paths}.)`,
  ];

  const manual = header.flag('disable-model-invocation') ?? false;
  const invocable = header.flag('user-invocable') ?? (manual || !isLoose);
  if (manual && !invocable) throw new KiwiError('its header lets neither you nor the model use it');
  const positions = header
    .list('arguments', { spaces: true })
    .filter((word) => /^[A-Za-z_][\w-]*$/.test(word));
  const unknown = header.otherKeys(KNOWN_KEYS);
  const notes = unknown.length ? [`Kiwi does not act on ${unknown.join(', ')}`] : [];
  const rules = (key: string): string[] => header.list(key, { spaces: true });
  return {
    name,
    description: oneLine(stripControls(description.filter(Boolean).join(' ')), MAX_DESCRIPTION),
    invocable,
    forModel: !manual && Boolean(described || folder),
    body,
    usage: oneLine(stripControls(header.text('argument-hint') || positions.join(' ') || '[TEXT]')),
    ...((!isLoose || header.has('arguments') || header.has('argument-hint')) && { positions }),
    ...(header.word('context') === 'fork' && { agent: header.word('agent') || 'general' }),
    setUp: readSetUp(path, header, { allow: rules('allowed-tools'), deny: rules('disallowed-tools') }, notes),
    notes,
  };
}
