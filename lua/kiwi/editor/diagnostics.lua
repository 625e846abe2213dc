-- Diagnostics that are known to belong to the present text. Right after an edit, Neovim's own are stale.
local async = require("kiwi.editor.async")
local buffer = require("kiwi.editor.buffer")
local checking = require("kiwi.editor.check")
local dialects = require("kiwi.editor.dialects")
local servers = require("kiwi.editor.servers")
local wires = require("kiwi.editor.wire")

local M = {}

local SILENCE_MS = 700
--- Other open buffers are a bonus, and get this long once the rest have their answers.
local OTHERS_MS, MAX_OTHERS = 300, 30
--- A check of saved files that has not begun by then is switched off.
local AFTER_SAVE_MS = 2000

--- What one server says of one file.
---@class kiwi.editor.Finding
---@field id integer
---@field server string
---@field path string
---@field buf? integer
---@field tick? integer
---@field entries table[]
---@field confirmed boolean
---@field pushed? boolean It came by a push, and so may news of it.
---@field blind? boolean The server cannot see the change from this file.
---@field slow? boolean From a server's second, slower way of reporting.

---@param path string
---@param row integer
---@param diagnostic lsp.Diagnostic|vim.Diagnostic
---@param buf? integer
---@return table
function M.entry(path, row, diagnostic, buf)
  local message = diagnostic.message --[[@as string|lsp.MarkupContent]]
  return {
    path = path,
    line = row + 1,
    severity = ({ "error", "warning", "info", "hint" })[diagnostic.severity] or "error",
    message = type(message) == "table" and message.value or message,
    source = type(diagnostic.source) == "string" and diagnostic.source or nil,
    text = buf and vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1],
  }
end

---@param client vim.lsp.Client
---@param uri string
---@param items lsp.Diagnostic[]
---@param more table
---@return kiwi.editor.Finding
local function finding(client, uri, items, more)
  local path = vim.uri_to_fname(uri)
  local buf = buffer.loaded(path)
  return vim.tbl_extend("keep", more, {
    id = client.id,
    server = client.name,
    path = path,
    buf = buf,
    tick = buf and vim.api.nvim_buf_get_changedtick(buf),
    entries = vim.tbl_map(function(item)
      return M.entry(path, item.range.start.line, item, buf)
    end, items),
  })
end

--- Whether it has checked what was last saved.
---@param client vim.lsp.Client
---@return boolean
local function has_checked_saved(client)
  local wire = wires.of(client)
  if not dialects.of(client).after_save or client:is_stopped() then
    return true
  end
  local due = wire.saved_at or wire.since
  return checking.has_loaded(client)
    and next(client.progress.pending) == nil
    and async.now() - (wire.progress_at or 0) > 100
    and ((wire.checked_at or 0) > due or async.now() - math.max(due, wire.progress_at or 0) > AFTER_SAVE_MS)
end

--- A server that can be asked pushes only what its answers lack, such as a compiler's errors. The finding
--- without a path stands for every file that it says nothing of.
---@param client vim.lsp.Client
---@return kiwi.editor.Finding[]
local function slow_findings(client)
  local after_save = dialects.of(client).after_save
  if not client.initialized or not client:supports_method("textDocument/diagnostic") then
    return {}
  end
  local shared = { slow = true, confirmed = has_checked_saved(client), server = (after_save or client).name }
  local findings = { vim.tbl_extend("keep", shared, { id = client.id, path = "", entries = {} }) }
  for uri, push in pairs(wires.of(client).pushed) do
    findings[#findings + 1] = #push.items > 0 and finding(client, uri, push.items, shared) or nil
  end
  return findings
end

---@param bufs integer[]
---@return vim.lsp.Client[]
function M.clients_of(bufs)
  local by_id = {}
  for _, buf in ipairs(bufs) do
    for _, client in ipairs(vim.api.nvim_buf_is_loaded(buf) and servers.of(buf) or {}) do
      by_id[client.id] = client
    end
  end
  return vim.tbl_values(by_id)
end

--- The most recently used of the other buffers that the servers of these have open.
---@param bufs integer[]
---@return integer[]
function M.others_than(bufs)
  local used = {}
  for _, client in ipairs(M.clients_of(bufs)) do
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
  return vim.list_slice(others, 1, MAX_OTHERS)
end

---@param checks kiwi.editor.Check[]
---@param given_up fun(): boolean
local function wait_for(checks, given_up)
  local function done(with_others)
    local waiting = given_up() and {}
      or vim.tbl_filter(function(check)
        return (with_others or check.role ~= "other") and checking.state_of(check) == "waiting"
      end, checks)
    return #waiting == 0
  end
  async.wait(done)
  async.wait(function()
    return done(true)
  end, OTHERS_MS)
end

---@alias kiwi.editor.Subjects table<kiwi.editor.Role, integer[]?>

---@class kiwi.editor.CollectOptions
---@field after? boolean The buffers have just changed, so only an answer that knows of it will do.
---@field again? boolean Another call follows, which gives a silent server a second chance.
---@field silence_ms? number
---@field patient? boolean Wait for checks of saved files too.
---@field pretending? vim.lsp.Client[] Ask only these, which hold a proposed text, and only while they do.

--- Asks the servers of some buffers. A buffer with no server is left out, and costs no wait.
---@param subjects kiwi.editor.Subjects
---@param options kiwi.editor.CollectOptions
---@return kiwi.editor.Finding[]
function M.collect(subjects, options)
  local pretending = options.pretending
  if not pretending then
    servers.let_start()
  end
  local occasion =
    { after = options.after, silence_ms = options.silence_ms or SILENCE_MS, pretending = pretending ~= nil }
  local clients = pretending or M.clients_of(vim.iter(vim.tbl_values(subjects)):flatten():totable())
  local checks = {}
  for _, client in ipairs(clients) do
    if not pretending then
      servers.flush(client)
    end
    for _, role in ipairs({ "changed", "caller", "other" }) do
      for _, buf in ipairs(subjects[role] or {}) do
        if vim.api.nvim_buf_is_loaded(buf) and vim.list_contains(servers.of(buf), client) then
          table.insert(checks, checking.new(buf, client, role, occasion))
        end
      end
    end
  end
  local function interrupted()
    return vim.iter(pretending or {}):any(function(client)
      return not wires.of(client).end_pretence
    end)
  end
  wait_for(checks, interrupted)
  if interrupted() then
    return {}
  elseif options.patient then
    async.wait(function()
      return vim.iter(clients):all(has_checked_saved)
    end)
  end

  local unsaved = pretending ~= nil
    or vim.iter(subjects.changed or {}):any(function(buf)
      return vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].modified
    end)
  local findings = {}
  for _, check in ipairs(checks) do
    local state = checking.state_of(check)
    if state ~= "mute" and vim.api.nvim_buf_is_loaded(check.buf) then
      local items = state == "answered" and checking.items_of(check) or {}
      findings[#findings + 1] = finding(check.client, check.uri, items, {
        confirmed = state == "answered",
        pushed = state == "answered" and not check.pulled,
        blind = options.after and unsaved and dialects.of(check.client).includes_from_disk,
      })
    end
    if not options.again and check.role == "changed" and state ~= "answered" then
      checking.mute_if_silent(check)
    end
  end
  return vim.list_extend(
    findings,
    vim.iter(pretending and {} or clients):map(slow_findings):flatten():totable()
  )
end

--- What these servers have pushed by now.
---@param files { id: integer, path: string }[] With an empty path, all that its slower way has reported.
---@param patient boolean Wait for checks of saved files.
---@return kiwi.editor.Finding[]
function M.latest(files, patient)
  local findings = {}
  for _, file in ipairs(files) do
    local client, uri = vim.lsp.get_client_by_id(file.id), vim.uri_from_fname(file.path)
    local wire = client and wires.of(client)
    if client and file.path == "" then
      async.wait(function()
        return not patient or has_checked_saved(client)
      end)
      vim.list_extend(findings, slow_findings(client))
    elseif client and wire and not wire.end_pretence and checking.is_current(wire, uri) then
      table.insert(
        findings,
        finding(client, uri, wire.pushed[uri].items, { confirmed = true, pushed = true })
      )
    end
  end
  return findings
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
  servers.flush(client)
  local check = checking.new(buf, client, "changed", { silence_ms = SILENCE_MS })
  async.wait(function()
    return checking.state_of(check) ~= "waiting"
  end)
  return checking.items_of(check)
end

return M
