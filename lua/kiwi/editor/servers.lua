-- The editor's language servers, for the core to question.
local async = require("kiwi.editor.async")
local buffer = require("kiwi.editor.buffer")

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

--- A request sends the held-back changes of its own buffer only, but any notification sends them all.
---@param client vim.lsp.Client
function M.flush(client)
  client:notify("$/cancelRequest", { id = 0 })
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
    return client.initialized == true and client:supports_method(method, buf)
  end
  async.wait(function()
    return all_started() or vim.iter(M.of(buf)):any(supports)
  end)
  async.wait(all_started, STRAGGLER_MS)
  return vim.tbl_map(function(client)
    return {
      id = client.id,
      name = client.name,
      encoding = client.offset_encoding,
      ready = client.initialized == true,
      supports = supports(client),
    }
  end, M.of(buf))
end

--- Waits until a server reports no work in progress, such as indexing.
---@param id integer
---@param limit number
---@return boolean idle
function M.idle(id, limit)
  return async.wait(function()
    local client = vim.lsp.get_client_by_id(id)
    return not client or next(client.progress.pending) == nil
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
  local sent, request = client:request(method, params, function(failure, result)
    reply = failure and { status = "error", code = failure.code, message = failure.message }
      or { status = "ok", result = result }
  end)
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
  local reply = M.request(id, "workspace/executeCommand", command)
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

return M
