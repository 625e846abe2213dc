-- Diagnostics that are known to belong to the present text. Right after an edit, Neovim's own are stale.
local async = require("kiwi.editor.async")
local buffer = require("kiwi.editor.buffer")
local published = require("kiwi.editor.published")
local servers = require("kiwi.editor.servers")

local M = {}

local PULL = "textDocument/diagnostic"
--- RequestCancelled, ContentModified and ServerCancelled all mean "ask again".
local TRY_AGAIN = { [-32800] = true, [-32801] = true, [-32802] = true }
local RETRY_MS = 100
--- Servers push in instalments, and one that has just started may first push an empty list.
local QUIET_MS, QUIET_AT_START_MS, START_MS = 150, 600, 5000
--- A server may stay silent when the user's last keys changed nothing, which must not hold up an edit.
local GRACE_MS = 500
local MAX_OTHER_BUFFERS = 30

--- One server's answer about one buffer.
---@class kiwi.editor.Check
---@field buf integer
---@field client vim.lsp.Client
---@field bystander? boolean The buffer was not changed, so a server pushes only if it has news.
---@field accept_older_at number From when on a push for an older text will do.
---@field ask_at? number When to send the next request.
---@field pulled? table[]
---@field failed? boolean

---@param buf integer
---@param row integer
---@param diagnostic lsp.Diagnostic|vim.Diagnostic
---@return table
function M.entry(buf, row, diagnostic)
  local message = diagnostic.message --[[@as string|lsp.MarkupContent]]
  return {
    path = vim.api.nvim_buf_get_name(buf),
    line = row + 1,
    severity = ({ "error", "warning", "info", "hint" })[diagnostic.severity] or "error",
    message = type(message) == "table" and message.value or message,
    source = type(diagnostic.source) == "string" and diagnostic.source or nil,
    text = vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1],
  }
end

---@param check kiwi.editor.Check
---@return boolean done
local function pull(check)
  if check.ask_at and async.now() >= check.ask_at then
    check.ask_at = nil
    servers.flush(check.client)
    local params = { textDocument = { uri = vim.uri_from_bufnr(check.buf) } }
    -- Neovim cancels the requests that it knows of when it pulls itself, and pyright then answers "none".
    check.client.rpc.request(PULL, params, function(failure, result)
      if failure and TRY_AGAIN[failure.code] then
        check.ask_at = async.now() + RETRY_MS
      elseif failure then
        check.failed = true
      else
        check.pulled = result and result.items or {}
      end
    end)
  end
  return check.pulled ~= nil or check.failed == true
end

---@param check kiwi.editor.Check
---@return boolean
local function has_pushed(check)
  local record = published.of(check.client)
  local last, now = record.buffers[check.buf], async.now()
  local quiet = now - record.first_seen < START_MS and QUIET_AT_START_MS or QUIET_MS
  return last ~= nil
    and (last.version == vim.lsp.util.buf_versions[check.buf] or now >= check.accept_older_at)
    and now - (record.last or 0) >= quiet
end

---@param buf integer
---@param client vim.lsp.Client
---@param changed? boolean
---@param bystander? boolean
---@return kiwi.editor.Check
local function start_check(buf, client, changed, bystander)
  if client.initialized then
    servers.flush(client)
  end
  local accept_older_at = changed and math.huge or async.now() + GRACE_MS
  return { buf = buf, client = client, bystander = bystander, accept_older_at = accept_older_at, ask_at = 0 }
end

---@param check kiwi.editor.Check
---@return "answered"|"waiting"|"failed"|"mute"
local function state_of(check)
  local client = check.client
  if client:is_stopped() or not vim.api.nvim_buf_is_loaded(check.buf) then
    return "failed"
  elseif not client.initialized then
    return "waiting"
  elseif client:supports_method(PULL, check.buf) then
    return pull(check) and (check.failed and "failed" or "answered") or "waiting"
  elseif published.of(client).mute then
    return "mute"
  end
  return (check.bystander or has_pushed(check)) and "answered" or "waiting"
end

---@param checks kiwi.editor.Check[]
local function wait_for(checks)
  async.wait(function()
    return not vim.list_contains(vim.tbl_map(state_of, checks), "waiting")
  end)
end

---@param check kiwi.editor.Check
---@return table[]
local function entries_of(check)
  local namespace = vim.lsp.diagnostic.get_namespace(check.client.id)
  return vim.tbl_map(function(diagnostic)
    return M.entry(check.buf, diagnostic.lnum or diagnostic.range.start.line, diagnostic)
  end, check.pulled or vim.diagnostic.get(check.buf, { namespace = namespace }))
end

--- The most recently used of the other buffers that these servers have open.
---@param bufs integer[]
---@return integer[]
local function others_than(bufs)
  local used = {}
  for _, client in ipairs(vim.iter(bufs):map(servers.of):flatten():totable()) do
    for buf in pairs(client.attached_buffers) do
      if not vim.list_contains(bufs, buf) and vim.api.nvim_buf_is_loaded(buf) then
        used[buf] = vim.fn.getbufinfo(buf)[1].lastused
      end
    end
  end
  local others = vim.tbl_keys(used)
  table.sort(others, function(one, other)
    return used[one] > used[other]
  end)
  return vim.list_slice(others, 1, MAX_OTHER_BUFFERS)
end

--- Some servers, such as those for completion, never report. They are waited for once. One that finds
--- definitions knows the language, and is more likely silent because the file is clean.
---@param check kiwi.editor.Check
local function mute_if_silent(check)
  local client, record = check.client, published.of(check.client)
  if client.initialized and not record.last and state_of(check) == "waiting" then
    record.mute = not client:supports_method(PULL, check.buf)
      and not client:supports_method("textDocument/definition", check.buf)
  end
end

---@class kiwi.editor.CollectOptions
---@field others? integer[] Unchanged buffers to report on too. By default, the others of these servers.
---@field changed? boolean The buffers have just changed, so only an answer for their present text will do.
---@field again? boolean Another call follows, which gives a silent server a second chance.

--- Asks the servers of `bufs`. A buffer with no server is left out, and costs no wait.
---@param bufs integer[]
---@param options kiwi.editor.CollectOptions
---@return { buf: integer, path: string, confirmed: boolean, entries: table[] }[]
function M.collect(bufs, options)
  -- A server is started from a scheduled callback, which may schedule another.
  async.pause()
  async.pause()
  bufs = vim.tbl_filter(vim.api.nvim_buf_is_loaded, bufs)
  ---@type kiwi.editor.Check[]
  local checks = {}
  for _, buf in ipairs(vim.list_extend(options.others or others_than(bufs), bufs)) do
    for _, client in ipairs(servers.of(buf)) do
      table.insert(checks, start_check(buf, client, options.changed, not vim.list_contains(bufs, buf)))
    end
  end
  wait_for(checks)

  local by_buffer = {}
  for _, check in ipairs(checks) do
    local state = state_of(check)
    if state ~= "mute" and vim.api.nvim_buf_is_loaded(check.buf) then
      local result = by_buffer[check.buf]
        or { buf = check.buf, path = vim.api.nvim_buf_get_name(check.buf), entries = {} }
      by_buffer[check.buf] = result
      if state == "answered" then
        vim.list_extend(result.entries, entries_of(check))
        result.confirmed = result.confirmed ~= false
      else
        result.confirmed = false
      end
    end
  end
  for _, check in ipairs(options.again and {} or checks) do
    mute_if_silent(check)
  end
  return vim.tbl_values(by_buffer)
end

--- One server's diagnostics in the protocol's form.
---@param id integer
---@param path string
---@return lsp.Diagnostic[]
function M.as_sent(id, path)
  local client, buf = vim.lsp.get_client_by_id(id), buffer.loaded(path)
  if not client or not buf then
    return {}
  end
  local check = start_check(buf, client)
  wait_for({ check })
  return check.pulled
    or vim.lsp.diagnostic.from(vim.diagnostic.get(buf, { namespace = vim.lsp.diagnostic.get_namespace(id) }))
end

return M
