-- Applying a change set: compare-and-set, all or nothing, in one call.
local buffer = require("kiwi.editor.buffer")
local gesture = require("kiwi.editor.gesture")
local lease = require("kiwi.editor.lease")
local move = require("kiwi.editor.move")
local snapshot = require("kiwi.editor.snapshot")
local sync = require("kiwi.editor.sync")
local text = require("kiwi.editor.text")
local undo = require("kiwi.editor.undo")

local M = {}

---@class kiwi.editor.FileChange
---@field path string
---@field buf integer
---@field version string What the hunks were computed from.
---@field exists boolean
---@field hunks { first: integer, count: integer, lines: string[] }[] In order.
---@field fileformat string
---@field fileencoding? string
---@field eol boolean
---@field delete? boolean
---@field to? string

---@class kiwi.editor.Request
---@field files kiwi.editor.FileChange[]
---@field save "clean"|"always"|"never"
---@field verbatim boolean
---@field deadline number
---@field channel integer
---@field id integer

--- Loads a file of a change set.
---@param id integer The lease.
---@param path string
---@param known string The version that the core has.
---@return kiwi.editor.Snapshot
function M.prepare(id, path, known)
  return snapshot.of(lease.hold(id, path), known)
end

--- Why this change cannot be made, if so.
---@param file kiwi.editor.FileChange
---@return string?
function M.refusal(file)
  local options = vim.bo[file.buf]
  if (file.delete or file.to) and options.modified then
    return ("%s has unsaved changes in Neovim, so it is not %s. Ask the user to save or discard them."):format(
      file.path,
      file.delete and "deleted" or "renamed"
    )
  elseif not file.delete and (options.readonly or not options.modifiable) then
    return ("%s is read-only in Neovim. Ask the user before making it writable."):format(file.path)
  end
  for _, hunk in ipairs(file.hunks) do
    if not text.can_encode(file.buf, hunk.lines) then
      return ("The encoding of %s (%s) cannot represent the new text. Use an escape or other characters."):format(
        file.path,
        options.fileencoding
      )
    end
  end
end

---@param file kiwi.editor.FileChange
---@return boolean
local function is_stale(file)
  if not vim.api.nvim_buf_is_loaded(file.buf) or snapshot.version(file.buf) ~= file.version then
    return true
  end
  local taken = file.to and buffer.loaded(file.to)
  return buffer.on_disk(file.buf) ~= file.exists
    or (file.to ~= nil and vim.uv.fs_lstat(file.to) ~= nil)
    or (taken ~= nil and vim.bo[taken].modified)
end

---@param file kiwi.editor.FileChange
local function edit(file)
  local options = vim.bo[file.buf]
  for index = #file.hunks, 1, -1 do
    local hunk = file.hunks[index]
    text.replace(file.buf, hunk.first, hunk.count, hunk.lines)
  end
  if options.fileformat ~= file.fileformat then
    options.fileformat = file.fileformat
  end
  if file.fileencoding then
    options.fileencoding = file.fileencoding
  end
  snapshot.set_final_newline(file.buf, file.eol)
  -- A new file that is empty has no hunk.
  options.modified = options.modified or not file.exists
end

---@param buf integer
---@return string?
local function warning_for(buf)
  local swap = vim.fn.swapname(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  if sync.is_outdated(buf) then
    return name .. " changed on disk while its buffer held unsaved work."
  elseif vim.b[buf].kiwi_borrowed and swap ~= "" and not vim.endswith(swap, ".swp") then
    return name .. " has a swap file: another Neovim has it open, or one crashed with unsaved changes."
  end
end

---@param buf integer
---@param was_modified boolean
---@param request kiwi.editor.Request
---@return string? why_not
---@return boolean? tried
local function save_after_edit(buf, was_modified, request)
  if not vim.bo[buf].modified then
    return nil
  elseif request.save == "never" then
    return 'the `save` setting is "never"'
  elseif request.save == "clean" and was_modified then
    return "the buffer holds the user's unsaved work"
  end
  return sync.write(buf, request.verbatim), true
end

---@param file kiwi.editor.FileChange
---@param state { modified: boolean, step: kiwi.editor.Step, tick: integer, failure?: string }
---@param request kiwi.editor.Request
---@return table result
local function finish(file, state, request)
  local buf, result = file.buf, vim.empty_dict()
  -- Saving an earlier file has run the user's code.
  local untouched = vim.api.nvim_buf_get_changedtick(buf) == state.tick
  local warnings, failure = { warning_for(buf) }, state.failure
  local not_saved, formatted = undo.finish(state.step, function()
    local why_not, tried = save_after_edit(buf, state.modified, request)
    if tried then
      failure = why_not
    end
    return why_not
  end)
  if failure then
    table.insert(warnings, ("%s could not be saved: %s."):format(file.to or file.path, failure))
  end
  result.warning = #warnings > 0 and table.concat(warnings, " ") or nil
  result.not_saved = not_saved
  if vim.api.nvim_buf_is_loaded(buf) then
    local options = vim.bo[buf]
    local as_asked = untouched
      and not formatted
      and options.fileformat == file.fileformat
      and options.endofline == file.eol
    result.snapshot = snapshot.of(buf, as_asked and snapshot.version(buf) or nil)
  end
  return result
end

---@param request kiwi.editor.Request
---@return table[] results
local function change_buffers(request)
  local files, states = request.files, {}
  -- Every buffer is edited before any is written: a formatter lets other code run while it waits.
  for index, file in ipairs(files) do
    local buf = file.buf
    -- A buffer that still has its file knows it by another name, such as a hard link.
    local moved = (file.delete or file.to) and not buffer.on_disk(buf)
    if moved and file.delete then
      buffer.close(buf)
    elseif not file.delete then
      local failure = moved and move.follow(buf, file.to) or nil
      states[index] = { modified = vim.bo[buf].modified, step = undo.begin(buf), failure = failure }
      edit(file)
      states[index].tick = vim.api.nvim_buf_get_changedtick(buf)
    end
  end

  local results = {}
  for index, file in ipairs(files) do
    local state = states[index]
    local is_open = state and vim.api.nvim_buf_is_loaded(file.buf)
    results[index] = is_open and finish(file, state, request) or vim.empty_dict()
  end
  return results
end

---@return number milliseconds
local function wall_clock()
  local seconds, microseconds = vim.uv.gettimeofday()
  return seconds * 1000 + microseconds / 1000
end

--- Whether `apply` has to be held back.
---@param request kiwi.editor.Request
---@return boolean
function M.apply_must_wait(request)
  return vim.iter(request.files):any(function(file)
    return gesture.is_underway(file.buf)
  end)
end

--- A request waits behind a prompt or a pending key, and still runs afterwards. Past `deadline`, the user may
--- have interrupted it.
---@param request kiwi.editor.Request
---@return table
function M.apply(request)
  if wall_clock() > request.deadline then
    return { status = "late" }
  end
  vim.rpcnotify(request.channel, "kiwi_editor_started", request.id)

  local files = request.files
  for _, file in ipairs(files) do
    if vim.api.nvim_buf_is_loaded(file.buf) then
      sync.refresh(file.buf)
    end
  end
  local stale = {}
  for _, file in ipairs(files) do
    stale[#stale + 1] = is_stale(file) and file.path or nil
  end
  if #stale > 0 then
    return { status = "stale", paths = stale }
  end
  local refusal = vim.iter(files):map(M.refusal):next() or move.on_disk(files)
  if refusal then
    return { status = "refused", message = refusal }
  end
  return { status = "applied", files = change_buffers(request) }
end

return M
