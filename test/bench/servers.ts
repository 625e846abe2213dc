// What a right edit costs with each real language server, once that is warm.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { STORIES } from '../servers/stories.ts';
import { type ServerName, serverInit } from '../support/language-servers.ts';
import { kiwiWith, median, ms, place, RUNS, row, runAgent, write } from './rig.ts';

/** Kiwi gives a server more time in its first five seconds. */
const WARM_MS = 6000;

async function measureServer(server: ServerName) {
  const { files, lib, main, right, pulls } = STORIES[server];
  const where = place(files);
  execFileSync('git', ['init', '-q'], where);
  write(where.home, {
    'init.lua': serverInit(server),
    '.config/kiwi/config.json': JSON.stringify({ lsp: { diagnosticsTimeout: 60 } }),
  });
  const socket = join(where.home, 'nvim.sock');
  const args = ['--headless', '--listen', socket, '-u', join(where.home, 'init.lua'), '-i', 'NONE', main];
  const nvim = spawn('nvim', args, { ...where, stdio: 'ignore' });
  try {
    while (!existsSync(socket)) await sleep(10);
    const edit = { name: 'edit_file', input: { path: lib, old_string: right[0], new_string: right[1] } };
    const run = (times: number) =>
      runAgent(
        where,
        kiwiWith('--mode', 'work', '--nvim', socket),
        Array(times).fill(edit),
        `No new diagnostics in ${lib}`,
      );
    await run(2);
    await sleep(WARM_MS);
    const time = median((await run(RUNS + 1)).steps.slice(1));
    const target = pulls ? 100 : 1000;
    row(
      `A right edit of a closed file, with diagnostics from ${server}`,
      ms(time),
      ms(target),
      time <= target,
    );
  } finally {
    nvim.kill();
    await once(nvim, 'exit');
  }
}

export async function measureServers() {
  for (const server of Object.keys(STORIES)) await measureServer(server as ServerName);
}
