import { existsSync, rmSync } from 'node:fs';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { configPath } from '../../base/folders.ts';
import { displayPath } from '../../base/project-dirs.ts';
import { replaceFile } from '../../base/replace-file.ts';
import { oneLine } from '../../base/text/clip.ts';
import { readSource } from '../../config/brought.ts';
import { checkSkillName, folderOf, parseSkill, type SkillFile } from '../../skills/skill-file.ts';
import type { Skill, Skills } from '../../skills/skills.ts';
import type { Services } from '../../tools/tool.ts';
import type { CommandContext } from '../command.ts';
import { actionOnOne, commandWith, confirm, editDocument } from './actions.ts';

const template = (name: string): string => `---
name: ${name}
description:
user-invocable: true
---

`;

const allNames = ({ skills }: Services): string[] => [
  ...new Set([...skills.all, ...skills.skipped].map(({ name }) => name)),
];

const shown = (path: string, { dirs }: Services): string => `\`${displayPath(dirs, path)}\``;

function originOf({ name, path, source }: Skill, { builtIn }: Skills): string {
  if (source === 'project') return 'project';
  if (path === builtIn.original(name)) return 'built in';
  if (path !== builtIn.copy(name) || !builtIn.names().includes(name)) return 'yours';
  return builtIn.isEdited(name) ? 'built in, edited' : 'built in';
}

/** Kiwi's own commands keep their names. */
const commandFor = (name: string, { commands }: CommandContext): string =>
  commands.some((command) => command.name === name && !command.isSkill) ? `/skill:${name}` : `/${name}`;

function entryFor(skill: Skill, context: CommandContext): string {
  const { name, invocable, description } = skill;
  const { off } = context.skills.inForce(skill);
  const entry = `- **${invocable ? commandFor(name, context) : name}** (${originOf(skill, context.skills)}): ${oneLine(description, 160)}`;
  return off ? `${entry} (Part of it ${off}.)` : entry;
}

function list(context: CommandContext): void {
  const { skills } = context;
  skills.reload();
  const removed = skills.builtIn
    .names()
    .filter((name) => !skills.find(name) && skills.builtIn.isRemoved(name));
  const lines = skills.all.map((skill) => entryFor(skill, context));
  const skipped = skills.skipped.map(({ path, reason }) => `- ${shown(path, context)}: ${reason}`);
  const parts = [
    lines.join('\n') || 'There are no skills. `/skill new NAME` writes one.',
    skipped.length && `Skipped:\n\n${skipped.join('\n')}`,
    removed.length && `Removed: ${removed.join(', ')}. \`/skill restore NAME\` brings one back.`,
    skills.syncProblem && `The built-in skills could not be copied or refreshed: ${skills.syncProblem}`,
  ];
  context.say(parts.filter(Boolean).join('\n\n'));
}

/** A skipped file counts too, so that it can be mended or removed. */
function ownFile(name: string, context: CommandContext): SkillFile {
  const { skills } = context;
  skills.reload();
  const file =
    skills.find(name) ?? skills.skipped.find((skipped) => skipped.name === name) ?? skills.load(name);
  if (file.source !== 'user')
    throw new KiwiError(
      `${name} belongs to ${file.source === 'project' ? 'the project' : 'another program'}. Change ${displayPath(context.dirs, file.path)} in your editor.`,
    );
  if (file.path === skills.builtIn.original(name))
    throw new KiwiError(`${name} has no copy in the config folder: ${skills.syncProblem}`);
  return file;
}

function tellModel(name: string, { skills, tell }: CommandContext): void {
  skills.reload();
  const skill = skills.find(name);
  if (skill && !skill.forModel) return;
  tell(
    skill
      ? `The user added or changed the skill ${name}: ${skill.description}`
      : `The user removed the skill ${name}.`,
  );
}

function sourceOf(path: string): string | undefined {
  try {
    return existsSync(path) ? readSource(path) : undefined;
  } catch (error) {
    throw new KiwiError(`${path} cannot be edited here: ${messageOf(error)}.`);
  }
}

/** Text that cannot be saved goes back to the user with the reason, so that none of it is lost. */
async function edit(name: string, path: string, context: CommandContext): Promise<void> {
  let onDisk = sourceOf(path);
  let title = `The skill ${name}`;
  let text = onDisk ?? template(name);
  for (;;) {
    const edited = await editDocument(title, text, context);
    if (edited === undefined || edited.trim() === (onDisk ?? template(name)).trim())
      return void context.say('Nothing was saved.');
    text = edited;
    try {
      const skill = parseSkill(text, { path });
      if (sourceOf(path) !== onDisk) {
        onDisk = sourceOf(path);
        throw new KiwiError('the file changed meanwhile; save again to replace it');
      }
      replaceFile(path, text.endsWith('\n') ? text : `${text}\n`);
      tellModel(skill.name, context);
      const use = `\`${commandFor(skill.name, context)}\` runs it.`;
      return void context.say(`Saved ${shown(path, context)}.${skill.invocable ? ` ${use}` : ''}`);
    } catch (error) {
      title = `The skill ${name} is not saved: ${messageOf(error)}`;
    }
  }
}

async function create(typed: string, context: CommandContext): Promise<void> {
  const { ask, skills } = context;
  if (!ask.available) throw new KiwiError('Editing needs the pane or Neovim.');
  const name = typed || (await ask.input({ title: 'Name of the new skill' }))?.trim();
  if (!name) return;
  checkSkillName(name);
  skills.reload();
  const path = configPath('skills', `${name}.md`);
  if (skills.find(name) || existsSync(path))
    throw new KiwiError(`${name} exists. /skill edit ${name} changes it.`);
  await edit(name, path, context);
}

function show(name: string, context: CommandContext): void {
  const skill = context.skills.load(name);
  context.say(`**${name}** (${shown(skill.path, context)}): ${skill.description}\n\n${skill.body}`);
}

async function remove(name: string, context: CommandContext): Promise<void> {
  const { builtIn } = context.skills;
  const file = ownFile(name, context);
  const path = folderOf(file) ?? file.path;
  const isBuiltIn = path === builtIn.copy(name) && builtIn.names().includes(name);
  const restorable = isBuiltIn && existsSync(path) && !builtIn.isEdited(name);
  if (
    !restorable &&
    !(await confirm(`Delete ${displayPath(context.dirs, path)} for good?`, 'Delete', context))
  )
    return;
  if (isBuiltIn) builtIn.markRemoved(name);
  rmSync(path, { recursive: true });
  tellModel(name, context);
  context.say(`Removed ${name}.${isBuiltIn ? ` \`/skill restore ${name}\` brings back Kiwi's own.` : ''}`);
}

async function restore(name: string, context: CommandContext): Promise<void> {
  const { builtIn } = context.skills;
  if (!builtIn.names().includes(name))
    throw new KiwiError(`${oneLine(name)} is not built in. These are: ${builtIn.names().join(', ')}.`);
  const edited = !builtIn.isRemoved(name) && builtIn.isEdited(name);
  if (edited && !(await confirm(`Replace your edited ${name} with Kiwi's own?`, 'Replace', context))) return;
  builtIn.restore(name);
  tellModel(name, context);
  context.say(`Restored ${name}.`);
}

export const skillCommand = commandWith(
  { name: 'skill', usage: '[show|new|edit|remove|restore] [NAME]', summary: 'List and change skills' },
  {
    list: { run: (_args, context) => list(context) },
    show: actionOnOne('Show which skill?', allNames, show),
    new: { run: create },
    edit: actionOnOne('Edit which skill?', allNames, (name, context) =>
      edit(name, ownFile(name, context).path, context),
    ),
    remove: actionOnOne('Remove which skill?', allNames, remove),
    restore: actionOnOne('Restore which skill?', ({ skills }) => skills.builtIn.names(), restore),
  },
);
