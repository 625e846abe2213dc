-- The transcript's buffer: the items, then a footer. An update writes only the lines that it changes.
local body = require("kiwi.ui.draw.body")
local canvas = require("kiwi.ui.draw.canvas")
local draw = require("kiwi.ui.draw.item")
local keys = require("kiwi.ui.keys")
local markdown = require("kiwi.ui.draw.markdown")
local row = require("kiwi.ui.draw.row")
local state = require("kiwi.state")

local M = {}

-- Only so many entries keep their rows: the garbage collector's pauses grow with all that is kept.
local LAID_OUT = 300

---@class kiwi.Block
---@field rows? kiwi.Row[]
---@field height integer
---@field offset integer How many lines are above it.

---@class kiwi.Entry: kiwi.Block
---@field item kiwi.Item
---@field index integer
---@field width integer The one that it is laid out for.
---@field fitted? boolean Whether its rows depend on that.
---@field open? boolean Unfolded.
---@field appended? string[] Text that is not yet joined to the item's body.
---@field tail? kiwi.Tail Where more text goes on from, while the body shows.
---@field settled? integer How many rows lie before the tail.

---@type kiwi.Entry[]
local entries = {}
---@type table<integer, kiwi.Entry>
local by_id = {}
---Those that have rows, oldest first.
---@type kiwi.Entry[]
local laid_out = {}
local width = 50
---It always ends with an empty line, where the cursor rests.
---@type kiwi.Block
local footer = { rows = { row.plain("") }, height = 1, offset = 0 }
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

---@param entry kiwi.Entry
---@return string
local function text_of(entry)
  if entry.appended then
    entry.item.body, entry.appended = entry.item.body .. table.concat(entry.appended), nil
  end
  return entry.item.body
end

---@param entry kiwi.Entry
---@return kiwi.Row[]
local function lay_out(entry)
  local item, text, before = entry.item, text_of(entry), entries[entry.index - 1]
  local rows, shows_body = draw.head(item, entry.open, before and before.item)
  local length = #text
  while item.state ~= "running" and text:byte(length) == 10 do
    length = length - 1
  end
  entry.tail, entry.fitted = nil, nil
  if shows_body and length > 0 then
    local more, tail, settled, fitted =
      body.rows(item, { text = text:sub(1, length), first = true }, entry.width)
    entry.tail, entry.settled, entry.fitted = item.state == "running" and tail or nil, #rows + settled, fitted
    vim.list_extend(rows, more)
  end
  return rows
end

---@param block kiwi.Block|kiwi.Entry
---@param rows? kiwi.Row[] Its rows, if they have just been laid out.
---@return kiwi.Row[]
local function rows_of(block, rows)
  if not block.rows then
    ---@cast block kiwi.Entry
    block.rows = rows or lay_out(block)
    table.insert(laid_out, block)
    if #laid_out > LAID_OUT then
      table.remove(laid_out, 1).rows = nil
    end
  end
  return block.rows
end

---@param line integer
---@return kiwi.Row?
function M.row_at(line)
  local block = entry_at(line) or footer
  return rows_of(block)[line - block.offset]
end

local function write_all()
  local lines = {}
  for _, entry in ipairs(entries) do
    entry.rows, entry.width, entry.offset = nil, width, #lines
    vim.list_extend(lines, row.texts(lay_out(entry)))
    entry.height = #lines - entry.offset
  end
  laid_out, footer.offset = {}, #lines
  canvas.write(buf, 0, -1, vim.list_extend(lines, row.texts(rows_of(footer))))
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
  local kept, old_height = rows_of(block, {}), block.height
  for index = #kept, first, -1 do
    kept[index] = nil
  end
  block.height = #vim.list_extend(kept, rows)
  local growth = block.height - old_height
  if block ~= footer and growth ~= 0 then
    for index = block.index + 1, #entries do
      entries[index].offset = entries[index].offset + growth
    end
    footer.offset = footer.offset + growth
  end
  canvas.write(buf, block.offset + first - 1, block.offset + old_height, row.texts(rows))
end

---@param entry kiwi.Entry
local function redraw(entry)
  entry.width = width
  splice(entry, 1, lay_out(entry))
end

---@param item kiwi.Item
---@return kiwi.Entry
local function store(item)
  local entry = by_id[item.id]
  if not entry then
    entry = { item = item, height = 0, offset = footer.offset, index = #entries + 1, width = width }
    entry.open = item.unfolded
    entries[entry.index], by_id[item.id] = entry, entry
  end
  entry.item, entry.appended = item, nil
  return entry
end

---@param items kiwi.Item[]
function M.reset(items)
  M.buffer()
  entries, by_id = {}, {}
  for _, item in ipairs(items) do
    store(item)
  end
  write_all()
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    M.to_end(win)
  end
end

---Lays out tables and long lines for this window.
---@param win integer
function M.fit(win)
  -- One column is the margin.
  local room = math.max(vim.api.nvim_win_get_width(win) - 1, 20)
  if room ~= width then
    width = room
    M.following(function()
      for _, entry in ipairs(entries) do
        if entry.fitted or entry.tail then
          redraw(entry)
        end
      end
    end)
  end
end

---@param id integer
---@return boolean
function M.has(id)
  return by_id[id] ~= nil
end

---@return boolean
function M.has_queued()
  return vim.iter(entries):any(function(entry)
    return entry.item.isQueued
  end)
end

---@param item kiwi.Item
function M.put(item)
  M.buffer()
  redraw(store(item))
end

---@param id integer
---@param text string
function M.append(id, text)
  local entry = by_id[id]
  if not entry then
    return
  end
  M.buffer()
  entry.appended = entry.appended or {}
  table.insert(entry.appended, text)
  local tail, before = entry.rows and entry.tail, entry.settled
  if tail and before then
    tail.text = tail.text .. text
    local rows, rest, settled, fitted = body.rows(entry.item, tail, entry.width)
    entry.tail, entry.settled, entry.fitted = rest, before + settled, entry.fitted or fitted
    splice(entry, before + 1, rows)
  elseif entry.item.kind ~= "thinking" or entry.open then
    redraw(entry)
  end
end

---@param id integer
function M.remove(id)
  local entry = by_id[id]
  if not entry then
    return
  end
  M.buffer()
  splice(entry, 1, {})
  by_id[id] = nil
  table.remove(entries, entry.index)
  for index = entry.index, #entries do
    entries[index].index = index
  end
  local after = entries[entry.index]
  if after then
    redraw(after)
  end
end

---The core has gone, so nothing is running any more.
function M.abandon()
  for _, entry in ipairs(entries) do
    if entry.item.state == "running" or entry.item.state == "waiting" then
      entry.item.state = "failed"
      redraw(entry)
    end
  end
end

---@param rows kiwi.Row[]
function M.set_footer(rows)
  M.buffer()
  splice(footer, 1, vim.list_extend(vim.list_slice(rows), { row.plain("") }))
end

---@return integer line The first of the footer.
function M.footer_line()
  return footer.offset + 1
end

---@param win integer
function M.to_end(win)
  local last = footer.offset + footer.height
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
    redraw(entry)
    vim.api.nvim_win_set_cursor(0, { entry.offset + (rows_of(entry)[1].text == "" and 2 or 1), 0 })
  end
end

---The code block at or above a line of the transcript, within its item; with no line, the last of any reply.
---@param line? integer
---@return string[]?
function M.code_block(line)
  local entry = line and entry_at(line)
  if entry then
    local number = 0
    for index = 1, line - entry.offset do
      number = number + (rows_of(entry)[index].label and 1 or 0)
    end
    return markdown.code_blocks(text_of(entry))[math.max(number, 1)]
  end
  for index = #entries, 1, -1 do
    local blocks = entries[index].item.kind == "text" and markdown.code_blocks(text_of(entries[index])) or {}
    if #blocks > 0 then
      return blocks[#blocks]
    end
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
