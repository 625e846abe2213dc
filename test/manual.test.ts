import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { NAMED_MENTIONS } from '../lib/agent/context/editor-mentions.ts';
import { createProgram } from '../lib/cli/program.ts';
import { builtInCommands } from '../lib/commands/index.ts';
import { builtInTools } from '../lib/tools/index.ts';
import { definitionOf } from '../lib/tools/tool.ts';
import { repository } from './support/scratch.ts';

const page = (name: string) => readFileSync(join(repository, name), 'utf8');
const reference = page('doc/reference.md');
const pages = readdirSync(join(repository, 'doc'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `doc/${name}`);
const missingFrom = (text: string, names: string[]) =>
  names.filter((name) => !new RegExp(`\`${name}[\` ]`).test(text));

test.each(builtInTools)('the reference has $name, with its aliases and input', (tool) => {
  const { properties = {}, required = [] } = definitionOf(tool).input_schema;
  const aliases = tool.aliases?.length ? ` (${tool.aliases.map((alias) => `\`${alias}\``).join(', ')})` : '';
  const input = Object.keys(properties)
    .map((key) => `\`${key}${required.includes(key) ? '' : '?'}\``)
    .join(', ');
  expect(reference).toContain(
    `| \`${tool.name}\`${tool.deferred ? '*' : ''}${aliases} | ${input}${input && ' '}|`,
  );
});

test('the reference has every subcommand, flag and slash command', () => {
  const namesIn = (command: Command, path: string): string[] => [
    path,
    ...command.options.filter(({ hidden }) => !hidden).map((option) => option.long),
    ...command.commands.flatMap((sub) => namesIn(sub, `${path} ${sub.name()}`)),
  ];
  expect(
    missingFrom(reference, [
      ...namesIn(createProgram(), 'kiwi'),
      ...builtInCommands.map(({ name }) => `/${name}`),
    ]),
  ).toEqual([]);
});

test('the manual has every mention', () => {
  expect(
    missingFrom(
      page('doc/conversations.md'),
      Object.keys(NAMED_MENTIONS).map((name) => `@${name}`),
    ),
  ).toEqual([]);
});

test('the README lists every page', () => {
  expect(pages.filter((name) => !page('README.md').includes(`](${name})`))).toEqual([]);
});

test('every link between pages leads somewhere', () => {
  const anchorsOf = (name: string) =>
    [...page(name).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = ['README.md', ...pages].flatMap((name) =>
    [...page(name).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(name), file) : name;
        return !existsSync(join(repository, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${name}: ${link}`),
  );
  expect(broken).toEqual([]);
});
