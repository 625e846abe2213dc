-- What the user is in the middle of. Neovim remembers where it began by line number, and does not move that when
-- lines come or go, so the next key would act on other text.
local M = {}

local BLOCK, SELECT_BLOCK = "\22", "\19"

local namespace = vim.api.nvim_create_namespace("kiwi.editor.gesture")

--- Whether a change to the buffer has to wait: for an operator's motion, a completion, a snippet's placeholder,
--- or the end of an insert into a block.
---@param buf integer
---@return boolean
function M.is_underway(buf)
  if buf ~= vim.api.nvim_get_current_buf() then
    return false
  end
  local mode = vim.api.nvim_get_mode().mode
  local in_block = mode == "i"
    and vim.fn.state("o") ~= ""
    and vim.fn.visualmode() == BLOCK
    and vim.fn.line("'<") == vim.fn.line(".")
  return in_block
    or vim.startswith(mode, "no")
    or mode:match("^[sS" .. SELECT_BLOCK .. "]") ~= nil
    or vim.fn.state("a") ~= ""
end

---@param buf integer
---@return boolean
local function is_selecting(buf)
  return buf == vim.api.nvim_get_current_buf()
    and vim.api.nvim_get_mode().mode:match("^[vV" .. BLOCK .. "]") ~= nil
end

--- A selection may stay for as long as the user is in another tmux pane, so it is moved and not waited for.
---@param buf integer
---@return fun() follow Moves its far end to where that text is by then.
function M.track_selection(buf)
  if not is_selecting(buf) then
    return function() end
  end
  local row, column = vim.fn.line("v") - 1, vim.fn.col("v") - 1
  local mark = vim.api.nvim_buf_set_extmark(buf, namespace, row, column, { strict = false })
  return function()
    if is_selecting(buf) then
      local now, view = vim.api.nvim_buf_get_extmark_by_id(buf, namespace, mark, {}), vim.fn.winsaveview()
      vim.cmd("noautocmd normal! o")
      vim.fn.cursor(now[1] + 1, now[2] + 1)
      vim.cmd("noautocmd normal! o")
      vim.fn.winrestview(view)
    end
    vim.api.nvim_buf_del_extmark(buf, namespace, mark)
  end
end

return M
