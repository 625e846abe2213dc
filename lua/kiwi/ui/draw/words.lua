-- Which words of a hunk changed.
local M = {}

---@diagnostic disable-next-line: deprecated, undefined-field
M.diff = vim.text.diff or vim.diff

-- Comparing holds up the editor, and in a long hunk single words tell little.
local MOST_BYTES = 4000
local LEAST_SHARED = 0.3

---@alias kiwi.Word { line: integer, from: integer, to: integer }

---@param lines string[]
---@return kiwi.Word[] words
---@return string text One word to a line.
---@return integer bytes Of all the words.
local function split(lines)
  local words, texts, bytes = {}, {}, 0
  for number, line in ipairs(lines) do
    local from = line:find("%S")
    while from do
      local to = select(2, line:find("^[%w_\128-\255]+", from)) or from
      table.insert(words, { line = number, from = from - 1, to = to })
      table.insert(texts, line:sub(from, to) .. "\n")
      bytes, from = bytes + to - from + 1, line:find("%S", to + 1)
    end
  end
  return words, table.concat(texts), bytes
end

---@param spans table<integer, kiwi.Span[]>
---@param words kiwi.Word[]
---@param first integer
---@param count integer
---@param group string
---@return integer bytes
local function mark(spans, words, first, count, group)
  local bytes = 0
  for index = first, first + count - 1 do
    local word = words[index]
    spans[word.line] = spans[word.line] or {}
    local on_line = spans[word.line]
    if index > first and words[index - 1].line == word.line then
      on_line[#on_line][2] = word.to
    else
      table.insert(on_line, { word.from, word.to, group })
    end
    bytes = bytes + word.to - word.from
  end
  return bytes
end

---Nothing is marked where the two sides have little in common.
---@param removed string[]
---@param added string[]
---@return table<integer, kiwi.Span[]> removed By line.
---@return table<integer, kiwi.Span[]> added
function M.changed(removed, added)
  if #removed == 0 or #added == 0 or #table.concat(removed) + #table.concat(added) > MOST_BYTES then
    return {}, {}
  end
  local old, old_text, old_bytes = split(removed)
  local new, new_text, new_bytes = split(added)
  local old_spans, new_spans, shared = {}, {}, old_bytes
  local changes = M.diff(old_text, new_text, { result_type = "indices" }) --[[@as integer[][] ]]
  for _, change in ipairs(changes) do
    shared = shared - mark(old_spans, old, change[1], change[2], "KiwiRemovedWord")
    mark(new_spans, new, change[3], change[4], "KiwiAddedWord")
  end
  if shared < LEAST_SHARED * math.min(old_bytes, new_bytes) then
    return {}, {}
  end
  return old_spans, new_spans
end

return M
