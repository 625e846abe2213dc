-- Has the servers judge a text that no buffer holds. They are told that the file has changed, asked, and told that
-- it has changed back. Anything else that Neovim sends them meanwhile first ends the pretence, so they never get
-- a keystroke or a question for the wrong text. It all happens in one job, which ends with or without a Kiwi.
local async = require("kiwi.editor.async")
local checking = require("kiwi.editor.check")
local diagnostics = require("kiwi.editor.diagnostics")
local dialects = require("kiwi.editor.dialects")
local servers = require("kiwi.editor.servers")
local wires = require("kiwi.editor.wire")

local M = {}

--- No buffer's 'changedtick' gets this far.
local FIRST_VERSION = 2 ^ 30
--- What a server pushes this soon after the real text is back may still be about the other.
local ECHO_MS = 400
--- A push that it has not taken back by then was about the real text too.
local STANDS_MS = 5000
local LULL_MS = 400
--- Some requests are never answered.
local OWED_MS = 1000

--- Keeps from Neovim what the server says during a pretence, until it has spoken of the real text again.
---@param wire kiwi.editor.Wire|{ held?: table }
---@param from_disk boolean Its pushes are about the saved files, whatever it has been told.
---@return fun() on_end
local function hold_back(wire, from_disk)
  ---@type table<string, { push?: kiwi.editor.Push, deliver: fun(), during: boolean }>
  local held = wire.held or {}
  local real, ended_at = vim.tbl_extend("force", {}, wire.pushed), math.huge
  local function hold(key, push, deliver)
    if push and from_disk then
      real[key] = push
      return false
    end
    local during = ended_at == math.huge
    local is_pretended = push and (push.version or 0) >= FIRST_VERSION
    if push and (during or not is_pretended) then
      wire.pushed[key] = push
    end
    if is_pretended then
      return true
    end
    held[key] = async.now() < ended_at + ECHO_MS and { push = push, deliver = deliver, during = during }
      or nil
    return held[key] ~= nil
  end
  local function release(all)
    for key, each in pairs(wire.hold == hold and held or {}) do
      if all or not (each.during and each.push) then
        held[key], wire.pushed[key] = nil, each.push
        each.deliver()
      end
    end
  end
  wire.held, wire.hold = held, hold
  return function()
    ended_at, wire.pushed = async.now(), real
    vim.defer_fn(release, ECHO_MS)
    vim.defer_fn(function()
      release(true)
    end, STANDS_MS)
  end
end

---@param client vim.lsp.Client
---@param texts { buf: integer, text: string }[]
---@param callers integer[]
local function begin(client, texts, callers)
  local wire, real = wires.of(client), {}
  local function send(uri, version, text)
    wire.direct.notify("textDocument/didChange", {
      textDocument = { uri = uri, version = version },
      contentChanges = { { text = text } },
    })
  end
  local on_end = hold_back(
    wire,
    dialects.of(client).after_save ~= nil and client:supports_method("textDocument/diagnostic")
  )
  local function finish()
    wire.end_pretence = nil
    on_end()
    for _, document in ipairs(real) do
      send(document.uri, document.version, document.text)
    end
    -- Later, since this may run in the middle of a keystroke.
    vim.schedule(function()
      for _, buf in ipairs(wire.end_pretence and {} or callers) do
        if client.attached_buffers[buf] and not dialects.of(client).includes_from_disk then
          servers.flush(client)
          checking.recheck(client, wire.direct, buf)
        end
      end
    end)
  end
  wire.end_pretence = finish
  for _, file in ipairs(texts) do
    if client.attached_buffers[file.buf] then
      local uri, version = vim.uri_from_bufnr(file.buf), vim.lsp.util.buf_versions[file.buf]
      table.insert(real, { uri = uri, version = version, text = wires.text_of(file.buf) })
      send(uri, FIRST_VERSION + math.floor(async.now()) % FIRST_VERSION, file.text)
    end
  end
end

---@param clients vim.lsp.Client[]
---@return number
local function last_change(clients)
  return vim.iter(clients):fold(0, function(last, client)
    return math.max(last, wires.of(client).changed_at)
  end)
end

--- An answer that Neovim still waits for could be made from the wrong text.
---@param client vim.lsp.Client
---@return boolean
local function owes_answer(client)
  return vim.iter(pairs(client.requests)):any(function(_, request)
    return request.type == "pending" and vim.startswith(request.method, "textDocument/")
  end)
end

---@param texts { buf: integer, text: string }[]
---@param subjects kiwi.editor.Subjects
---@return { before: kiwi.editor.Finding[], after: kiwi.editor.Finding[] }? nil if the user got in between.
local function attempt(texts, subjects)
  local started = async.now()
  local before = diagnostics.collect(subjects, { again = true })
  local clients = vim.tbl_filter(function(client)
    return vim.iter(before):any(function(finding)
      return finding.id == client.id and finding.confirmed and not finding.slow
    end)
  end, diagnostics.clients_of(subjects.changed or {}))
  async.wait(function()
    return not vim.iter(clients):any(owes_answer)
  end, OWED_MS)
  vim.iter(clients):each(servers.flush)
  if last_change(clients) > started or not async.has_time() then
    return nil
  end

  local ok, after = pcall(function()
    for _, client in ipairs(clients) do
      begin(client, texts, subjects.caller or {})
    end
    return diagnostics.collect(subjects, { after = true, again = true, pretending = clients })
  end)
  local whole = true
  for _, client in ipairs(clients) do
    local finish = wires.of(client).end_pretence
    whole = whole and finish ~= nil
    if finish then
      finish()
    end
  end
  assert(ok, after)
  return whole and { before = before, after = after } or nil
end

--- What the servers say of the buffers as they are, and as they would be. Tries again whenever the user pauses.
---@param texts { buf: integer, text: string }[]
---@param subjects kiwi.editor.Subjects
---@return { before: kiwi.editor.Finding[], after: kiwi.editor.Finding[] }? nil if the time ran out.
function M.judge(texts, subjects)
  repeat
    local result = attempt(texts, subjects)
    if result then
      return result
    end
    local failed_at = async.now()
  until not async.wait(function()
      local last = math.max(failed_at, last_change(diagnostics.clients_of(subjects.changed or {})))
      return async.now() - last >= LULL_MS
    end)
end

return M
