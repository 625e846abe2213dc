// Whether what was typed is a slash command, and which.
import { existsSync } from 'node:fs';
import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { nearestNames } from '../base/text/similar.ts';
import type { SlashCommand } from './command.ts';

/** A path such as /usr/bin is no command. */
export const SLASH_COMMAND = /^\/([\w:.-]+)(?:\s+|$)/;

/** `/tmp is full` and `/robots.txt is missing` are about paths, unless a command has that name. */
export function isCommand(typed: string, commands: () => SlashCommand[]): boolean {
  const name = SLASH_COMMAND.exec(typed.trim())?.[1];
  if (!name) return false;
  const isPath = /^[^:]*(\.|:$)/.test(name) || existsSync(`/${name}`);
  return !isPath || commands().some((command) => command.name === name);
}

export function findCommand(commands: SlashCommand[], name: string, args: string): SlashCommand {
  const command = commands.find((candidate) => candidate.name === name);
  if (command) return command;
  const [near] = nearestNames(
    name,
    commands.map((each) => each.name),
  );
  const advice = near
    ? `Did you mean /${near}?`
    : `/help lists them.${args && ' To send this as a prompt, start it with another word.'}`;
  throw new KiwiError(`There is no command /${oneLine(name, 40)}. ${advice}`);
}
