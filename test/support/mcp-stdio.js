// node mcp-stdio.js [--tools FILE] [--flood] [--chatter] [--hang] [--stubborn] [--pids FILE]
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

const [flag, file] = [{ type: 'boolean' }, { type: 'string' }];
const { values } = parseArgs({
  options: { tools: file, pids: file, flood: flag, chatter: flag, hang: flag, stubborn: flag },
});

if (values.hang || values.stubborn) setInterval(() => {}, 1000);
if (values.stubborn) process.on('SIGTERM', () => {});
if (values.pids) writeFileSync(values.pids, JSON.stringify([process.pid, spawn('sleep', ['600']).pid]));
if (values.chatter) console.log('Listening on stdio');
if (values.flood) await new Promise((done) => process.stderr.write('\x1b[31mnoise\n'.repeat(500_000), done));
if (!values.hang) {
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  const { buildServer } = await import('./mcp-tools.js');
  const server = buildServer({
    tools: values.tools && JSON.parse(readFileSync(values.tools, 'utf8')),
    die: () => process.stderr.write('Error: out of kiwis\n', () => process.exit(3)),
  });
  await server.connect(new StdioServerTransport());
}
