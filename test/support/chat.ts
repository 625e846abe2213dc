import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Command, Event, Item, Question, Status } from '../../lib/protocol/messages.ts';
import { type Script, startModel } from './model.ts';
import { type Nvim, type NvimOptions, startNvim } from './nvim.ts';
import { type Scratch, writeFiles } from './scratch.ts';
import { STATUS } from './status.ts';

const TO_TRANSCRIPT = '<C-\\><C-n><Cmd>call win_gotoid(bufwinid("kiwi://chat"))<CR>';

function chatIn(nvim: Nvim) {
  const state = () => nvim.lua<string>('return require("kiwi").status().state');
  const listening = () =>
    expect.poll(() => nvim.lua('return require("kiwi.ui.request.guard").listening()')).toBe(true);
  const text = async (name: string) => (await nvim.lines(name)).join('\n');
  return {
    ...nvim,
    state,
    text,
    transcript: () => text('kiwi://chat'),
    typed: () => text('kiwi://input'),
    /** The name of the buffer that has the cursor. */
    focus: () => nvim.lua<string>('return vim.fn.expand("%:.")'),
    sees: (wanted: string | RegExp) => expect.poll(nvim.screen).toMatch(wanted),
    idle: () => expect.poll(state).toBe('idle'),
    /** Waits until a request has been there long enough to take a key. */
    listening,
    /** Waits for a request, goes to the transcript, and presses keys there. */
    async answer(keys: string) {
      await listening();
      await nvim.keys(TO_TRANSCRIPT);
      await nvim.keys(keys);
    },
  };
}

/** Real Neovim with the plugin, the real core, and a scripted model. The leader is a backslash. */
export async function startChat(box: Scratch, script: Script, options: NvimOptions = {}) {
  const model = await startModel(script);
  const nvim = await startNvim(box, { ...options, plugin: true, env: { ...model.env, ...options.env } });
  return { ...chatIn(nvim), model };
}

export const status: Status = { ...STATUS, project: '/', cwd: '/', model: 'some-model', meters: [] };

export const item = (id: number, kind: Item['kind'], body: string, more: Partial<Item> = {}): Item => ({
  id,
  kind,
  body,
  title: '',
  state: 'done',
  ...more,
});

/** Writes a shell script that stands in for Node, and returns the Lua that makes Kiwi use it. */
export function useNode(box: Scratch, script: string) {
  const path = join(box.root, 'node');
  writeFiles(box.root, { node: `#!/bin/sh\n${script}\n` });
  chmodSync(path, 0o755);
  return `require("kiwi").setup({ node = ${JSON.stringify(path)} })`;
}

/** The same Neovim with the test in the core's place, for exact events. The cursor starts in the transcript. */
export async function startPuppet(box: Scratch, options: NvimOptions = {}) {
  const init = `${useNode(box, 'exec cat 3>&1 >/dev/null')}
    sent = {}
    vim.rpcnotify = function(_, _, command)
      local kept = vim.deepcopy(command)
      if command.type == 'submit' and not slow then
        kept.id = nil
        vim.schedule(function() require('kiwi.client').receive({ { type = 'accepted', id = command.id } }) end)
      end
      table.insert(sent, kept)
    end
    ${options.init ?? ''}`;
  const nvim = await startNvim(box, { ...options, plugin: true, init });
  const emit = (...events: Event[]) =>
    nvim.lua('require("kiwi.client").receive(vim.json.decode(...))', JSON.stringify(events));
  const sent = () => nvim.lua<Command[]>('return sent');
  await nvim.keys(`:Kiwi go<CR>${TO_TRANSCRIPT}`);
  const here = { ...status, cwd: box.project, project: box.project };
  await emit({ type: 'snapshot', version: 1, items: [], todos: [], status: here });
  await emit({ type: 'turn_start' });
  await nvim.lua('sent = {}');
  let requests = 0;
  return {
    ...chatIn(nvim),
    emit,
    sent,
    ask: (question: Question) => emit({ type: 'request', request: { ...question, id: ++requests } }),
    answers: async () =>
      (await sent()).flatMap((command) => (command.type === 'answer' ? [command.answer] : [])),
  };
}
