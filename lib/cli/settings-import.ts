// `kiwi settings import`: shows the user's own set-up in other agents, and copies it if they agree.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { configPath } from '../base/folders.ts';
import { displayPath } from '../base/project-dirs.ts';
import { replaceFile } from '../base/replace-file.ts';
import { showControls } from '../base/text/controls.ts';
import { commandLineOf, type Hook } from '../config/hooks.ts';
import { isRecord } from '../config/json-file.ts';
import { findClaudeSetUp } from '../config/others/claude-home.ts';
import { findCodexSetUp } from '../config/others/codex-home.ts';
import { findCursorSetUp } from '../config/others/cursor-home.ts';
import { entriesOf, type Found } from '../config/others/found.ts';
import { findKiroSetUp } from '../config/others/kiro-home.ts';
import { describeSetUp } from '../config/project-settings.ts';
import { addToConfig, configFile, readConfig } from '../config/settings.ts';
import { checkValue } from '../config/settings-keys.ts';
import { sound, union } from '../config/settings-layer.ts';
import { readEntries, saveEntry } from '../mcp/config.ts';
import { requireUser } from './trust.ts';

const AGENTS = [findClaudeSetUp, findCodexSetUp, findCursorSetUp, findKiroSetUp];

const agentFile = (name: string): string => configPath('agents', `${name}.json`);
const short = (path: string): string => displayPath({ cwd: '/dev/null', project: '/dev/null' }, path);

/** The values of variables and headers are often keys, and are not shown. */
function describeServer([name, entry]: [string, unknown]): string {
  const {
    command,
    args = [],
    url,
    env,
    headers,
    disabled,
  } = isRecord(entry) ? entry : ({} as Record<string, unknown>);
  const named = [...entriesOf(env), ...entriesOf(headers)].map(([key]) => key).join(', ');
  const what = url ?? [command, args].flat().join(' ');
  return `server ${name}${disabled ? ' (disabled)' : ''}: ${what}${named && ` (with ${named})`}`;
}

/** Takes out what Kiwi has already, or is about to get from an earlier file. */
function keepWhatIsNew(all: Found[]): void {
  const { values, hooks } = sound(readConfig());
  const servers = readEntries();
  const keyOf = (hook: Hook): string =>
    JSON.stringify([hook.event, hook.matcher, hook.if, commandLineOf(hook)]);
  const known = new Set([
    ...hooks.map(keyOf),
    ...[...values].flatMap(([key, list]) => [list].flat().map((rule) => `${key} ${rule}`)),
  ]);
  const isNew = (key: string): boolean => known.size < known.add(key).size;
  for (const found of all) {
    found.hooks = found.hooks.filter((hook) => isNew(keyOf(hook)));
    for (const [key, rules] of found.rules) {
      const fresh = rules.filter((rule) => {
        const checked = checkValue(key, [rule]);
        if ('fault' in checked) found.leftOut.push(`${key} ${checked.fault}`);
        return !('fault' in checked) && isNew(`${key} ${rule}`);
      });
      if (fresh.length) found.rules.set(key, fresh);
      else found.rules.delete(key);
    }
    for (const [name, entry] of found.servers) {
      const same = servers.get(name);
      if (!same) servers.set(name, entry);
      else if (found.servers.delete(name) && describeServer([name, same]) !== describeServer([name, entry]))
        found.leftOut.push(`the server ${name}: Kiwi has another of that name`);
    }
    if (found.agent && existsSync(agentFile(found.agent.name))) found.agent = undefined;
  }
}

function linesOf({ rules, hooks, servers, agent }: Found): string[] {
  const own = agent && [...agent.does, ...entriesOf(agent.content.mcpServers).map(describeServer)];
  return [
    ...describeSetUp(rules, hooks),
    ...[...servers].map(describeServer),
    ...(agent && own
      ? [`agent ${agent.name}, for --agent ${agent.name}`, ...own.map((line) => `  ${line}`)]
      : []),
  ];
}

function copy(all: Found[]): void {
  const lists = new Map<string, unknown[]>();
  for (const [key, rules] of all.flatMap(({ rules }) => [...rules]))
    lists.set(key, union(lists.get(key), rules));
  addToConfig(
    lists,
    all.flatMap(({ hooks }) => hooks),
  );
  for (const { servers, agent } of all) {
    for (const [name, entry] of servers) saveEntry(name, entry);
    if (agent) replaceFile(agentFile(agent.name), `${JSON.stringify(agent.content, null, 2)}\n`);
  }
}

async function agrees(): Promise<boolean> {
  process.stdout.write('Copy these into Kiwi? [y/N] ');
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  return false;
}

export async function runImport(unasked: boolean): Promise<number> {
  requireUser('`kiwi settings import`');
  const all = AGENTS.flatMap((find) => find());
  keepWhatIsNew(all);
  for (const found of all) {
    const lines = [...linesOf(found), ...found.leftOut.map((why) => `left out: ${why}`)];
    if (lines.length) console.log(showControls(`${[short(found.file), ...lines].join('\n  ')}\n`));
  }
  if (!all.some((found) => linesOf(found).length))
    console.log('There is nothing new to copy from Claude Code, Codex, Cursor or Kiro.');
  else if (unasked || (await agrees())) {
    copy(all);
    console.log(
      `Copied into ${short(configFile())} and the files beside it. They hold from Kiwi's next start.`,
    );
  } else console.log('Nothing was copied. --yes copies without asking.');
  return 0;
}
