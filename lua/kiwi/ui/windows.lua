-- Helpers for windows of any kind.
local row = require("kiwi.ui.draw.row")

local M = {}

---Like :setlocal, so that a file opened in or from this window does not inherit them.
---@param win integer
---@param options table<string, any>
function M.set(win, options)
  for name, value in pairs(options) do
    vim.api.nvim_set_option_value(name, value, { win = win, scope = "local" })
  end
end

---For prose and diffs.
M.READING =
  { wrap = true, linebreak = true, breakindent = true, breakindentopt = "list:-1", showbreak = "NONE" }

---Chunks as a 'winbar'. Their text stays text.
---@param chunks kiwi.Chunk[]
---@return string
function M.bar(chunks)
  local parts = {}
  for _, chunk in ipairs(chunks) do
    local text = row.visible(chunk[1]):gsub("%%", "%%%%")
    table.insert(parts, chunk[2] and ("%%#%s#%s%%*"):format(chunk[2], text) or text)
  end
  return table.concat(parts)
end

---@param buf integer
---@param enter boolean
---@param config vim.api.keyset.win_config Centred, unless it says where.
---@return integer win
function M.float(buf, enter, config)
  config.width = math.max(1, math.min(config.width, vim.o.columns - 4))
  config.height = math.max(1, math.min(config.height, vim.o.lines - 6))
  local win = vim.api.nvim_open_win(
    buf,
    enter,
    vim.tbl_extend("keep", config, {
      relative = "editor",
      row = math.max(0, (vim.o.lines - config.height) / 2 - 2),
      col = (vim.o.columns - config.width) / 2 - 1,
      style = "minimal",
      border = vim.o.ambiwidth == "single" and "rounded" or "solid",
    })
  )
  M.set(win, M.READING)
  M.set(win, { winhighlight = "NormalFloat:Normal,FloatBorder:KiwiMuted", foldenable = false })
  return win
end

---@param win? integer
function M.close(win)
  if win and vim.api.nvim_win_is_valid(win) then
    -- It fails for the last window, and under the command-line window.
    pcall(vim.api.nvim_win_close, win, true)
  end
end

---@param buf? integer
function M.wipe(buf)
  if buf and vim.api.nvim_buf_is_valid(buf) then
    pcall(vim.api.nvim_buf_delete, buf, { force = true })
  end
end

---Whether a window of this tab page shows any of these lines. One in a closed fold does not count.
---@param buf integer
---@param first integer
---@param last integer
---@return boolean
function M.in_view(buf, first, last)
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):any(function(win)
    return vim.api.nvim_win_get_buf(win) == buf
      and vim.api.nvim_win_call(win, function()
        return first <= vim.fn.line("w$") and last >= vim.fn.line("w0") and vim.fn.foldclosed(first) == -1
      end)
  end)
end

---Starts Insert mode after the text of the current window.
function M.type_at_end()
  vim.fn.cursor(vim.fn.line("$"), 1)
  if vim.fn.mode() == "i" then
    -- In Insert mode :startinsert does nothing, not even against a :stopinsert that is pending.
    vim.api.nvim_feedkeys(vim.keycode("<C-\\><C-n>A"), "in", false)
  else
    vim.cmd.startinsert({ bang = true })
  end
end

---Shows a buffer, leaving the jump list and the alternate file alone.
---@param win integer
---@param buf integer
function M.show(win, buf)
  if vim.api.nvim_win_get_buf(win) ~= buf then
    vim.api.nvim_win_call(win, function()
      vim.cmd.buffer({ buf, mods = { keepalt = true, keepjumps = true, hide = true, silent = true } })
    end)
  end
end

return M
