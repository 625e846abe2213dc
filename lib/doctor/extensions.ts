import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import { count } from '../base/text/clip.ts';
import type { AgentFile } from '../config/agents.ts';
import { Trust } from '../config/trust.ts';
import type { McpServer } from '../mcp/server.ts';
import { McpServers } from '../mcp/servers.ts';
import { Skills } from '../skills/skills.ts';
import { type Check, error, type Finding, ok, warn } from './check.ts';

const MCP_WAIT_MS = 20_000;

export function lookAtSkills(dirs: ProjectDirs): Finding[] {
  const { all, skipped, syncProblem } = new Skills(dirs, new Trust(dirs));
  const copying = `the built-in skills could not be copied or refreshed: ${syncProblem}`;
  return [
    ok(`${count(all.length, 'skill')} loaded`),
    ...(syncProblem ? [warn(copying, 'They work as they are; mend this to edit or refresh them.')] : []),
    ...skipped.map(({ path, reason }) =>
      warn(`${displayPath(dirs, path)} is skipped, as ${reason}`, 'Mend or remove the file.'),
    ),
  ];
}

function lookAtServer({ state, status, notes, needsLogin }: McpServer): Finding {
  if (needsLogin) return warn(status, 'Run that command in Kiwi.');
  if (state === 'failed' || state === 'lost')
    return error(status, 'Mend its entry in mcp.json, or set "disabled": true there.');
  if (state === 'connecting')
    return warn(
      `no answer after ${MCP_WAIT_MS / 1000} s`,
      'Try its command or URL yourself; a first start may be downloading.',
    );
  return notes.length ? warn([status, ...notes].join('. '), 'The rest of it works.') : ok(status);
}

/** Starts or contacts each server, as a conversation would. */
export async function checkMcp(dirs: ProjectDirs, agent: AgentFile | undefined): Promise<Check[]> {
  const mcp = new McpServers(dirs, new Trust(dirs), { onNews() {}, onWarning() {} });
  mcp.start(agent);
  await mcp.ready(['*'], MCP_WAIT_MS);
  const checks = mcp.all.map((server) => ({ name: `MCP ${server.name}`, ...lookAtServer(server) }));
  await mcp.close();
  for (const { file, why } of mcp.passedOver) {
    const finding = mcp.fileProblems.includes(why)
      ? error(why, 'None of its servers starts until it is mended.')
      : warn(`${displayPath(dirs, file)}: ${why}`, 'It is not started.');
    checks.unshift({ name: 'MCP', ...finding });
  }
  return checks.length ? checks : [{ name: 'MCP', ...ok('no server is set up') }];
}
