import type { Options } from '../../lib/cli/options.ts';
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
  return { box, nvim, session, begin, result, use, lsp: (input: object) => use('lsp', input) };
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
      request = function(method, params, callback)
        id = id + 1
        local function reply(result, failure) callback(failure, result) end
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
