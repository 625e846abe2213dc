-- The editor's language servers, for the core to question.
local async = require("kiwi.editor.async")
local buffer = require("kiwi.editor.buffer")
local checking = require("kiwi.editor.check")
local dialects = require("kiwi.editor.dialects")
local tsserver = require("kiwi.editor.tsserver")
local wires = require("kiwi.editor.wire")

local M = {}

--- How long a configuration may take to find its root folder and start a server.
local ATTACH_MS = 1500
--- How long a server that is ready waits for the others to start.
local STRAGGLER_MS = 2000
--- Commands return their edit by a request of their own, which Neovim would apply at once.
local APPLY_EDIT = "workspace/applyEdit"

--- Those that are still starting too. Costs nothing in a Neovim that has never used LSP.
---@param buf? integer
---@return vim.lsp.Client[]
function M.of(buf)
  if not package.loaded["vim.lsp"] then
    return {}
  end
  return vim.tbl_filter(function(client)
    return not client:is_stopped()
  end, vim.lsp.get_clients({ bufnr = buf, _uninitialized = true }))
end

--- A server is started from a scheduled callback, which may schedule another.
function M.let_start()
  async.pause()
  async.pause()
end

--- A request sends the held-back changes of its own buffer only, but any notification sends them all.
---@param client vim.lsp.Client
function M.flush(client)
  local end_pretence = wires.of(client).end_pretence
  if end_pretence then
    end_pretence()
  end
  if client.initialized then
    client:notify("$/cancelRequest", { id = 0 })
  end
end

---@param client vim.lsp.Client
---@param method string
---@return boolean
local function is_for_tsserver(client, method)
  return dialects.of(client).tsserver == true
    and tsserver.METHODS[method] ~= nil
    and not client:supports_method(method)
end

--- The servers of a buffer, or all of them, once they have started or the time is up.
---@param path string Empty for all.
---@param method string
---@return table[]
function M.list(path, method)
  local buf = path ~= "" and buffer.loaded(path) or nil
  async.wait(function()
    return #M.of(buf) > 0
  end, ATTACH_MS)
  local function all_started()
    return vim.iter(M.of(buf)):all(function(client)
      return client.initialized
    end)
  end
  local function supports(client)
    return client.initialized == true
      and (client:supports_method(method, buf) or is_for_tsserver(client, method))
  end
  async.wait(function()
    return all_started() or vim.iter(M.of(buf)):any(supports)
  end)
  async.wait(all_started, STRAGGLER_MS)
  return vim.tbl_map(function(client)
    local dialect = dialects.of(client)
    return {
      id = client.id,
      name = client.name,
      encoding = client.offset_encoding,
      ready = client.initialized == true,
      supports = supports(client),
      root = client.root_dir,
      overlooks = dialect.partial_index or checking.is_new(client),
      editingCommands = dialect.editing_commands or {},
      writingKinds = dialect.writing_kinds or {},
    }
  end, M.of(buf))
end

---@param path string
---@return boolean
function M.any_for(path)
  M.let_start()
  local buf = buffer.loaded(path)
  return buf ~= nil and #M.of(buf) > 0
end

--- Waits until a server reports no work in progress, such as indexing.
---@param id integer
---@param limit number
---@return boolean idle
function M.idle(id, limit)
  return async.wait(function()
    local client = vim.lsp.get_client_by_id(id)
    return not client or (checking.has_loaded(client) and not checking.is_busy(client))
  end, limit)
end

---@param id integer
---@param method string
---@param params table
---@return { status: "ok"|"error"|"dead"|"timeout", result?: any, code?: integer, message?: string }
function M.request(id, method, params)
  local client = vim.lsp.get_client_by_id(id)
  if not client then
    return { status = "dead" }
  end
  M.flush(client)
  local reply
  ---@type kiwi.editor.Reply
  local function take(failure, result)
    reply = failure and { status = "error", code = failure.code, message = failure.message }
      or { status = "ok", result = result }
  end
  local sent, request = true, nil
  if is_for_tsserver(client, method) then
    tsserver.request(client.rpc --[[@as kiwi.editor.Rpc]], method, params, take)
  else
    sent, request = client:request(method, params, take)
  end
  local settled = not sent or async.wait(function()
    return reply or client:is_stopped()
  end)
  if not settled and request then
    client:cancel_request(request)
  end
  return reply or { status = settled and "dead" or "timeout" }
end

--- Runs a command, and returns the edits that it asks for in place of applying them.
---@param id integer
---@param command lsp.ExecuteCommandParams
---@return table
function M.edits_of_command(id, command)
  local client = vim.lsp.get_client_by_id(id)
  if not client then
    return { status = "dead" }
  end
  local edits, usual = {}, client.handlers[APPLY_EDIT]
  client.handlers[APPLY_EDIT] = function(_, params)
    table.insert(edits, params.edit)
    return { applied = true }
  end
  local prompts, prompting = dialects.of(client).prompts or {}, {}
  for _, method in ipairs(prompts) do
    prompting[method], client.handlers[method] =
      client.handlers[method], function()
        return vim.NIL
      end
  end
  local reply = M.request(id, "workspace/executeCommand", command)
  for _, method in ipairs(prompts) do
    client.handlers[method] = prompting[method]
  end
  if reply.status == "timeout" then
    -- The edit may still come, and nobody has approved it.
    client.handlers[APPLY_EDIT] = function()
      client.handlers[APPLY_EDIT] = usual
      return { applied = false, failureReason = "Kiwi stopped waiting for this edit." }
    end
  else
    client.handlers[APPLY_EDIT] = usual
    reply.result = edits
  end
  return reply
end

--- On Linux, Neovim does not watch files for its servers.
---@param changes { path: string, type: integer }[]
function M.files_changed(changes)
  for _, client in ipairs(M.of()) do
    if client.initialized then
      client:notify("workspace/didChangeWatchedFiles", {
        changes = vim.tbl_map(function(change)
          return { uri = vim.uri_from_fname(change.path), type = change.type }
        end, changes),
      })
    end
  end
end

--- For a file that was written behind its buffer: some servers check only what they hear was saved.
---@param bufs integer[]
function M.saved(bufs)
  for _, buf in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, bufs)) do
    for _, client in ipairs(M.of(buf)) do
      if client.initialized and client:supports_method("textDocument/didSave") then
        client:notify("textDocument/didSave", { textDocument = { uri = vim.uri_from_bufnr(buf) } })
      end
    end
  end
end

return M
