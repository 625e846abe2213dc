import { expect } from 'vitest';
import type { ApplyOptions, Change } from '../../lib/workspace/workspace.ts';
import { type NvimOptions, startNvim } from '../support/nvim.ts';
import { type Files, scratch } from '../support/scratch.ts';

/** A project, a Neovim in it, and a Kiwi's workspace on that Neovim. */
export async function startEditor(files: Files, options: NvimOptions = {}) {
  const box = scratch(files);
  const nvim = await startNvim(box, options);
  const connection = await nvim.connect();
  const workspace = await connection.workspace();
  const read = async (name: string) => {
    const document = await workspace.read(box.path(name));
    if (!document) throw new Error(`${name} does not exist`);
    return document;
  };
  const apply = (changes: Change[], more: Partial<ApplyOptions> = {}) =>
    workspace.apply(changes, {
      save: 'clean',
      diagnosticsTimeoutMs: 40_000,
      signal: new AbortController().signal,
      ...more,
    });
  const change = async (name: string, from: string | RegExp, to: string): Promise<Change> => {
    const before = await read(name);
    return { kind: 'edit', path: before.path, before, after: before.text.replace(from, to) };
  };
  const applied = async (changes: Change[], more?: Partial<ApplyOptions>) => {
    const result = await apply(changes, more);
    if (result.status !== 'applied') throw new Error(`Stale: ${result.paths}`);
    return { ...result, ...result.files[0] };
  };
  return {
    box,
    nvim,
    connection,
    workspace,
    read,
    change,
    apply,
    /** Fails if the changes were stale. The first file's result is spread into the whole. */
    applied,
    edit: async (name: string, from: string | RegExp, to: string, more?: Partial<ApplyOptions>) =>
      applied([await change(name, from, to)], more),
    /** The names of all buffers, listed or not, once Kiwi's last word has arrived. */
    buffers: () =>
      connection.lua<string[]>(
        `return vim.tbl_map(function(buf) return vim.fn.fnamemodify(vim.fn.bufname(buf), ':t') end, vim.api.nvim_list_bufs())`,
      ),
    /** Asserts that no prompt shows, nor would when Neovim next looks at its files. */
    async expectNoPrompt() {
      await nvim.keys('<Cmd>checktime<CR>');
      expect(await nvim.mode()).toMatchObject({ blocking: false });
      expect(await nvim.lua(`return vim.fn.execute('messages')`)).not.toMatch(/\b[WE]\d+:/);
    },
  };
}
