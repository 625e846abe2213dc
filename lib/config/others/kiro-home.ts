// The user's own set-up in Kiro. Its rules and hooks belong to agents, so each agent is taken over whole.
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { findFiles } from '../../base/find-files.ts';
import { absolutePath } from '../../base/project-dirs.ts';
import { readAgentFile } from '../agents.ts';
import { readJsonObject } from '../json-file.ts';
import { describeSetUp } from '../project-settings.ts';
import { type Found, findIn, textsOf } from './found.ts';

function readServers(found: Found): void {
  found.addServers(readJsonObject(found.file).mcpServers);
  for (const [name, { autoApprove, disabledTools, ...entry }] of found.servers) {
    found.servers.set(name, entry);
    for (const tool of textsOf(autoApprove)) found.addRule('allow', `mcp__${name}__${tool}`);
    for (const tool of textsOf(disabledTools)) found.addRule('deny', `mcp__${name}__${tool}`);
  }
}

function readAgent(found: Found): void {
  const cwd = dirname(found.file);
  const { values, hooks } = readAgentFile(found.file);
  const content = readJsonObject(found.file);
  // The copy is in another folder.
  if (typeof content.prompt === 'string' && content.prompt.startsWith('file://'))
    content.prompt = `file://${absolutePath({ cwd, project: cwd }, content.prompt.slice('file://'.length))}`;
  found.agent = { name: basename(found.file, '.json'), content, does: describeSetUp(values, hooks) };
}

export function findKiroSetUp(): Found[] {
  const folder = join(homedir(), '.kiro');
  return [
    ...findIn(join(folder, 'settings', 'mcp.json'), readServers),
    ...findFiles(folder, 'agents/*.json').flatMap((file) => findIn(file, readAgent)),
  ];
}
