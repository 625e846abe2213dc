-- A question that the user has just asked for borrows the cursor, and gives it back. No other gets it.
local transcript = require("kiwi.ui.transcript")
local windows = require("kiwi.ui.windows")

local M = {}

local namespace = vim.api.nvim_create_namespace("kiwi.loan")

---The window in which the user has just done something that leads to a question.
---@type integer?
local offered
---@type { win: integer, typing: boolean }?
local home

function M.withdraw()
  offered = nil
  vim.on_key(nil, namespace)
end

---The next question may take the cursor, unless the user goes on to something else first.
function M.offer()
  offered = vim.api.nvim_get_current_win()
  vim.on_key(function(_, typed)
    if typed ~= "" and not transcript.focused() then
      M.withdraw()
    end
  end, namespace)
end

---Uses up the offer.
---@param wanted boolean
---@return boolean granted
function M.borrow(wanted)
  local win, mode = vim.api.nvim_get_current_win(), vim.fn.mode()
  local granted = wanted and offered == win and mode:find("^[ni]") ~= nil
  home = granted and not transcript.focused() and { win = win, typing = mode == "i" } or nil
  M.withdraw()
  return granted
end

---@param answered? boolean If not, the user's next keys are meant for where the cursor is.
function M.give_back(answered)
  local back = home
  home = nil
  if back and answered and transcript.focused() and vim.api.nvim_win_is_valid(back.win) then
    vim.api.nvim_set_current_win(back.win)
    if back.typing then
      windows.type_at_end()
    end
  end
end

return M
