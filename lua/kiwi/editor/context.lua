-- What the user is looking at.
local buffer = require("kiwi.editor.buffer")
local diagnostics = require("kiwi.editor.diagnostics")

local M = {}

local TERMINAL_LINES = 200

---@param win integer
---@return boolean
local function is_users(win)
  local options = vim.bo[vim.api.nvim_win_get_buf(win)]
  return options.buftype == "" and options.filetype ~= "kiwi" and options.filetype ~= "kiwi-input"
end

--- The current window or, from one of Kiwi's, the one that the user came from.
---@return integer?
local function users_window()
  local wins = vim.api.nvim_tabpage_list_wins(0)
  local function last_used(win)
    return vim.fn.getbufinfo(vim.api.nvim_win_get_buf(win))[1].lastused
  end
  table.sort(wins, function(one, other)
    return last_used(one) > last_used(other)
  end)
  local previous = vim.fn.win_getid(vim.fn.winnr("#"))
  return vim.iter(vim.list_extend({ vim.api.nvim_get_current_win(), previous }, wins)):find(is_users)
end

M.users_window = users_window

---@param buf integer
---@return string
local function path_of(buf)
  return buffer.is_file(buf) and vim.api.nvim_buf_get_name(buf) or ""
end

---@return { path: string, line: integer }?
function M.cursor()
  local win = users_window()
  local path = win and path_of(vim.api.nvim_win_get_buf(win))
  if win and path ~= "" then
    return { path = path, line = vim.api.nvim_win_get_cursor(win)[1] }
  end
end

--- The selection that is active, as it may be while the user types in another tmux pane, else the last one.
---@return table?
function M.selection()
  local win = users_window()
  if not win then
    return nil
  end
  local mode = vim.api.nvim_get_mode().mode
  local active = win == vim.api.nvim_get_current_win() and mode:match("^[vV\22]")
  return vim.api.nvim_win_call(win, function()
    local from, to = vim.fn.getpos(active and "v" or "'<"), vim.fn.getpos(active and "." or "'>")
    local kind = active or vim.fn.visualmode()
    -- The marks may lie beyond text that has since been deleted.
    local ok, lines = pcall(vim.fn.getregion, from, to, { type = kind ~= "" and kind or "v" })
    if ok and from[2] > 0 then
      return {
        path = path_of(vim.api.nvim_get_current_buf()),
        startLine = math.min(from[2], to[2]),
        endLine = math.max(from[2], to[2]),
        text = table.concat(lines, "\n"),
      }
    end
  end)
end

---@return string[]
function M.buffers()
  local paths = {}
  for _, info in ipairs(vim.fn.getbufinfo({ buflisted = 1 })) do
    paths[#paths + 1] = buffer.is_file(info.bufnr) and vim.fn.isdirectory(info.name) == 0 and info.name or nil
  end
  return paths
end

--- All that Neovim holds, from linters too.
---@return table[]
function M.diagnostics()
  local entries = {}
  for _, diagnostic in ipairs(vim.diagnostic.get()) do
    local buf = diagnostic.bufnr
    if buf and vim.api.nvim_buf_is_valid(buf) and buffer.is_file(buf) then
      table.insert(entries, diagnostics.entry(vim.api.nvim_buf_get_name(buf), diagnostic.lnum, diagnostic))
    end
  end
  return entries
end

--- The end of the terminal that is on screen, else of the one last used.
---@return string?
function M.terminal()
  local terminals = vim.tbl_filter(function(info)
    return vim.bo[info.bufnr].buftype == "terminal"
  end, vim.fn.getbufinfo({ bufloaded = 1 }))
  local function rank(info)
    return info.lastused * (vim.fn.bufwinid(info.bufnr) == -1 and 1 or 2)
  end
  table.sort(terminals, function(one, other)
    return rank(one) > rank(other)
  end)
  if terminals[1] then
    -- A terminal's buffer has empty lines down to the end of its screen.
    local lines = vim.api.nvim_buf_get_lines(terminals[1].bufnr, 0, -1, false)
    local last = #lines
    while lines[last] == "" do
      last = last - 1
    end
    local first = math.max(1, last - TERMINAL_LINES + 1)
    local cut = first > 1 and ("[%d earlier lines are left out]\n"):format(first - 1) or ""
    return cut .. table.concat(lines, "\n", first, last)
  end
end

return M
