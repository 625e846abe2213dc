-- When each server last pushed diagnostics, and for which version of a buffer. Neovim keeps neither, and
-- without them an old answer looks like a new one.
local async = require("kiwi.editor.async")
local buffer = require("kiwi.editor.buffer")
local servers = require("kiwi.editor.servers")

local M = {}

local METHOD = "textDocument/publishDiagnostics"

---@class kiwi.editor.Published
---@field buffers table<integer, { version: integer }>
---@field first_seen number
---@field last? number When it last pushed anything.
---@field versioned? boolean
---@field mute? boolean It has been waited for, and has never pushed anything.

--- The record is kept on the client, so that its handler is wrapped once however many Kiwis come and go.
---@param client vim.lsp.Client|{ kiwi_published?: kiwi.editor.Published }
---@return kiwi.editor.Published
function M.of(client)
  if client.kiwi_published then
    return client.kiwi_published
  end
  local record = { buffers = {}, first_seen = async.now() }
  local own = client.handlers[METHOD]
  client.kiwi_published = record
  client.handlers = vim.tbl_extend("force", client.handlers, {
    [METHOD] = function(failure, params, ...)
      local buf = buffer.loaded(vim.uri_to_fname(params.uri))
      local version = tonumber(params.version)
      record.last, record.mute, record.versioned = async.now(), nil, record.versioned or version ~= nil
      -- From a server that numbers its answers, one without a number only clears a file that was closed.
      if buf and (version or not record.versioned) then
        record.buffers[buf] = { version = version or vim.lsp.util.buf_versions[buf] }
      end
      return (own or vim.lsp.handlers[METHOD])(failure, params, ...)
    end,
  })
  return record
end

function M.watch()
  for _, client in ipairs(servers.of()) do
    local record = M.of(client)
    if #vim.diagnostic.get(nil, { namespace = vim.lsp.diagnostic.get_namespace(client.id) }) > 0 then
      record.last = record.last or 0
    end
    -- What a running server said before Kiwi came is taken to be current.
    for buf in pairs(client.initialized and client.attached_buffers or {}) do
      record.buffers[buf] = record.buffers[buf] or { version = vim.lsp.util.buf_versions[buf] }
    end
  end
  vim.api.nvim_create_autocmd("LspAttach", {
    group = vim.api.nvim_create_augroup("kiwi.editor.published", {}),
    callback = function(event)
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if client then
        M.of(client).buffers[event.buf] = nil
      end
    end,
  })
end

return M
