-- Markdown a line at a time. A parser over the whole transcript would cost more with every line.
local row = require("kiwi.ui.draw.row")

local M = {}

---@class kiwi.Fence
---@field mark string
---@field block kiwi.Code
---@field length integer Lines of the block so far.

local LONGEST_PARSED = 4000

---@param line string
---@param open? string The mark of the fence that is open.
---@return string? mark If the line opens a fence, or closes that one.
---@return string info
local function fence_mark(line, open)
  local mark, info = line:match("^%s*(```+)([^`]*)$")
  if not mark then
    mark, info = line:match("^%s*(~~~+)(.*)$")
  end
  local counts = mark and (not open or (vim.startswith(mark, open) and vim.trim(info) == ""))
  return counts and mark or nil, info
end

---@param text string
---@return string[][] blocks The lines of each, as they were written, less the fence's own indent.
function M.code_blocks(text)
  local blocks, open, indent = {}, nil, ""
  for _, line in ipairs(row.split(text)) do
    local mark = fence_mark(line, open)
    if mark and open then
      open = nil
    elseif mark then
      open, indent = mark, line:match("^%s*")
      table.insert(blocks, {})
    elseif open then
      table.insert(blocks[#blocks], vim.startswith(line, indent) and line:sub(#indent + 1) or line)
    end
  end
  return blocks
end

---@param prefix kiwi.Chunk
---@param line string
---@return kiwi.Row
local function fence_row(prefix, line)
  local made = row.of({ prefix, { line, "KiwiMuted" } }, "KiwiCode")
  table.insert(made.spans, { #prefix[1], #made.text, conceal = "" })
  return made
end

---The row for one line of a body. It may be asked for again as the line grows.
---@param prefix kiwi.Chunk
---@param line string
---@param at kiwi.Tail What is known before this line.
---@param fill? string
---@return kiwi.Row
function M.row(prefix, line, at, fill)
  local fence, made = at.fence, nil
  local mark, info = fence_mark(at.hang and "" or line, fence and fence.mark)
  if fence and mark then
    fence.block.growing = false
    made = fence_row(prefix, line)
  elseif fence then
    fence.block.lines[fence.length + 1] = nil
    fence.block.growing, fence.block.spans = true, nil
    made = row.code(fence.block, { prefix }, line, "KiwiCode")
    made.fence = { mark = fence.mark, block = fence.block, length = fence.length + 1 }
  elseif mark then
    made = fence_row(prefix, line)
    made.label = row.visible(vim.trim(info))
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
  text = delimited(text, spans, "()(`+)[^`]+%2()", "KiwiLiteral")
  text = delimited(text, spans, "()(%*%*)[^%s*][^*]-%*%*()", "KiwiStrong")
  text = delimited(text, spans, "%f[%w*]()(%*)[^%s*][^*]-%f[%s*]%*()%f[^%w*]", "KiwiEmphasis")
  for from, to in text:gmatch("()https?://[^%s)>]+()") do
    table.insert(spans, { from - 1, to - 1, "KiwiLink" })
  end
  return spans
end

---The text without its marks, for where columns must line up.
---@param text string
---@return string text
---@return kiwi.Span[] spans
function M.unmarked(text)
  local hidden, spans = {}, {}
  for _, span in ipairs(text:find("[`*:]") and M.spans(" " .. text) or {}) do
    table.insert(span.conceal and hidden or spans, { span[1] - 1, span[2] - 1, span[3] })
  end
  table.sort(hidden, function(one, other)
    return one[1] > other[1]
  end)
  for _, mark in ipairs(hidden) do
    text = text:sub(1, mark[1]) .. text:sub(mark[2] + 1)
    for _, span in ipairs(spans) do
      for side = 1, 2 do
        span[side] = span[side] >= mark[2] and span[side] - (mark[2] - mark[1]) or math.max(span[side], 0)
      end
    end
  end
  return text, spans
end

return M
