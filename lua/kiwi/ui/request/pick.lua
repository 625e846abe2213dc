-- The options of a pick: which are marked, and which the cursor is on.
local state = require("kiwi.state")
local transcript = require("kiwi.ui.transcript")

local M = {}

---@type table<integer, boolean>
M.marked = {}

---@return integer[] indexes The marked options, from 0, in order.
function M.indexes()
  local picked = {}
  for index in ipairs(assert(state.request).options) do
    picked[#picked + 1] = M.marked[index] and index - 1 or nil
  end
  return picked
end

---Neovim's own `vim.ui.select` is left out: it would hold up the editor, and cannot be searched.
---@param request kiwi.Request
---@param done fun(option: integer|"typed"|nil)
---@return boolean opened
function M.select(request, done)
  local is_stock = debug.getinfo(vim.ui.select, "S").source:find("vim/ui%.?l?u?a?$")
  if request.kind ~= "pick" or request.multiple or is_stock then
    return false
  end
  local labels = vim.tbl_map(function(option)
    return option.detail and option.label .. "  " .. option.detail or option.label
  end, request.options)
  labels[#labels + 1] = request.custom and "Type an answer" or nil
  -- Scheduled, since a picker may wait for its answer, and other events may follow this one.
  vim.schedule(function()
    vim.ui.select(labels, { prompt = request.title, kind = "kiwi" }, function(_, index)
      done(index and index > #request.options and "typed" or index)
    end)
  end)
  return true
end

---Puts the cursor on an option, if there is one of that number.
---@param win integer
---@param option integer
function M.point(win, option)
  for line = transcript.footer_line(), vim.fn.line("$", win) do
    if transcript.row_at(line).option == option then
      return vim.api.nvim_win_set_cursor(win, { line, 2 })
    end
  end
end

---A number counts even if the key after it comes too early and is dropped. Else a second try would take option 1.
function M.follow_count()
  if vim.v.count > 0 and transcript.focused() then
    M.point(vim.api.nvim_get_current_win(), vim.v.count)
  end
end

---The option under the cursor, unless a count names one that is not there.
---@return integer?
function M.current()
  local here = transcript.focused() and transcript.row_at(vim.fn.line("."))
  local option = here and here.option or nil
  return (vim.v.count == 0 or vim.v.count == option) and option or nil
end

return M
