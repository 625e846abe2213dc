// An agent in Claude Code's format: a Markdown file whose body is the prompt.
import { basename } from 'node:path';
import { KiwiError } from '../../base/errors.ts';
import { type Frontmatter, splitFrontmatter } from '../../base/text/frontmatter.ts';
import { toolsForClaudeName } from '../../dialects/claude.ts';
import type { AgentFile } from '../agents.ts';
import { readSetUp, readSource } from '../brought.ts';
import { isRecord } from '../json-file.ts';

const KNOWN_KEYS =
  'name description tools disallowedTools model effort permissionMode maxTurns skills mcpServers hooks color'.split(
    ' ',
  );

function toolsIn(written: string[], notes: string[]): string[] {
  return written.flatMap((entry) => {
    const name = entry.replace(/\s*\(.*/s, '');
    // Kiwi's own names, which are in lower case, work here too.
    const isOwn = /^[a-z@*]/.test(name) && !name.startsWith('mcp__');
    const tools = isOwn ? [name] : toolsForClaudeName(name);
    if (!tools.length) notes.push(`tools: Kiwi has no tool ${name}`);
    else if (name !== entry) notes.push(`tools: ${entry} gives it all of ${name}, under your rules`);
    return tools;
  });
}

/** Names in its list are servers that run anyway, and objects are entries of its own. */
function serversIn(header: Frontmatter): Record<string, unknown> {
  return Object.assign({}, ...[header.value('mcpServers')].flat().filter(isRecord));
}

/** A KiwiError says what is wrong with the file, as a clause. */
export function readClaudeAgent(path: string): AgentFile {
  const { found, header, body } = splitFrontmatter(readSource(path));
  if (!found) throw new KiwiError('it must begin with a header between two --- lines');
  const unknown = header.otherKeys(KNOWN_KEYS);
  const notes = unknown.length ? [`Kiwi does not act on ${unknown.join(', ')}`] : [];
  const list = (key: string): string[] => header.list(key, { spaces: true });

  const mode = header.word('permissionMode');
  const rules = { allow: mode === 'acceptEdits' ? ['Edit(/**)'] : [], deny: list('disallowedTools') };
  const { values, hooks } = readSetUp(path, header, rules, notes);
  if (mode === 'plan') values.set('mode', mode);
  else if (!/^(default|manual|acceptEdits|)$/.test(mode))
    notes.push(`permissionMode ${mode}: the conversation's mode holds`);
  const turns = header.word('maxTurns');
  if (/^[1-9]\d*$/.test(turns)) values.set('maxSteps', Number(turns));
  else if (turns) notes.push('maxTurns must be a whole number');

  const mcpServers = serversIn(header);
  const ownServers = Object.keys(mcpServers).map((name) => `@${name}`);
  return {
    name: header.word('name') || basename(path, '.md'),
    path,
    description: header.text('description') || undefined,
    prompt: body,
    // An empty value is a key that is not set, but [] is no tool at all.
    ...(header.word('tools') && { tools: [...toolsIn(list('tools'), notes), ...ownServers] }),
    skills: list('skills'),
    mcpServers,
    hooks,
    resources: [],
    values,
    warnings: notes.map((note) => `${path}: ${note}.`),
  };
}
