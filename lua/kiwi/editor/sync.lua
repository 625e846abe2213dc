-- Keeps buffers and their files in step, without a prompt and without losing either side.
local buffer = require("kiwi.editor.buffer")
local text = require("kiwi.editor.text")
local undo = require("kiwi.editor.undo")
local write = require("kiwi.editor.write")

local M = {}

--- Neovim reports a change on disk only once, so it is noted on the buffer, where every Kiwi sees it. The note
--- holds until the buffer is next read or written, which an auto-save can do without any event.
---@param buf integer
local function note_outdated(buf)
  vim.b[buf].kiwi_outdated = vim.fn.undotree(buf).save_last
end

--- Whether the file holds changes that the buffer has not read.
---@param buf integer
---@return boolean
function M.is_outdated(buf)
  local noted = vim.b[buf].kiwi_outdated
  return noted ~= nil and noted == vim.fn.undotree(buf).save_last and buffer.on_disk(buf)
end

--- For a warning that the user dismissed before Kiwi connected, which leaves no other trace.
---@param buf integer
---@return boolean
local function written_since_first_change(buf)
  local first
  for _, entry in ipairs(vim.fn.undotree(buf).entries) do
    first = not entry.save and (first or entry.time) or nil
  end
  local stat = vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf))
  return first ~= nil and stat ~= nil and stat.mtime.sec > first
end

--- Notes the changes on disk that the user hears of, and does not load.
function M.watch()
  local group = vim.api.nvim_create_augroup("kiwi.editor.sync", {})
  local just_read
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufWritePost" }, {
    group = group,
    callback = function(event)
      vim.b[event.buf].kiwi_outdated = nil
      just_read = event.event == "BufReadPost" and event.buf
      vim.schedule(function()
        just_read = nil
      end)
    end,
  })
  vim.api.nvim_create_autocmd("FileChangedShellPost", {
    group = group,
    callback = function(event)
      if just_read ~= event.buf and (vim.v.fcs_reason == "changed" or vim.v.fcs_reason == "conflict") then
        note_outdated(event.buf)
      end
    end,
  })
  for _, buf in ipairs(buffer.loaded_files()) do
    if vim.bo[buf].modified and written_since_first_change(buf) then
      note_outdated(buf)
    end
  end
end

--- Whether the buffer was opened before its file existed. `:checktime` would then ask (W13), and no
--- autocommand can answer.
---@param buf integer
---@return boolean
local function is_new(buf)
  local status = vim.api.nvim_buf_call(buf, function()
    return vim.fn.execute("file!")
  end)
  return status:match('[^"]*$'):find(vim.fn.gettext("[New]"), 1, true) ~= nil
end

---@param buf integer
local function check_time(buf)
  local handler = vim.api.nvim_create_autocmd("FileChangedShell", {
    buffer = buf,
    callback = function()
      vim.v.fcs_choice = vim.v.fcs_reason == "changed" and "edit" or ""
      if vim.v.fcs_reason == "conflict" then
        note_outdated(buf)
      end
    end,
  })
  -- 'autoread' would bypass the handler, and keep the old line endings and encoding.
  local autoread = vim.api.nvim_buf_call(buf, function()
    return vim.fn.eval("&l:autoread")
  end)
  buffer.run(buf, "noautocmd setlocal noautoread")
  vim.cmd("silent! checktime " .. buf)
  local restore = { [0] = "setlocal noautoread", [1] = "setlocal autoread", [-1] = "set autoread<" }
  buffer.run(buf, "noautocmd " .. restore[autoread])
  pcall(vim.api.nvim_del_autocmd, handler)
end

--- A clean buffer follows its file. One with unsaved work is left as it is.
---@param buf integer
function M.refresh(buf)
  if not buffer.is_file(buf) then
    return
  elseif not is_new(buf) then
    check_time(buf)
  elseif buffer.on_disk(buf) then
    note_outdated(buf)
  end
  if not vim.bo[buf].modified and M.is_outdated(buf) then
    buffer.despite_swap(function()
      buffer.run(buf, "edit")
    end)
    vim.b[buf].kiwi_outdated = nil
  end
end

function M.refresh_all()
  for _, buf in ipairs(buffer.loaded_files()) do
    M.refresh(buf)
  end
end

--- Writes a modified buffer, with the user's autocommands.
---@param buf integer
---@param verbatim? boolean Without those that run before the write, such as a formatter.
---@return string? error
function M.write(buf, verbatim)
  local options = vim.bo[buf]
  M.refresh(buf)
  if M.is_outdated(buf) then
    return "the file also changed on disk, and only the user can choose between the two"
  elseif options.readonly then
    return "the buffer is read-only"
  elseif not text.can_encode(buf) then
    return ("its encoding (%s) cannot represent all of its text"):format(options.fileencoding)
  end
  local restore = options.fixendofline and (not options.endofline or options.endoffile)
  if restore then
    options.fixendofline = false
  end
  local ignored = vim.o.eventignore
  if verbatim then
    vim.opt.eventignore:append("BufWritePre")
  end
  -- The checks above are those that the bang skips, and without it Neovim may stop to ask.
  local failure, restored = write.whole_or_not_at_all(buf, "write! ++p")
  if verbatim then
    vim.o.eventignore = ignored
  end
  if not vim.api.nvim_buf_is_loaded(buf) then
    return failure
  end
  if restore then
    options.fixendofline = true
  end
  -- A formatter may have rewritten the file rather than the buffer.
  M.refresh(buf)
  if restored then
    vim.b[buf].kiwi_outdated = nil
  end
  if options.modified or not buffer.on_disk(buf) then
    return failure or "an autocommand changed the buffer again after it was written"
  end
end

---@param paths string[]
---@return { path: string, error: string }[]
function M.save(paths)
  local failures = {}
  for _, path in ipairs(paths) do
    local buf = buffer.loaded(path)
    if buf and vim.bo[buf].modified then
      local failure = undo.finish(undo.begin(buf), function()
        return M.write(buf)
      end)
      failures[#failures + 1] = failure and { path = path, error = failure }
    end
  end
  return failures
end

return M
