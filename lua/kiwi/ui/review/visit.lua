-- Takes the user to files under review, and afterwards leaves buffers and windows as they were.
local buffer = require("kiwi.editor.buffer")
local layout = require("kiwi.ui.layout")
local reviewed = require("kiwi.ui.review.file")
local windows = require("kiwi.ui.windows")

local M = {}

---@class kiwi.Trip
---@field borrowed table<integer, { known: boolean }> Buffers that only the review needs, and whether Neovim knew of each.
---@field origin? { from: integer, win: integer, made: boolean, buf: integer, view: table, shown?: integer }

---A buffer with this text that is no file, coloured like `path` but with no language server.
---@param path string
---@param role string
---@param lines string[]
---@return integer
function M.scratch(path, role, lines)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].undolevels = -1
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  vim.bo[buf].undolevels = vim.go.undolevels
  vim.api.nvim_buf_set_name(buf, ("kiwi://%s/%d/%s"):format(role, buf, vim.fs.basename(path)))
  vim.bo[buf].filetype = vim.filetype.match({ filename = path, buf = buf }) or ""
  return buf
end

---@param trip kiwi.Trip
---@param file kiwi.ReviewedFile
---@return integer buf
function M.load(trip, file)
  local path, borrowed = file.proposal.path, trip.borrowed
  local buf = buffer.loaded(path)
  if buf then
    return buf
  elseif vim.fn.filereadable(path) == 0 then
    -- A buffer named like a file that is yet to be made would count as that file.
    local proposal = file.proposal
    local text = (file.applied or proposal.kind == "create") and proposal.after or proposal.before
    buf = M.scratch(path, "review", reviewed.lines(text))
    vim.bo[buf].modifiable = false
    vim.b[buf].kiwi_stand_in = true
    borrowed[buf] = { known = false }
    return buf
  end
  local known = vim.fn.bufexists(path) == 1
  buf = vim.fn.bufadd(path)
  borrowed[buf] = { known = known }
  buffer.despite_swap(function()
    vim.fn.bufload(buf)
  end)
  return buf
end

---@param trip kiwi.Trip
---@param buf integer
---@param line integer
function M.go(trip, buf, line)
  local origin = trip.origin
  if not (origin and vim.api.nvim_win_is_valid(origin.win)) then
    local before = vim.api.nvim_tabpage_list_wins(0)
    local win = layout.code_window()
    origin = {
      from = vim.api.nvim_get_current_win(),
      win = win,
      made = not vim.list_contains(before, win),
      buf = vim.api.nvim_win_get_buf(win),
      view = vim.api.nvim_win_call(win, vim.fn.winsaveview),
    }
    trip.origin = origin
  end
  local win = vim.api.nvim_get_current_buf() == buf and vim.api.nvim_get_current_win() or vim.fn.bufwinid(buf)
  if win == -1 then
    win, origin.shown = origin.win, buf
    windows.show(win, buf)
  end
  vim.api.nvim_set_current_win(win)
  vim.api.nvim_win_set_cursor(win, { line, 0 })
  vim.cmd("normal! ^zv")
end

---@param trip kiwi.Trip
---@param answered? boolean
local function go_back(trip, answered)
  local start = trip.origin
  if not (start and vim.api.nvim_win_is_valid(start.win)) then
    return
  end
  local here = vim.api.nvim_get_current_win() == start.win
  if here and not vim.b.kiwi_stand_in and not (answered and vim.fn.mode() == "n") then
    -- The answer came from elsewhere, and the user's next keys are meant for this file.
    return
  elseif here and answered and vim.api.nvim_win_is_valid(start.from) then
    vim.api.nvim_set_current_win(start.from)
  end
  if vim.api.nvim_win_get_buf(start.win) ~= start.shown then
    return
  elseif start.made then
    windows.close(start.win)
  elseif vim.api.nvim_buf_is_valid(start.buf) then
    windows.show(start.win, start.buf)
    vim.api.nvim_win_call(start.win, function()
      vim.fn.winrestview(vim.tbl_extend("force", start.view, { topfill = 0 }))
    end)
  end
end

---@param trip kiwi.Trip
---@param answered? boolean Whether the answer was given in this Neovim.
function M.finish(trip, answered)
  go_back(trip, answered)
  for buf, loan in pairs(trip.borrowed) do
    if vim.api.nvim_buf_is_loaded(buf) then
      local in_use = vim.bo[buf].modified or #vim.fn.win_findbuf(buf) > 0
      if in_use and vim.b[buf].kiwi_stand_in then
        vim.bo[buf].bufhidden = "wipe"
      elseif in_use then
        vim.bo[buf].buflisted = true
      else
        pcall(vim.cmd[loan.known and "bunload" or "bwipeout"], { buf, mods = { silent = true } })
      end
    end
  end
end

return M
