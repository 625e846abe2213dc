-- A row is one line of a Kiwi buffer, with all that is needed to colour it.
local M = {}

---@alias kiwi.Span { [1]: integer, [2]: integer, [3]: string?, conceal?: string } Bytes from, bytes to, group.
---@alias kiwi.Chunk { [1]: string, [2]: string? } Text and group.

---@class kiwi.Row
---@field text string
---@field spans? kiwi.Span[]
---@field fill? string The group of the whole line.
---@field markdown? integer The byte at which Markdown starts. It is parsed when the row is first seen.
---@field code? { block: kiwi.Code, line: integer, offset: integer } The code that the row ends with.
---@field fence? kiwi.Fence The fence that is open after this row.
---@field label? string Shown on the right of the row that opens a fence, in place of its text.
---@field target? { path: string, line: integer } Where `gf` goes.
---@field option? integer Which option of a pick this is.

---@param character string
---@return string
local function by_code(character)
  return ("<%x>"):format(vim.fn.char2nr(character))
end

---Spells out control characters and direction overrides, as lib/base/text/controls.ts does.
---@param text string
---@return string
function M.visible(text)
  if not text:find("[%c\194\226]") then
    return text
  end
  text = text:gsub("[%z\1-\8\10-\31]", function(character)
    return "^" .. string.char(character:byte() + 64)
  end)
  for _, pattern in ipairs({ "\127", "\194[\128-\159]", "\226\128[\170-\174]", "\226\129[\166-\169]" }) do
    text = text:gsub(pattern, by_code)
  end
  return text
end

---@param text string
---@return string[]
function M.split(text)
  return vim.split(text, "\n", { plain = true })
end

---Where a screen row ends, as 'linebreak' would have it: after a space, or else in the middle of a word.
---@param text string
---@param from integer
---@param last integer The line's last byte.
---@param width integer
---@param tight? boolean Whether the space at the end may lie outside the row.
---@return integer to
function M.wrap_end(text, from, last, width, tight)
  local to = math.min(from + width - 1, last)
  if text:sub(from, to + 1):find("[\128-\255]") then
    local used = 0
    to = from - 1
    while to < last do
      local character = text:match("^.[\128-\191]?[\128-\191]?[\128-\191]?", to + 1)
      used = used + math.max(vim.api.nvim_strwidth(character), 1)
      if used > width and to >= from then
        break
      end
      to = to + #character
    end
  end
  local space = to < last and text:sub(from, tight and to + 1 or to):match("^.*%S ()")
  return space and from + space - 2 or to
end

---@param chunks kiwi.Chunk[]
---@param fill? string
---@return kiwi.Row
function M.of(chunks, fill)
  -- Most rows have no spans, and a table for each would slow the garbage collector in a long transcript.
  local text, spans = "", nil
  for _, chunk in ipairs(chunks) do
    local from = #text
    text = text .. M.visible(chunk[1])
    if chunk[2] and #text > from then
      spans = spans or {}
      table.insert(spans, { from, #text, chunk[2] })
    end
  end
  return { text = text, spans = spans, fill = fill }
end

---@param text string
---@param group? string
---@return kiwi.Row
function M.plain(text, group)
  return M.of({ { text, group } })
end

---Adds a line to a block of code, and returns its row.
---@param block kiwi.Code
---@param prefix kiwi.Chunk[]
---@param line string
---@param fill? string
---@return kiwi.Row
function M.code(block, prefix, line, fill)
  local row = M.of(prefix, fill)
  table.insert(block.lines, M.visible(line))
  row.code = { block = block, line = #block.lines, offset = #row.text }
  row.text = row.text .. block.lines[#block.lines]
  return row
end

---@param rows kiwi.Row[]
---@return string[]
function M.texts(rows)
  local texts = {}
  for index, shown in ipairs(rows) do
    texts[index] = shown.text
  end
  return texts
end

---@param count integer
---@param noun string
---@return string
function M.count(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

return M
