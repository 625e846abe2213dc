import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { pack } from 'msgpackr';
import { onTestFinished, vi } from 'vitest';
import { NvimConnection } from '../../lib/nvim/connection.ts';
import { type SERVERS, serverInit } from './language-servers.ts';
import { repository, type Scratch } from './scratch.ts';

export const nvimBin = process.env.KIWI_TEST_NVIM ?? 'nvim';

export interface NvimOptions {
  /** Real language servers to enable. */
  servers?: (keyof typeof SERVERS)[];
  /** Puts Kiwi on the runtimepath, as a plugin manager would. */
  plugin?: boolean;
  /** More Lua for the init file. */
  init?: string;
  /** Files to open, and other arguments. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
  width?: number;
  height?: number;
}

/** The text of an init.lua, also for a Neovim that is started some other way. */
export function nvimInit({ servers = [], plugin, init = '' }: NvimOptions) {
  return [
    plugin ? `vim.opt.runtimepath:prepend(${JSON.stringify(repository)})` : '',
    ...servers.map(serverInit),
    init,
  ].join('\n');
}

let started = 0;

/** A real Neovim in the project, for one test. It has a screen, so prompts block as they would for a user. */
export async function startNvim(box: Scratch, options: NvimOptions = {}) {
  const socket = join(box.root, `nvim-${++started}.sock`);
  const initFile = join(box.root, `init-${started}.lua`);
  writeFileSync(initFile, nvimInit(options));
  // With --embed, Neovim waits for the screen before it starts, and ends when this process does.
  const args = ['--embed', '--listen', socket, '-u', initFile, '-i', 'NONE', ...(options.args ?? [])];
  const child = spawn(nvimBin, args, {
    cwd: box.project,
    env: { ...box.env, ...options.env },
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGTERM');
    const timer = setTimeout(() => child.kill('SIGKILL'), 3000);
    await exited;
    clearTimeout(timer);
  });
  child.stdout.resume();
  child.stdin.on('error', () => {});
  const size = [options.width ?? 140, options.height ?? 40];
  child.stdin.write(pack([2, 'nvim_ui_attach', [...size, new Map([['ext_linegrid', true]])]]));

  const patience = { timeout: 45_000, interval: 10 };
  const stream = await vi.waitFor(async () => {
    const attempt = createConnection(socket);
    await once(attempt, 'connect');
    return attempt;
  }, patience);
  const control = NvimConnection.overStreams(stream, stream);
  // biome-ignore lint/suspicious/noExplicitAny: whatever the Lua returns
  const lua = <T = any>(code: string, ...values: unknown[]) => control.lua<T>(code, ...values);
  await vi.waitUntil(() => lua('return vim.v.vim_did_enter == 1'), patience);

  const mode = () => control.request<{ mode: string; blocking: boolean }>('nvim_get_mode');
  const input = (keys: string) => control.request<number>('nvim_input', keys);
  return {
    socket,
    child,
    exited,
    /** Runs a chunk of Lua, with `...` as its arguments. It waits while Neovim is blocked. */
    lua,
    command: (command: string) => lua('vim.cmd(...)', command),
    /** Presses keys, in Vim's notation, and does not wait: for a sequence that is left pending. */
    input,
    /** Presses keys and waits until Neovim has taken them. */
    async keys(keys: string) {
      await input(keys);
      await lua('return 0');
    },
    /** Answers even at a prompt, where `blocking` is true. */
    mode,
    /** A buffer's lines, by file name or number; by default the current one's. */
    lines: (buffer: string | number = 0) =>
      lua<string[]>(
        `local buffer = ...
        return vim.api.nvim_buf_get_lines(type(buffer) == 'string' and vim.fn.bufadd(buffer) or buffer, 0, -1, false)`,
        buffer,
      ),
    /** What a user would see. */
    screen: () =>
      lua<string>(`vim.cmd.redraw()
        local rows = {}
        for row = 1, vim.o.lines do
          local cells = {}
          for column = 1, vim.o.columns do cells[column] = vim.fn.screenstring(row, column) end
          rows[row] = table.concat(cells):gsub('%s+$', '')
        end
        return table.concat(rows, '\\n')`),
    /** A connection of its own, as a Kiwi would make. */
    async connect(listener?: Parameters<typeof NvimConnection.toSocket>[1]) {
      const connection = await NvimConnection.toSocket(socket, listener);
      onTestFinished(() => connection.close());
      return connection;
    },
  };
}

export type Nvim = Awaited<ReturnType<typeof startNvim>>;
