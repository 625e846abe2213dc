// The user's own set-up in Claude Code.
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { count } from '../../base/text/clip.ts';
import { isRecord, readJsonObject } from '../json-file.ts';
import { claudeUserSettings } from '../project-settings.ts';
import { readClaudeSettings } from './claude-settings.ts';
import { entriesOf, type Found, findIn } from './found.ts';

function readSettings(found: Found): void {
  const { atOnce, whenTrusted, hooks, disablesHooks, leftOut } = readClaudeSettings(found.file, {
    paths: dirname(found.file),
  });
  if (whenTrusted.has('mode')) found.leftOut.push("its mode: choose Kiwi's with `kiwi settings set mode`");
  for (const [key, value] of [...atOnce, ...whenTrusted])
    if (key !== 'mode' && key !== 'toolsSettings.write.allowedPaths') found.rules.set(key, value as string[]);
  if (!disablesHooks) found.hooks = hooks;
  else if (hooks.length) found.leftOut.push('its hooks: disableAllHooks is set');
  found.leftOut.push(...leftOut.map(({ why }) => why));
}

function readServers(found: Found): void {
  const { mcpServers, projects } = readJsonObject(found.file);
  found.addServers(mcpServers);
  for (const [project, own] of entriesOf(projects)) {
    const { length } = entriesOf(isRecord(own) && own.mcpServers);
    if (length)
      found.leftOut.push(
        `${count(length, 'server')} for ${project} alone: that goes in the project's .kiwi/mcp.json`,
      );
  }
}

export function findClaudeSetUp(): Found[] {
  return [
    ...findIn(claudeUserSettings(), readSettings),
    ...findIn(join(homedir(), '.claude.json'), readServers),
  ];
}
