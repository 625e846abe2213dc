-- What has passed between Neovim and each server: which text it was sent, and what it pushed since. Neovim keeps
-- neither, and without them an old answer looks like a new one.
local async = require("kiwi.editor.async")
local buffer = require("kiwi.editor.buffer")
local dialects = require("kiwi.editor.dialects")

local M = {}

local PUSH = "textDocument/publishDiagnostics"
--- With these a server has Neovim ask again for what it draws.
local REFRESHES = { "diagnostic", "semanticTokens", "inlayHint", "codeLens", "foldingRange" }

---@class kiwi.editor.Rpc
---@field notify fun(method: string, params: table)
---@field request fun(method: string, params: table, reply: kiwi.editor.Reply, ...)

---@class kiwi.editor.Push
---@field at number
---@field version? integer
---@field items lsp.Diagnostic[]

--- Times are those of `async.now`, and documents go by Neovim's URI for them.
---@class kiwi.editor.Wire
---@field since number
---@field sent table<string, { at: number, version: integer }>
---@field pushed table<string, kiwi.editor.Push>
---@field changed_at number When it last heard of a change to any file.
---@field saved_at? number
---@field pushed_at? number
---@field progress_at? number
---@field checked_at? number When its check of saved files last began.
---@field numbers? table<"zero"|"others", true> The versions that it has put on a push.
---@field loaded? boolean It has been seen to finish loading the project.
---@field mute? boolean It has been waited for, and has never pushed anything.
---@field direct kiwi.editor.Rpc To the server, without ending a pretence.
---@field end_pretence? fun() Set while the server holds a text that the buffer does not.
---@field hold? fun(uri: string, push: kiwi.editor.Push?, deliver: fun()): boolean Keeps back what Neovim would show.

---@param wire kiwi.editor.Wire
---@param method string
---@param params table
local function note_sent(wire, method, params)
  local now = async.now()
  if method == "textDocument/didOpen" or method == "textDocument/didChange" then
    wire.sent[params.textDocument.uri] = { at = now, version = params.textDocument.version }
  end
  if method == "textDocument/didChange" or method == "workspace/didChangeWatchedFiles" then
    wire.changed_at = now
  elseif method == "textDocument/didSave" then
    wire.saved_at = now
  end
end

---@param wire kiwi.editor.Wire
---@param version integer?
---@param uri string
---@return boolean
local function only_clears_closed(wire, version, uri)
  local numbers, sent = wire.numbers or {}, wire.sent[uri]
  -- Some leave out a version of 0, which is what Neovim opens a file with.
  return not version and (numbers.zero or (numbers.others and sent ~= nil and sent.version ~= 0)) == true
end

--- Neovim 0.12 draws each push for a closed file when the user opens it, and throws at a line past the end. A
--- late push has such lines after an edit out of sight has made the file shorter.
---@param items lsp.Diagnostic[]
---@param path string
---@return lsp.Diagnostic[]
local function within_file(items, path)
  local read, lines = pcall(vim.fn.readfile, path)
  local last = { line = math.max(read and #lines - 1 or 0, 0), character = 0 }
  return vim.tbl_map(function(item)
    local overhangs = item.range.start.line > last.line
    return overhangs and vim.tbl_extend("force", item, { range = { start = last, ["end"] = last } }) or item
  end, items)
end

---@param wire kiwi.editor.Wire
---@param params lsp.PublishDiagnosticsParams
---@param deliver fun()
local function on_push(wire, params, deliver)
  local path = vim.uri_to_fname(params.uri)
  local buf, version = buffer.find(path), tonumber(params.version)
  local uri = buf and vim.uri_from_bufnr(buf) or vim.uri_from_fname(path)
  local push = { at = async.now(), version = version, items = params.diagnostics }
  wire.pushed_at, wire.mute = push.at, nil
  if version then
    wire.numbers =
      vim.tbl_extend("keep", wire.numbers or {}, { [version == 0 and "zero" or "others"] = true })
  end
  if only_clears_closed(wire, version, uri) then
    push.version = -1
  end
  if wire.sent[uri] and #push.items > 0 and not (buf and vim.api.nvim_buf_is_loaded(buf)) then
    params.diagnostics = within_file(push.items, path)
  end
  if not (wire.hold and wire.hold(uri, push, deliver)) then
    wire.pushed[uri] = push
    deliver()
  end
end

---@param client vim.lsp.Client
---@param wire kiwi.editor.Wire
local function tap_outgoing(client, wire)
  local rpc = client.rpc --[[@as kiwi.editor.Rpc]]
  local notify, request = rpc.notify, rpc.request
  wire.direct = {
    request = request,
    notify = function(method, params)
      note_sent(wire, method, params)
      return notify(method, params)
    end,
  }
  for kind, send in pairs(wire.direct) do
    rpc[kind] = function(method, ...)
      if wire.end_pretence and not vim.startswith(method, "$/") then
        wire.end_pretence()
      end
      return send(method, ...)
    end
  end
end

---@param client vim.lsp.Client
---@param wire kiwi.editor.Wire
local function tap_incoming(client, wire)
  client.handlers = vim.tbl_extend("force", {}, client.handlers)
  local function wrap(method, handle)
    local own = client.handlers[method]
    client.handlers[method] = function(failure, params, context)
      return handle(params, function()
        return (own or vim.lsp.handlers[method])(failure, params, context)
      end)
    end
  end
  wrap(PUSH, function(params, deliver)
    on_push(wire, params, deliver)
  end)
  wrap("$/progress", function(params, deliver)
    local after_save = dialects.of(client).after_save
    wire.progress_at = async.now()
    if after_save and tostring(params.token):find(after_save.progress, 1, true) then
      wire.checked_at = vim.tbl_get(params, "value", "kind") == "begin" and wire.progress_at
        or wire.checked_at
    end
    return deliver()
  end)
  for _, name in ipairs(REFRESHES) do
    local method = ("workspace/%s/refresh"):format(name)
    if client.handlers[method] or vim.lsp.handlers[method] then
      wrap(method, function(_, deliver)
        return wire.hold and wire.hold(method, nil, deliver) and vim.NIL or deliver()
      end)
    end
  end
end

--- The record is kept on the client, so that it is tapped once however many Kiwis come and go.
---@param client vim.lsp.Client|{ kiwi_wire?: kiwi.editor.Wire }
---@return kiwi.editor.Wire
function M.of(client)
  if not client.kiwi_wire then
    local rpc = client.rpc --[[@as kiwi.editor.Rpc]]
    client.kiwi_wire = { since = async.now(), changed_at = 0, sent = {}, pushed = {}, direct = rpc }
    tap_outgoing(client, client.kiwi_wire)
    tap_incoming(client, client.kiwi_wire)
  end
  return client.kiwi_wire
end

--- What a running server said before Kiwi came is taken to be current.
---@param client vim.lsp.Client|{ kiwi_wire?: kiwi.editor.Wire }
local function catch_up(client)
  if client.kiwi_wire or not client.initialized then
    return
  end
  local wire = M.of(client)
  for buf in pairs(client.attached_buffers) do
    wire.pushed[vim.uri_from_bufnr(buf)] = { at = 0, items = {} }
  end
  for _, shown in ipairs(vim.diagnostic.get(nil, { namespace = vim.lsp.diagnostic.get_namespace(client.id) })) do
    local uri = vim.uri_from_bufnr(shown.bufnr)
    wire.pushed[uri], wire.pushed_at = wire.pushed[uri] or { at = 0, items = {} }, 0
    vim.list_extend(wire.pushed[uri].items, vim.lsp.diagnostic.from({ shown }))
  end
end

function M.watch()
  for _, client in ipairs(package.loaded["vim.lsp"] and vim.lsp.get_clients() or {}) do
    catch_up(client)
  end
  vim.api.nvim_create_autocmd("LspAttach", {
    group = vim.api.nvim_create_augroup("kiwi.editor.wire", {}),
    callback = function(event)
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if client then
        -- The file that started the server was opened before the tap was there.
        local sent, uri = M.of(client).sent, vim.uri_from_bufnr(event.buf)
        sent[uri] = sent[uri] or { at = async.now(), version = vim.lsp.util.buf_versions[event.buf] }
      end
    end,
  })
end

--- The buffer's text, as Neovim sends it.
---@param buf integer
---@return string
function M.text_of(buf)
  local ending = ({ dos = "\r\n", mac = "\r" })[vim.bo[buf].fileformat] or "\n"
  local text = table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, true), ending)
  return vim.bo[buf].endofline and text .. ending or text
end

return M
