-- The transcript's buffer: the items, then a footer. An update writes only the lines that it changes.
local canvas = require("kiwi.ui.draw.canvas")
local draw = require("kiwi.ui.draw.item")
local keys = require("kiwi.ui.keys")
local row = require("kiwi.ui.draw.row")
local state = require("kiwi.state")

local M = {}

---@class kiwi.Block
---@field rows kiwi.Row[]
---@field offset integer How many lines are above it.

---@class kiwi.Entry: kiwi.Block
---@field item kiwi.Item
---@field lines string[] The body.
---@field index integer
---@field open? boolean Unfolded.

---@type kiwi.Entry[]
local entries = {}
---@type table<integer, kiwi.Entry>
local by_id = {}
---It always ends with an empty line, where the cursor rests.
---@type kiwi.Block
local footer = { rows = { row.plain("") }, offset = 0 }
local buf = -1

---@param line integer
---@return kiwi.Entry?
local function entry_at(line)
  if line > footer.offset then
    return nil
  end
  local low, high = 1, #entries
  while low < high do
    local middle = math.ceil((low + high) / 2)
    if entries[middle].offset < line then
      low = middle
    else
      high = middle - 1
    end
  end
  return entries[low]
end

---@param line integer
---@return kiwi.Row?
function M.row_at(line)
  local block = entry_at(line) or footer
  return block.rows[line - block.offset]
end

local function write_all()
  local lines = {}
  for _, entry in ipairs(entries) do
    vim.list_extend(lines, row.texts(entry.rows))
  end
  canvas.write(buf, 0, -1, vim.list_extend(lines, row.texts(footer.rows)))
end

---Made again if the user has deleted it.
---@return integer
function M.buffer()
  if not vim.api.nvim_buf_is_loaded(buf) then
    buf = canvas.create(M.row_at)
    write_all()
    keys.adopt(buf, "kiwi://chat", "kiwi", keys.transcript)
  end
  return buf
end

---@return boolean
function M.focused()
  return vim.api.nvim_get_current_buf() == buf
end

---Replaces a block's rows from `first` on.
---@param block kiwi.Block|kiwi.Entry
---@param first integer
---@param rows kiwi.Row[]
local function splice(block, first, rows)
  local target, old_count = M.buffer(), #block.rows
  for index = old_count, first, -1 do
    block.rows[index] = nil
  end
  vim.list_extend(block.rows, rows)
  local growth = #block.rows - old_count
  if block ~= footer and growth ~= 0 then
    for index = block.index + 1, #entries do
      entries[index].offset = entries[index].offset + growth
    end
    footer.offset = footer.offset + growth
  end
  canvas.write(target, block.offset + first - 1, block.offset + old_count, row.texts(rows))
end

---@param entry kiwi.Entry
---@return kiwi.Row[]
local function rows_of(entry)
  local before = entries[entry.index - 1]
  return draw.rows(entry, before and before.item)
end

---@param item kiwi.Item
---@return kiwi.Entry
local function store(item)
  local entry = by_id[item.id]
  if not entry then
    entry = { item = item, lines = {}, rows = {}, offset = footer.offset, index = #entries + 1 }
    entries[entry.index], by_id[item.id] = entry, entry
  end
  entry.item, entry.lines = item, item.body == "" and {} or row.split(item.body)
  while item.state ~= "running" and entry.lines[#entry.lines] == "" do
    table.remove(entry.lines)
  end
  return entry
end

---@param items kiwi.Item[]
function M.reset(items)
  M.buffer()
  entries, by_id, footer.offset = {}, {}, 0
  for _, item in ipairs(items) do
    local entry = store(item)
    entry.rows = rows_of(entry)
    footer.offset = footer.offset + #entry.rows
  end
  write_all()
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    M.to_end(win)
  end
end

---@param id integer
---@return boolean
function M.has(id)
  return by_id[id] ~= nil
end

---@param item kiwi.Item
function M.put(item)
  local entry = store(item)
  splice(entry, 1, rows_of(entry))
end

---@param id integer
---@param text string
function M.append(id, text)
  local entry = by_id[id]
  if not entry then
    return
  end
  local lines, parts = entry.lines, row.split(text)
  local head, changed = #entry.rows - #lines, math.max(#lines, 1)
  lines[changed] = (lines[changed] or "") .. parts[1]
  vim.list_extend(lines, parts, 2)
  if not draw.shows_body(entry) then
    return splice(entry, 1, rows_of(entry))
  end
  local rows = {}
  for index = changed, #lines do
    table.insert(rows, draw.body_row(entry, index, rows[#rows] or entry.rows[head + changed - 1]))
  end
  splice(entry, head + changed, rows)
end

---@param id integer
function M.remove(id)
  local entry = by_id[id]
  if not entry then
    return
  end
  splice(entry, 1, {})
  by_id[id] = nil
  table.remove(entries, entry.index)
  for index = entry.index, #entries do
    entries[index].index = index
  end
  local after = entries[entry.index]
  if after then
    splice(after, 1, rows_of(after))
  end
end

---The core has gone, so nothing is running any more.
function M.abandon()
  for _, entry in ipairs(entries) do
    if entry.item.state == "running" or entry.item.state == "waiting" then
      entry.item.state = "failed"
      splice(entry, 1, rows_of(entry))
    end
  end
end

---@param rows kiwi.Row[]
function M.set_footer(rows)
  splice(footer, 1, vim.list_extend(vim.list_slice(rows), { row.plain("") }))
end

---@return integer line The first of the footer.
function M.footer_line()
  return footer.offset + 1
end

---@param win integer
function M.to_end(win)
  local last = footer.offset + #footer.rows
  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview({ lnum = last, col = 0, topline = math.max(1, last - vim.fn.winheight(0) + 1) })
    -- Neovim scrolls past wrapped lines to the cursor by itself only in the current window.
    vim.fn.winline()
  end)
end

---@param win integer
---@return boolean
function M.at_end(win)
  local in_footer = vim.api.nvim_win_get_cursor(win)[1] > footer.offset
  if win == vim.api.nvim_get_current_win() then
    return in_footer and not vim.fn.mode():find("^[vV\22]")
  end
  return in_footer or vim.fn.line("w$", win) > footer.offset
end

---Makes changes, and keeps the end in view in the windows that were at the end.
---@param change fun()
function M.following(change)
  local followers = vim.tbl_filter(M.at_end, vim.fn.win_findbuf(M.buffer()))
  change()
  for _, win in ipairs(followers) do
    -- While a request waits, the cursor is the user's: they are reading it or choosing.
    if not state.request and vim.api.nvim_win_is_valid(win) and vim.api.nvim_win_get_buf(win) == buf then
      M.to_end(win)
    end
  end
end

---Opens or closes the tool call or thought under the cursor.
function M.fold()
  local entry = M.focused() and entry_at(vim.fn.line("."))
  if entry and draw.folds(entry.item) then
    entry.open = not entry.open
    splice(entry, 1, rows_of(entry))
    vim.api.nvim_win_set_cursor(0, { entry.offset + (entry.rows[1].text == "" and 2 or 1), 0 })
  end
end

---@param direction 1|-1
function M.to_prompt(direction)
  if not M.focused() then
    return
  end
  local cursor = vim.fn.line(".")
  for index = direction == 1 and 1 or #entries, direction == 1 and #entries or 1, direction do
    local line = entries[index].offset + (index == 1 and 1 or 2)
    if entries[index].item.kind == "user" and (line - cursor) * direction > 0 then
      return vim.api.nvim_win_set_cursor(0, { line, 0 })
    end
  end
  if direction == 1 then
    M.to_end(0)
  end
end

return M
