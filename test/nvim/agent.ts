import { expect } from 'vitest';
import type { Options } from '../../lib/cli/options.ts';
import type { Check } from '../../lib/protocol/messages.ts';
import { call, type Step, say } from '../support/model.ts';
import { type NvimOptions, startNvim } from '../support/nvim.ts';
import { type Files, scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

/** Limits that only bound a hang, on a slow and busy machine. */
export const PATIENT = { lsp: { timeout: 90, diagnosticsTimeout: 40 } };

/** The real core on a real Neovim. `use` has the scripted model make one call, and returns its result. */
export async function startAgent(
  files: Files,
  options: NvimOptions & { settings?: object; mode?: Options['mode'] } = {},
) {
  const box = scratch(files);
  box.configure({ ...PATIENT, ...options.settings });
  const nvim = await startNvim(box, options);
  const script: Step[] = [];
  const session = await startSession(box, script, { mode: options.mode ?? 'work' });
  session.core.useWorkspace(await (await nvim.connect()).workspace());

  const begin = (name: string, input: object) => {
    script.push(call(name, input), say('done'));
    session.submit('go');
  };
  const result = async () => {
    await session.idle();
    const { text, isError } = session.model.results().at(-1) ?? { text: 'no result', isError: true };
    return isError ? `ERROR ${text}` : text;
  };
  const use = (name: string, input: object) => {
    begin(name, input);
    return result();
  };
  /** The verdict on the approval that is on show, once there is one. */
  const checked = async () => {
    const { id } = await session.request();
    const checks = session.events.flatMap((event) =>
      event.type === 'request' && event.request.kind === 'approve' && event.request.id === id
        ? [event.request.check]
        : [],
    );
    const latest = () =>
      session.events
        .flatMap((event) => (event.type === 'checked' && event.id === id ? event.check : []))
        .at(-1) ?? checks[0];
    await expect.poll(() => latest()?.state ?? 'running').not.toBe('running');
    return latest() as Check;
  };
  return {
    box,
    nvim,
    session,
    script,
    checked,
    begin,
    result,
    use,
    lsp: (input: object) => use('lsp', input),
  };
}

/**
 * Lua for a server inside Neovim, on text files, for what real ones do not do on demand. `handlers` is a Lua
 * table of functions `(params, reply, server)` by method.
 */
export function fakeServer(name: string, capabilities: string, handlers: string) {
  return `vim.lsp.config('${name}', { filetypes = { 'text' }, root_markers = { '.git' }, cmd = function(server)
    local handlers, closing, id = ${handlers}, false, 0
    handlers.initialize = handlers.initialize or function(_, reply)
      reply({ capabilities = vim.tbl_extend('keep', ${capabilities}, { textDocumentSync = 1 }) })
    end
    function server.die() closing = true server.on_exit(0, 0) end
    return {
      request = function(method, params, callback, answered)
        id = id + 1
        local own = id
        local function reply(result, failure) if answered then answered(own) end callback(failure, result) end
        vim.schedule(function() (handlers[method] or function() reply(nil) end)(params, reply, server) end)
        return true, id
      end,
      notify = function(method, params)
        if handlers[method] then vim.schedule(function() handlers[method](params, nil, server) end) end
        return true
      end,
      is_closing = function() return closing end,
      terminate = server.die,
    }
  end })
  vim.lsp.enable('${name}')
  `;
}

/**
 * A server that keeps its own copy of each text from incremental changes, in `_G.texts` by file name. A line with
 * "bad" is an error. It pushes after `_G.delay` ms or, with `pulls`, is asked; while `_G.stall` is in a text, it does
 * not answer.
 */
export const mirrorServer = (pulls: boolean) =>
  fakeServer(
    'mirror',
    `{ textDocumentSync = { openClose = true, change = 2 }, definitionProvider = true,
       diagnosticProvider = ${pulls ? '{ interFileDependencies = false }' : 'nil'} }`,
    `(function()
      _G.texts = {}
      local function found(text)
        local items = {}
        for row, line in ipairs(vim.split(text, '\\n')) do
          local at = { line = row - 1, character = 0 }
          items[#items + 1] = line:find('bad') and { range = { start = at, ['end'] = at }, message = 'is bad' } or nil
        end
        return items
      end
      local function offset(text, position)
        local start = 0
        for _ = 1, position.line do start = text:find('\\n', start + 1, true) or #text end
        return start + position.character
      end
      local function set(uri, text, server)
        texts[vim.fs.basename(uri)] = text
        if ${pulls} then return end
        vim.defer_fn(function()
          server.notification('textDocument/publishDiagnostics', { uri = uri, diagnostics = found(text) })
        end, _G.delay or 0)
      end
      return {
        ['textDocument/didOpen'] = function(params, _, server) set(params.textDocument.uri, params.textDocument.text, server) end,
        ['textDocument/didChange'] = function(params, _, server)
          local text = texts[vim.fs.basename(params.textDocument.uri)]
          for _, change in ipairs(params.contentChanges) do
            local range = change.range
            text = range and text:sub(1, offset(text, range.start)) .. change.text .. text:sub(offset(text, range['end']) + 1) or change.text
          end
          set(params.textDocument.uri, text, server)
        end,
        ['textDocument/diagnostic'] = function(params, reply)
          local text = texts[vim.fs.basename(params.textDocument.uri)]
          if not (_G.stall and text:find(stall, 1, true)) then reply({ kind = 'full', items = found(text) }) end
        end,
      }
    end)()`,
  );
