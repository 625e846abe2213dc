-- A Markdown table, in columns that fit the window, or as one record after another where they cannot.
local markdown = require("kiwi.ui.draw.markdown")
local row = require("kiwi.ui.draw.row")

local M = {}

local GAP, NARROWEST = 2, 10
-- A table is laid out again with each row that streams in. Further rows stay as they were written.
local MOST_ROWS = 200

---@alias kiwi.Cell { text: string, spans: kiwi.Span[], width: integer }

---By their line, for as long as a table streams.
---@type table<string, kiwi.Cell[]>
local known = setmetatable({}, { __mode = "v" })

---@param line string
---@return kiwi.Cell[]
local function cells_of(line)
  local cells = known[line]
  if not cells then
    local inner = vim.trim(row.visible(line)):gsub("\\|", "\1"):gsub("^|", ""):gsub("|$", "")
    cells = vim.tbl_map(function(source)
      local text, spans = markdown.unmarked((vim.trim(source):gsub("\1", "|"):gsub("\t", " ")))
      return { text = text, spans = spans, width = vim.api.nvim_strwidth(text) }
    end, vim.split(inner, "|", { plain = true }))
    known[line] = cells
  end
  return cells
end

---@param made kiwi.Row
---@param cell kiwi.Cell
---@param from integer
---@param to integer
---@param group? string
local function add(made, cell, from, to, group)
  local shift = #made.text - from + 1
  for _, span in ipairs(group and { { 0, #cell.text, group } } or cell.spans) do
    if span[1] < to and span[2] >= from then
      table.insert(
        made.spans,
        { math.max(span[1], from - 1) + shift, math.min(span[2], to) + shift, span[3] }
      )
    end
  end
  made.text = made.text .. cell.text:sub(from, to)
end

---Takes from the widest column until all fit.
---@param lines kiwi.Cell[][]
---@param width integer
---@return integer[]? widths
local function fit(lines, width)
  local widths, total = {}, 0
  for _, cells in ipairs(lines) do
    for column, cell in ipairs(cells) do
      widths[column] = math.min(math.max(widths[column] or 1, cell.width), width)
    end
  end
  for _, column in ipairs(widths) do
    total = total + column + GAP
  end
  for _ = width + 1, total - GAP do
    local widest = 1
    for column in ipairs(widths) do
      widest = widths[column] > widths[widest] and column or widest
    end
    if widths[widest] <= NARROWEST then
      return nil
    end
    widths[widest] = widths[widest] - 1
  end
  return widths
end

---@param rows kiwi.Row[] Gets one row or more.
---@param cells kiwi.Cell[]
---@param widths integer[]
---@param on_right boolean[]
---@param group? string
local function add_columns(rows, cells, widths, on_right, group)
  local reached = {}
  repeat
    local made, more, space = { text = "", spans = {} }, false, 0
    for column, cell in ipairs(cells) do
      local from, used = (reached[column] or 0) + 1, 0
      if from <= #cell.text then
        reached[column] = row.wrap_end(cell.text, from, #cell.text, widths[column], true)
        local piece = cell.text:sub(from, reached[column]):gsub(" +$", "")
        used = #piece == #cell.text and cell.width or vim.api.nvim_strwidth(piece)
        local indent = on_right[column] and widths[column] - used or 0
        made.text = made.text .. (" "):rep(space + indent)
        add(made, cell, from, from + #piece - 1, group)
        space, used, more = 0, used + indent, more or reached[column] < #cell.text
      end
      space = space + widths[column] - used + GAP
    end
    table.insert(rows, made)
  until not more
end

---@param lines kiwi.Cell[][]
---@return kiwi.Row[]
local function records(lines)
  local rows = {}
  for number = 2, #lines do
    for column, cell in ipairs(lines[number]) do
      local name = lines[1][column] and lines[1][column].text or ""
      local made = row.of({
        { column == 1 and "- " or "  ", "KiwiAccent" },
        { name == "" and "" or name .. ": ", "KiwiMuted" },
      })
      add(made, cell, 1, #cell.text)
      table.insert(rows, made)
    end
  end
  return rows
end

---@param text string
---@param from integer The start of a line.
---@param width integer
---@param growing boolean Whether the last line is still being written. It is left out until it is whole.
---@return kiwi.Row[]? rows Nil if no table starts here.
---@return integer? after The start of the line after it.
function M.rows(text, from, width, growing)
  local head, rule, at = text:match("^([ \t]*|[^\n]*)\n([ \t]*|[-:| ]*%-[-:| ]*)\n()", from)
  if not head then
    -- The first two lines wait for each other.
    local is_start = text:find("^[ \t]*|[^\n]*\n?[-:| ]*$", from) and #text - from < 1000
    return growing and is_start and {} or nil, #text + 2
  end
  local lines = { cells_of(head) }
  while #lines <= MOST_ROWS and text:find("^[ \t]*|", at) do
    local line = text:match("^[^\n]*", at)
    at = at + #line + 1
    lines[#lines + 1] = not (growing and at > #text + 1) and cells_of(line) or nil
  end
  local widths, rows = fit(lines, width), {}
  if not widths then
    return #lines > 1 and records(lines) or { row.plain(head) }, at
  end
  local on_right = vim.tbl_map(function(cell)
    return cell.text:find("^%-+:$") ~= nil
  end, cells_of(rule))
  add_columns(rows, lines[1], widths, on_right, "KiwiStrong")
  local rules = vim.tbl_map(function(column)
    return (vim.o.ambiwidth == "single" and "─" or "-"):rep(column)
  end, widths)
  table.insert(rows, row.plain(table.concat(rules, (" "):rep(GAP)), "KiwiMuted"))
  for number = 2, #lines do
    add_columns(rows, lines[number], widths, on_right)
  end
  return rows, at
end

return M
