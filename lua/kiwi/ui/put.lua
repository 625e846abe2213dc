-- Puts a code block of a reply into the user's code.
local layout = require("kiwi.ui.layout")
local toast = require("kiwi.ui.toast")
local transcript = require("kiwi.ui.transcript")

local M = {}

---@param lines string[]
---@param indent string
---@return string[] lines With `indent` in place of their first line's.
local function indented(lines, indent)
  local own = lines[1]:match("^%s*")
  return vim.tbl_map(function(line)
    return (line ~= "" and vim.startswith(line, own)) and indent .. line:sub(#own + 1) or line
  end, lines)
end

---From the transcript, the block under the cursor; from the code, the last one of the replies. It goes below
---the code's cursor, or in place of the selected lines.
function M.code_block()
  local lines = transcript.code_block(transcript.focused() and vim.fn.line(".") or nil)
  if not lines or #lines == 0 then
    return toast.say("No reply has a code block here.")
  end
  local selected = vim.fn.mode():find("^[vV\22]") and not transcript.focused()
  local from, to = vim.fn.line("v"), vim.fn.line(".")
  vim.cmd.normal({ vim.keycode("<C-\\><C-n>"), bang = true })
  if not selected then
    vim.api.nvim_set_current_win(layout.code_window())
  end
  if not vim.bo.modifiable then
    return toast.say("This buffer cannot be changed.")
  end
  local first, last = vim.fn.line("."), vim.fn.line(".")
  if selected then
    first, last = math.min(from, to) - 1, math.max(from, to)
    lines = indented(lines, vim.fn.getline(first + 1):match("^%s*"))
  elseif vim.fn.line("$") == 1 and vim.fn.getline(1) == "" then
    first = 0
  end
  vim.api.nvim_buf_set_lines(0, first, last, false, lines)
  -- As after a put, so that `=']` indents it.
  vim.api.nvim_buf_set_mark(0, "[", first + 1, 0, {})
  vim.api.nvim_buf_set_mark(0, "]", first + #lines, 0, {})
  vim.api.nvim_win_set_cursor(0, { first + 1, #lines[1]:match("^%s*") })
end

return M
