// From a skill's body to what the model is given.
import { dirname } from 'node:path';
import { inlineCode } from '../base/text/markdown.ts';
import { shellWord } from '../base/text/shell.ts';
import { argumentsIn } from '../base/text/words.ts';
import { folderOf, type SkillFile, type SkillText } from './skill-file.ts';

type Skill = SkillText & SkillFile;

/** A block that opens with ```!, or !`command` at the start of a word. */
const COMMAND = /^```![ \t]*\n([\s\S]*?)\n```|(?<=^|\s)!`([^`\n]+)`/gm;
const PLACEHOLDER = /(\\*)\$(?:ARGUMENTS\[(\d+)\]|(\d+)\b|([A-Za-z_]\w*(?:-\w+)*))/g;

export const commandsIn = (body: string): string[] =>
  [...body.matchAll(COMMAND)].map((match) => match[1] ?? match[2] ?? '');

/** What stands for a placeholder, given all of the text before it. */
type Insert = (words: string[], typed: string, before: string) => string;

const asText: Insert = (_words, typed) => typed;

/** The user's words stay words in a command, whichever quotes the placeholder stands in. */
const asShellWords: Insert = (words, typed, before) => {
  const open = before.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|(["']).*/gs, '$1').at(-1) ?? '';
  if (open !== '"' && open !== "'") return words.map(shellWord).join(' ');
  return shellWord(typed) === typed ? typed : `${open}${shellWord(typed)}${open}`;
};

/** Fills in the `${CLAUDE_...}` variables that `text` has. */
export function withFolders(text: string, { path }: SkillFile, project: string, insert = asText): string {
  return text.replace(/\$\{CLAUDE_(SKILL|PROJECT)_DIR\}/g, (_whole, which, at) => {
    const folder = which === 'SKILL' ? dirname(path) : project;
    return insert([folder], folder, text.slice(0, at));
  });
}

export interface Use {
  args: string;
  project: string;
  session?: string;
  /** What stands in a command's place. `isAsWritten` is false once the user's words are in it. */
  command(line: string, isAsWritten: boolean): string;
}

/** For a use in which Kiwi runs no command itself. */
export const leftToModel = (line: string): string => `[run ${inlineCode(line)} to see this]`;

export const notTrusted = (line: string): string =>
  `[${inlineCode(line)} was not run, as the user has not trusted this project]`;

/** `rest` is the arguments, if the body has no place for one of them. */
export function render(skill: Skill, use: Use): { text: string; rest: string } {
  const { positions } = skill;
  const words = argumentsIn(use.args);
  const placed = new Set<number | undefined>();

  function fill(text: string, insert: Insert): string {
    return text.replace(
      PLACEHOLDER,
      (whole, slashes: string, indexed, numbered, word: string | undefined, at) => {
        // A hyphen may be part of a name, or may follow it.
        const name = [word, word?.split('-')[0]].find(
          (each) => each === 'ARGUMENTS' || positions?.includes(each ?? ''),
        );
        if (!name && (word || (numbered && !positions))) return whole;
        if (slashes === '\\') return whole.slice(1);
        const position = name ? positions?.indexOf(name) : Number(indexed ?? numbered);
        const value = name === 'ARGUMENTS' ? use.args : words[position ?? -1];
        if (value === undefined && !name) return whole;
        for (const used of name === 'ARGUMENTS' ? words.keys() : [position]) placed.add(used);
        const values = name === 'ARGUMENTS' ? words : [value ?? []].flat();
        return slashes + insert(values, value ?? '', text.slice(0, at)) + (word?.slice(name?.length) ?? '');
      },
    );
  }

  const body = (skill.body || skill.description).replace(
    /\$\{CLAUDE_SESSION_ID\}/g,
    (whole) => use.session ?? whole,
  );
  // The split leaves prose, then a command in one of its two forms, and so on. So no argument can become a command.
  const parts = body.split(COMMAND).map((part: string | undefined, at) => {
    if (part === undefined) return '';
    if (at % 3 === 0) return fill(withFolders(part, skill, use.project), asText);
    const written = withFolders(part, skill, use.project, asShellWords);
    const line = fill(written, asShellWords);
    return use.command(line, line === written);
  });
  const folder = folderOf(skill);
  const text = `${folder ? `(Paths in this skill start at ${folder}.)\n\n` : ''}${parts.join('')}`;
  return { text, rest: words.every((_word, at) => placed.has(at)) ? '' : use.args };
}
