-- Markdown a line at a time. A parser over the whole transcript would cost more with every line.
local row = require("kiwi.ui.draw.row")

local M = {}

---@class kiwi.Fence
---@field mark string
---@field block kiwi.Code
---@field length integer Lines of the block so far.

local LONGEST_PARSED = 4000

---@param prefix kiwi.Chunk
---@param line string
---@param mark string
---@return kiwi.Row
local function fence_row(prefix, line, mark)
  local made = row.of({ prefix, { line, "KiwiMuted" } }, "KiwiCode")
  local from, to = made.text:find(mark, 1, true)
  table.insert(made.spans, { from - 1, to, conceal = "" })
  return made
end

---The row for one line of a body. It may be asked for again as the line grows.
---@param prefix kiwi.Chunk
---@param line string
---@param fence? kiwi.Fence The one that is open before this line.
---@param fill? string
---@return kiwi.Row
function M.row(prefix, line, fence, fill)
  local mark, info = line:match("^%s*(```+)([^`]*)$")
  if not mark then
    mark, info = line:match("^%s*(~~~+)(.*)$")
  end
  local made
  if fence and mark and vim.startswith(mark, fence.mark) and vim.trim(info) == "" then
    fence.block.growing = false
    made = fence_row(prefix, line, mark)
  elseif fence then
    fence.block.lines[fence.length + 1] = nil
    fence.block.growing, fence.block.spans = true, nil
    made = row.code(fence.block, { prefix }, line, "KiwiCode")
    made.fence = { mark = fence.mark, block = fence.block, length = fence.length + 1 }
  elseif mark then
    made = fence_row(prefix, line, mark)
    made.fence = { mark = mark, block = { lines = {}, language = info:match("[%w_+#-]+") }, length = 0 }
  else
    made = row.of({ prefix, { line } }, fill)
    made.markdown = #prefix[1]
  end
  return made
end

---@param text string
---@param spans kiwi.Span[]
---@param pattern string Captures the start, the opening mark and the end.
---@param group string
---@return string text With the matches blanked, so that nothing is found inside them.
local function delimited(text, spans, pattern, group)
  return (
    text:gsub(pattern, function(from, mark, to)
      table.insert(spans, { from - 1, to - 1, group })
      table.insert(spans, { from - 1, from - 1 + #mark, conceal = "" })
      table.insert(spans, { to - 1 - #mark, to - 1, conceal = "" })
      return ("."):rep(to - from)
    end)
  )
end

---@param text string
---@return kiwi.Span[]
function M.spans(text)
  if #text > LONGEST_PARSED then
    return {}
  elseif text:find("^%s*[-*_][-*_][-*_]+%s*$") or text:find("^%s*|[-:| ]+$") then
    return { { 0, #text, "KiwiMuted" } }
  end
  local spans = {}
  local heading = text:match("^#+ +")
  local marker = text:match("^%s*[-*+] ") or text:match("^%s*%d+[.)] ")
  if heading then
    spans = { { 0, #text, "KiwiHeading" }, { 0, #heading, conceal = "" } }
  elseif marker then
    spans = { { 0, #marker, "KiwiAccent" } }
  elseif text:find("^%s*>") then
    spans = { { 0, #text, "KiwiMuted" } }
  end
  -- Hiding marks in a table would pull its columns out of line.
  local in_table = text:find("^%s*|")
  text = delimited(text, spans, "()(`+)[^`]+%2()", "KiwiLiteral")
  text = delimited(text, spans, "()(%*%*)[^%s*][^*]-%*%*()", "KiwiStrong")
  text = delimited(text, spans, "%f[%w*]()(%*)[^%s*][^*]-%f[%s*]%*()%f[^%w*]", "KiwiEmphasis")
  for from, to in text:gmatch("()https?://[^%s)>]+()") do
    table.insert(spans, { from - 1, to - 1, "KiwiLink" })
  end
  return vim.tbl_filter(function(span)
    return not (in_table and span.conceal)
  end, spans)
end

return M
