-- Notes in a corner of the screen. Unlike messages, they cannot raise a hit-enter prompt.
local canvas = require("kiwi.ui.draw.canvas")
local row = require("kiwi.ui.draw.row")
local windows = require("kiwi.ui.windows")

local M = {}

local WIDEST, TALLEST, SHOWN_MS = 64, 10, 6000

---@type kiwi.Row[], kiwi.Row[]
local pinned, passing = {}, {}
---@type integer?
local win

local function draw()
  windows.close(win)
  local rows = vim.list_extend(vim.list_slice(pinned), passing)
  if #rows == 0 then
    return
  end
  local width = 8
  for _, shown in ipairs(rows) do
    width = math.max(width, math.min(vim.fn.strdisplaywidth(shown.text) + 1, WIDEST))
  end
  win = windows.float(canvas.fixed(rows), false, {
    anchor = "NE",
    row = 1,
    col = vim.o.columns,
    width = width,
    height = 1,
    title = " Kiwi ",
    focusable = false,
    noautocmd = true,
  })
  vim.api.nvim_win_set_height(win, math.min(vim.api.nvim_win_text_height(win, {}).all, TALLEST))
end

---Whether these rows, and one more, would show whole.
---@param rows kiwi.Row[]
---@return boolean
function M.fits(rows)
  -- Lines wrap at words, which can waste up to half of each.
  local width, height = math.min(WIDEST, vim.o.columns - 4) - 1, 1
  for index = 1, math.min(#rows, TALLEST) do
    local cells = vim.fn.strdisplaywidth(rows[index].text)
    height = height + (cells <= width and 1 or math.ceil(2 * cells / width))
  end
  return height <= math.min(TALLEST, vim.o.lines - 6)
end

---Shows a note for a few seconds.
---@param text string
function M.say(text)
  local rows = vim.tbl_map(function(line)
    return row.plain(" " .. line)
  end, row.split(text))
  passing = rows
  draw()
  vim.defer_fn(function()
    if passing == rows then
      passing = {}
      draw()
    end
  end, SHOWN_MS)
end

---The same through a notification plugin, if there is one. Neovim's own `vim.notify` can raise a prompt.
---@param text string
function M.notify(text)
  if debug.getinfo(vim.notify, "S").source:find("vim/[%w_/]*editor") then
    M.say(text)
  else
    vim.notify(text, vim.log.levels.INFO, { title = "Kiwi" })
  end
end

---Shows these rows, in this tab page, until others are pinned.
---@param rows kiwi.Row[]
function M.pin(rows)
  if #rows > 0 or #pinned > 0 then
    pinned = rows
    draw()
  end
end

return M
