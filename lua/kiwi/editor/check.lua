-- One server's diagnostics for the present text of one buffer, got in whichever way that server allows.
local async = require("kiwi.editor.async")
local dialects = require("kiwi.editor.dialects")
local tsserver = require("kiwi.editor.tsserver")
local wires = require("kiwi.editor.wire")

local M = {}

local PULL = "textDocument/diagnostic"
--- RequestCancelled, ContentModified and ServerCancelled all mean "ask again".
local TRY_AGAIN = { [-32800] = true, [-32801] = true, [-32802] = true }
local METHOD_NOT_FOUND = -32601
local RETRY_MS = 20
--- Servers push in instalments, and one that has just started may first push an empty list.
local QUIET_MS, QUIET_AT_START_MS, START_MS = 150, 600, 5000
--- A server may stay silent when the user's last keys changed nothing, which must not hold up an edit.
local GRACE_MS = 500
--- Loading a project has phases, with pauses between them.
local PAUSE_MS, FIRST_PAUSE_MS = 500, 2000

--- "changed": the buffer's own text. "caller": a file that it depends on. "other": nothing, as far as is known.
---@alias kiwi.editor.Role "changed"|"caller"|"other"

---@class kiwi.editor.Occasion
---@field after? boolean There has just been a change, so only an answer that knows of it will do.
---@field silence_ms number How long a server that may never push is waited for.
---@field pretending? boolean

---@class kiwi.editor.Check
---@field buf integer
---@field uri string
---@field client vim.lsp.Client
---@field wire kiwi.editor.Wire
---@field role kiwi.editor.Role
---@field occasion kiwi.editor.Occasion
---@field ask_at? number When to ask again.
---@field pulls? boolean How it was last asked. A server may offer to be asked only once it has started.
---@field answered_at? number
---@field pulled? lsp.Diagnostic[]
---@field failed? boolean
---@field cannot_pull? boolean

---@param buf integer
---@param client vim.lsp.Client
---@param role kiwi.editor.Role
---@param occasion kiwi.editor.Occasion
---@return kiwi.editor.Check
function M.new(buf, client, role, occasion)
  return {
    buf = buf,
    uri = vim.uri_from_bufnr(buf),
    client = client,
    wire = wires.of(client),
    role = role,
    occasion = occasion,
  }
end

---@param client vim.lsp.Client
---@return boolean
function M.is_new(client)
  return async.now() - wires.of(client).since < START_MS
end

--- Whether it reports work in progress, other than its check of saved files.
---@param client vim.lsp.Client
---@return boolean
function M.is_busy(client)
  local after_save = dialects.of(client).after_save
  return vim.iter(pairs(client.progress.pending)):any(function(token)
    return not (after_save and tostring(token):find(after_save.progress, 1, true))
  end)
end

---@param client vim.lsp.Client
---@return boolean
function M.has_loaded(client)
  local wire = wires.of(client)
  local last, pause = wire.progress_at or wire.since, wire.progress_at and PAUSE_MS or FIRST_PAUSE_MS
  wire.loaded = wire.loaded
    or not dialects.of(client).loads_first
    or (not M.is_busy(client) and (wire.checked_at ~= nil or async.now() - last >= pause))
  return wire.loaded
end

--- Neovim cancels the requests that it knows of when it pulls itself, and pyright then answers "none".
---@param check kiwi.editor.Check
---@return kiwi.editor.Rpc
local function rpc_of(check)
  return check.occasion.pretending and check.wire.direct or check.client.rpc --[[@as kiwi.editor.Rpc]]
end

---@param check kiwi.editor.Check
---@return boolean
local function can_pull(check)
  local dialect = dialects.of(check.client)
  return not check.cannot_pull
    and (dialect.tsserver or dialect.pulls or check.client:supports_method(PULL, check.buf))
end

---@param check kiwi.editor.Check
local function pull(check)
  local dialect, params = dialects.of(check.client), { textDocument = { uri = check.uri } }
  ---@type kiwi.editor.Reply
  local function reply(failure, result)
    if not failure then
      check.pulled = type(result) == "table" and type(result.items) == "table" and result.items or {}
    elseif TRY_AGAIN[failure.code] then
      check.ask_at = async.now() + RETRY_MS
    elseif dialect.tsserver or (dialect.pulls and failure.code == METHOD_NOT_FOUND) then
      check.cannot_pull = true
    else
      check.failed = true
    end
  end
  if dialect.tsserver then
    tsserver.request(rpc_of(check), PULL, params, reply)
  else
    rpc_of(check).request(PULL, params, reply)
  end
end

--- Has a server look again at a buffer whose own text has not changed.
---@param client vim.lsp.Client
---@param rpc kiwi.editor.Rpc
---@param buf integer
function M.recheck(client, rpc, buf)
  local how, uri = dialects.of(client).recheck, vim.uri_from_bufnr(buf)
  local document = { uri = uri, version = vim.lsp.util.buf_versions[buf] }
  if how == "rebuild" then
    rpc.notify(
      "textDocument/didChange",
      { textDocument = document, contentChanges = {}, forceRebuild = true }
    )
  elseif how == "reopen" then
    rpc.notify("textDocument/didClose", { textDocument = { uri = uri } })
    document.languageId, document.text = client.get_language_id(buf, vim.bo[buf].filetype), wires.text_of(buf)
    rpc.notify("textDocument/didOpen", { textDocument = document })
  end
end

--- A server that answers in order has read a change once it has answered any later request.
---@param check kiwi.editor.Check
local function prompt_push(check)
  local method = "textDocument/documentSymbol"
  if check.occasion.after and check.role == "caller" then
    M.recheck(check.client, rpc_of(check), check.buf)
  end
  if check.role == "other" or not dialects.of(check.client).recheck then
    check.answered_at = async.now()
  else
    rpc_of(check).request(method, { textDocument = { uri = check.uri } }, function()
      check.answered_at = async.now()
    end)
  end
end

--- Whether its last push for a document is about the text that it has now.
---@param wire kiwi.editor.Wire
---@param uri string
---@return boolean
function M.is_current(wire, uri)
  local push, sent = wire.pushed[uri], wire.sent[uri]
  return push ~= nil and (not sent or (push.at >= sent.at and (push.version or sent.version) == sent.version))
end

---@param check kiwi.editor.Check
---@return "answered"|"waiting"|"silent"
local function state_of_pushes(check)
  local wire, client, after, now = check.wire, check.client, check.occasion.after, async.now()
  local dialect, push, is_new = dialects.of(client), wire.pushed[check.uri], M.is_new(client)
  local sent_at = wire.sent[check.uri] and wire.sent[check.uri].at or 0
  if check.role == "other" then
    return (push and push.version ~= -1 or dialect.silent_ms) and "answered" or "silent"
  elseif not check.answered_at then
    return "waiting"
  elseif dialect.silent_ms then
    -- A file that is opened is looked at straight away.
    local due = math.max(sent_at + dialect.silent_ms / (after and 1 or 5), (wire.pushed_at or 0) + QUIET_MS)
    due = is_new and math.max(due, check.answered_at + dialect.silent_ms) or due
    return now >= due and not M.is_busy(client) and "answered" or "waiting"
  end

  local depends = after and check.role == "caller" and not dialect.recheck
  local since = depends and wire.changed_at or sent_at
  local is_fresh = M.is_current(wire, check.uri) and push.at >= since
  local older_will_do = not after and not dialect.always_pushes and push and push.version ~= -1
  if is_fresh or (older_will_do and now >= sent_at + GRACE_MS) then
    local quiet = is_new and not dialect.always_pushes and QUIET_AT_START_MS or QUIET_MS
    return now - push.at >= quiet and "answered" or "waiting"
  end
  local may_come = dialect.always_pushes or is_new or now < since + check.occasion.silence_ms
  return may_come and "waiting" or "silent"
end

--- Moves the check on, and says where it stands.
---@param check kiwi.editor.Check
---@return "answered"|"waiting"|"silent"|"failed"|"mute"
function M.state_of(check)
  local client = check.client
  if check.failed or client:is_stopped() or not vim.api.nvim_buf_is_loaded(check.buf) then
    return "failed"
  elseif not client.initialized or not client.attached_buffers[check.buf] or not M.has_loaded(client) then
    return "waiting"
  end
  local pulls = can_pull(check)
  if check.wire.mute and not pulls then
    return "mute"
  elseif pulls ~= check.pulls or (check.ask_at and async.now() >= check.ask_at) then
    check.ask_at, check.pulls = nil, pulls
    local ask = pulls and pull or prompt_push
    ask(check)
  end
  return check.pulled and "answered" or pulls and "waiting" or state_of_pushes(check)
end

---@param check kiwi.editor.Check
---@return lsp.Diagnostic[]
function M.items_of(check)
  local push = check.wire.pushed[check.uri]
  return check.pulled or push and push.items or {}
end

--- Some servers, such as those for completion, never report. They are waited for once. One that finds
--- definitions knows the language, and is more likely silent because the file is clean.
---@param check kiwi.editor.Check
function M.mute_if_silent(check)
  if check.client.initialized and not check.wire.pushed_at and not can_pull(check) then
    check.wire.mute = not check.client:supports_method("textDocument/definition", check.buf)
  end
end

return M
