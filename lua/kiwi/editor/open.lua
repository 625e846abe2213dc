-- Takes the user to a place, because they asked for that.
local context = require("kiwi.editor.context")

local M = {}

---@param path string
---@param line integer
---@return string[] tmux This Neovim's $TMUX and $TMUX_PANE.
function M.place(path, line)
  local buf = vim.fn.bufadd(path)
  local showing = vim.fn.bufwinid(buf)
  local win = showing > 0 and showing or context.users_window()
  vim.cmd.stopinsert()
  if win then
    vim.api.nvim_set_current_win(win)
  end
  vim.cmd("normal! m'")
  vim.bo[buf].buflisted = true
  -- With 'nohidden' or 'winfixbuf' the window cannot leave its buffer.
  local is_held = vim.wo.winfixbuf or (vim.bo.modified and not vim.o.hidden)
  if showing < 0 then
    vim.cmd((win and not is_held and "buffer " or "sbuffer ") .. buf)
  end
  vim.api.nvim_win_set_cursor(0, { math.max(1, math.min(line, vim.api.nvim_buf_line_count(buf))), 0 })
  vim.cmd("normal! ^zvzz")
  return { vim.env.TMUX or "", vim.env.TMUX_PANE or "" }
end

return M
