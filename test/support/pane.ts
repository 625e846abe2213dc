import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { listConversations } from '../../lib/protocol/remote.ts';
import { isRunning } from '../../lib/protocol/sockets.ts';
import { kiwi } from './kiwi.ts';
import { type Script, startModel } from './model.ts';
import { type NvimOptions, nvimBin, nvimInit } from './nvim.ts';
import { kiwiBin, type Scratch } from './scratch.ts';
import { startTmux } from './tmux.ts';

export const KIWI = [process.execPath, kiwiBin];
export const SHELL = ['env', 'PS1=$ ', 'HISTFILE=', 'bash', '--norc', '--noprofile'];
/** The keys of an approval, which show once they work. */
export const ASKING = 'y yes  n no';
export const IDLE = 'Ask Kiwi';

export type TmuxPane = ReturnType<typeof startTmux>['first'];

/** A command that starts Neovim in a tmux pane. */
export function nvimCommand(box: Scratch, options: NvimOptions = {}) {
  const init = join(box.root, `init-${options.plugin ? 'plugin' : 'bare'}.lua`);
  writeFileSync(init, nvimInit(options));
  return [nvimBin, '-u', init, '-i', 'NONE', '-n', ...(options.args ?? [])];
}

export function enter(pane: TmuxPane, line: string) {
  pane.type(line);
  pane.keys('Enter');
}

/** A scripted model, and tmux with a shell in which `kiwi` is the built one. */
export async function startDesk(box: Scratch, script: Script, { env = {}, width = 140, height = 40 } = {}) {
  const model = await startModel(script);
  writeFileSync(join(box.root, 'kiwi'), `#!/bin/sh\nexec '${KIWI.join("' '")}' "$@"\n`, { mode: 0o755 });
  const path = `${box.root}:${box.env.PATH}`;
  const server = startTmux(box, SHELL, { env: { ...model.env, PATH: path, ...env }, width, height });
  // A Kiwi that is hung up on saves its work, and would do so into the folder that is being removed.
  onTestFinished(async () => {
    const marks = spawnSync('tmux', ['-S', server.socket, 'list-panes', '-aF', '#{@kiwi_pane}']).stdout;
    const panes = `${marks}`.match(/^\d+/gm)?.map(Number) ?? [];
    for (const pid of [...panes, ...(await listConversations()).map(({ pid }) => pid)])
      if (isRunning(pid)) process.kill(pid, 'SIGKILL');
  });
  await server.first.waitFor('$');
  const show = (target: TmuxPane, format: string) =>
    server.tmux('display-message', '-p', '-t', target.id, format).trim();
  return {
    ...server,
    model,
    shell: server.first,
    show,
    /** Opens the pane in a split, and waits until it takes keys. */
    async open(args: string[] = [], ...splitFlags: string[]) {
      const pane = server.split([...KIWI, ...args], ...splitFlags);
      await pane.waitFor('❯');
      return pane;
    },
    paste(target: TmuxPane, text: string) {
      writeFileSync(join(box.root, 'paste'), text);
      server.tmux('load-buffer', join(box.root, 'paste'), ';', 'paste-buffer', '-p', '-t', target.id);
    },
    /** A terminal with this tmux attached, to press bindings in and to read the status line from. */
    async client() {
      const attach = ['env', '-u', 'TMUX', 'tmux', '-u', '-S', server.socket, 'attach', '-t', '0'];
      const size = ['-x', `${width}`, '-y', `${height + 1}`];
      const id = server.tmux('new-session', '-d', '-P', '-F', '#{pane_id}', ...size, '--', ...attach);
      await expect.poll(() => server.tmux('list-clients')).not.toBe('');
      return server.pane(id.trim());
    },
    async loadBindings() {
      writeFileSync(join(box.root, 'bindings'), (await kiwi(box, ['pane', '--bindings'])).stdout);
      server.tmux('source-file', join(box.root, 'bindings'));
    },
  };
}

/** What `kiwi status` says of the project's conversations. */
export async function running(box: Scratch, cwd = box.project) {
  return JSON.parse((await kiwi(box, ['status', '--output', 'json'], { cwd })).stdout);
}
