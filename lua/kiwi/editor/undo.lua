-- One undo step for one change, whatever the user was typing and whatever a formatter did.
local buffer = require("kiwi.editor.buffer")
local gesture = require("kiwi.editor.gesture")
local text = require("kiwi.editor.text")

local M = {}

---@alias kiwi.editor.Views table<integer, vim.fn.winsaveview.ret>

---@class kiwi.editor.Step
---@field buf integer
---@field start integer The undo state before it.
---@field views kiwi.editor.Views
---@field follow_selection fun()

--- Ends the undo step that is open.
---@param buf integer
local function close(buf)
  buffer.run(buf, "noautocmd let &l:undolevels = &l:undolevels")
end

---@param buf integer
---@return kiwi.editor.Views
local function views_of(buf)
  local views = {}
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    views[win] = vim.api.nvim_win_call(win, vim.fn.winsaveview)
  end
  return views
end

---@param buf integer
---@param views kiwi.editor.Views
local function restore(buf, views)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    vim.api.nvim_win_call(win, function()
      vim.fn.winrestview(views[win] or vim.empty_dict())
    end)
  end
end

---@param buf integer
---@return kiwi.editor.Step
function M.begin(buf)
  close(buf)
  return {
    buf = buf,
    start = vim.fn.undotree(buf).seq_cur,
    views = views_of(buf),
    follow_selection = gesture.track_selection(buf),
  }
end

--- A formatter may take several steps, replace every line, and leave the cursor anywhere. So its work is undone
--- and made again by the smallest ranges, which cursors and marks follow.
---@param step kiwi.editor.Step
local function make_again(step)
  local buf = step.buf
  local lines, modified = text.lines(buf), vim.bo[buf].modified
  buffer.run(buf, "undo " .. step.start)
  restore(buf, step.views)
  text.replace(buf, 0, vim.api.nvim_buf_line_count(buf), lines)
  close(buf)
  vim.bo[buf].modified = modified
end

--- Calls `save`, and ends the step. An autocommand may have unloaded the buffer by then.
---@param step kiwi.editor.Step
---@param save fun(): string? Returns why it did not write.
---@return string? not_saved
---@return boolean formatted Whether saving may have changed the lines.
function M.finish(step, save)
  local buf = step.buf
  local views, tick = views_of(buf), vim.api.nvim_buf_get_changedtick(buf)
  local not_saved = save()
  if not vim.api.nvim_buf_is_loaded(buf) then
    return not_saved, false
  end
  close(buf)
  -- Writing adds one tick.
  local formatted = vim.api.nvim_buf_get_changedtick(buf) > tick + (not_saved and 0 or 1)
  if formatted then
    make_again(step)
  else
    restore(buf, views)
  end
  step.follow_selection()
  return not_saved, formatted
end

return M
