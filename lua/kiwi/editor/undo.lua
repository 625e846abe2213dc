-- One undo step for one change, whatever the user was typing and whatever a formatter did.
local buffer = require("kiwi.editor.buffer")
local text = require("kiwi.editor.text")

local M = {}

--- Ends the undo step that is open.
---@param buf integer
function M.close(buf)
  buffer.run(buf, "noautocmd let &l:undolevels = &l:undolevels")
end

---@param buf integer
---@return { seq_cur: integer, seq_last: integer } mark For `finish`.
function M.begin(buf)
  M.close(buf)
  local tree = vim.fn.undotree(buf)
  return { seq_cur = tree.seq_cur, seq_last = tree.seq_last }
end

--- Ends the step. A formatter that reloads the file, or closes the step itself, has made more than one: those
--- are undone and made again as one.
---@param buf integer
---@param mark { seq_cur: integer, seq_last: integer }
function M.finish(buf, mark)
  M.close(buf)
  if vim.fn.undotree(buf).seq_last > mark.seq_last + 1 then
    local lines, modified = text.lines(buf), vim.bo[buf].modified
    local views = {}
    for _, win in ipairs(vim.fn.win_findbuf(buf)) do
      views[win] = vim.api.nvim_win_call(win, vim.fn.winsaveview)
    end
    buffer.run(buf, "undo " .. mark.seq_cur)
    text.replace(buf, 0, vim.api.nvim_buf_line_count(buf), lines)
    M.close(buf)
    vim.bo[buf].modified = modified
    for win, view in pairs(views) do
      vim.api.nvim_win_call(win, function()
        vim.fn.winrestview(view)
      end)
    end
  end
end

return M
