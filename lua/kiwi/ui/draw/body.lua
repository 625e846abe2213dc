-- An item's text as rows. Text that streams in is laid out from the last row that it can still change.
local markdown = require("kiwi.ui.draw.markdown")
local row = require("kiwi.ui.draw.row")
local tables = require("kiwi.ui.draw.tables")

local M = {}

-- Neovim redraws a line whole, and cannot keep the end of a tall one in view. So a long line is cut where it
-- would wrap anyway, every few rows; a little later if that would part a pair of marks.
local ROWS = { least = 6, most = 9 }

---What is known where the layout stands.
---@class kiwi.Tail
---@field text string The text from here on.
---@field first? boolean At the start of the body.
---@field fence? kiwi.Fence
---@field hang? string Inside a line that was cut: what its later rows begin with.

---@param text string
---@return boolean
local function has_open_mark(text)
  return select(2, text:gsub("`", "")) % 2 == 1 or select(2, text:gsub("%*%*", "")) % 2 == 1
end

---@param text string
---@param from integer
---@param last integer The line's last byte.
---@param lead integer Columns before the first row.
---@param hang integer Columns before the others.
---@param width integer
---@return integer to
local function piece_end(text, from, last, lead, hang, width)
  if last - from < (width - hang) * (ROWS.least - 1) then
    return last
  end
  local to = from - 1
  for number = 1, ROWS.most do
    to = row.wrap_end(text, to + 1, last, math.max(width - (number == 1 and lead or hang), 8))
    if to == last or (number >= ROWS.least and not has_open_mark(text:sub(from, to))) then
      break
    end
  end
  return to
end

---@param item kiwi.Item
---@param line string
---@param at kiwi.Tail
---@param is_all boolean Whether it is the whole body.
---@return kiwi.Row
local function row_of(item, line, at, is_all)
  local hang = at.hang or ""
  if item.kind == "tool" or item.kind == "thinking" then
    return row.plain("  " .. hang .. line, "KiwiMuted")
  elseif item.kind == "error" then
    local sign = at.first and item.title == "" and "✗ " or "  "
    return row.plain(sign .. hang .. line, item.title == "" and "KiwiError" or nil)
  elseif item.kind == "user" then
    return markdown.row(at.first and { "❯ ", "KiwiAccent" } or { "  " .. hang }, line, at, "KiwiPrompt")
  end
  -- A notice of one line is an aside. A longer one is a command's output, which is there to be read.
  local aside = item.kind == "notice" and is_all and item.title == ""
  return markdown.row({ hang }, line, at, aside and "KiwiMuted" or nil)
end

---@param item kiwi.Item
---@param start kiwi.Tail
---@param width integer
---@return kiwi.Row[] rows
---@return kiwi.Tail tail Where to go on from when more text comes.
---@return integer settled How many of the rows lie before the tail.
---@return boolean fitted Whether another width would give other rows.
function M.rows(item, start, width)
  local text, rows, from, fitted = start.text, {}, 1, false
  local is_prose = item.kind == "text" or item.kind == "notice"
  local is_all, lead = start.first and not text:find("\n", 1, true), is_prose and 0 or 2
  local at = { text = "", first = start.first, fence = start.fence, hang = start.hang }
  local tail, tail_from, settled, last, after_bars = at, 1, 0, -1, false
  while from <= #text + 1 do
    if last < from then
      last = (text:find("\n", from, true) or #text + 1) - 1
    end
    -- An empty last line may yet become a row of the table above it.
    if not (after_bars and text:find("^[ \t]*$", from)) then
      tail, tail_from, settled = at, from, #rows
    end
    local free = is_prose and not at.fence and not at.hang
    local table_rows, after
    if free then
      table_rows, after = tables.rows(text, from, width, item.state == "running")
    end
    after_bars = free and text:find("^[ \t]*|", from) ~= nil
    if table_rows and after then
      vim.list_extend(rows, table_rows)
      at, from, fitted = { text = "" }, after, true
    else
      local start_of_line = text:sub(from, math.min(last, from + 40))
      local marker = not at.fence
        and (start_of_line:match("^%s*[-*+] ") or start_of_line:match("^%s*%d+[.)] "))
      local hang = at.hang or (" "):rep(#(marker or start_of_line:match("^ *")))
      local to = piece_end(text, from, last, lead + #(at.hang or ""), lead + #hang, width)
      local made = row_of(item, text:sub(from, to), at, is_all == true)
      table.insert(rows, made)
      at = { text = "", fence = made.fence, hang = to < last and hang or nil }
      from, fitted = to < last and to + 1 or last + 2, fitted or to < last
    end
  end
  tail.text = text:sub(tail_from)
  return rows, tail, settled, fitted
end

return M
