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
