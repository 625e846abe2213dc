-- Virtual lines: the side of a hunk that is not in the buffer, a comment, a question.
local code = require("kiwi.ui.draw.code")
local row = require("kiwi.ui.draw.row")
local words = require("kiwi.ui.draw.words")

local M = {}

-- Colouring holds up the editor, and a rename can have hundreds of hunks.
local COLOURED_HUNKS = 40

---@param buf integer
---@return integer columns For text, in the window that shows the buffer.
function M.room(buf)
  local info = vim.fn.getwininfo(vim.fn.win_findbuf(buf)[1] or -1)[1]
  return math.max(info and info.width - info.textoff or vim.o.columns, 2)
end

---@param file kiwi.ReviewedFile
---@param index integer
---@return kiwi.Code
local function block_of(file, index)
  if not file.blocks[index] then
    local hunk, tab = file.hunks[index], (" "):rep(vim.bo[file.buf].tabstop)
    local function shown(line)
      return (row.visible(line):gsub("\t", tab))
    end
    local removed, added = vim.tbl_map(shown, hunk.removed), vim.tbl_map(shown, hunk.added)
    local block = { path = file.proposal.path, lines = file.shows_after and removed or added, spans = {} }
    if index <= COLOURED_HUNKS then
      code.colour(block)
      block.words = select(file.shows_after and 1 or 2, words.changed(removed, added))
    end
    file.blocks[index] = block
  end
  return file.blocks[index]
end

---Virtual lines do not wrap by themselves, and their colour stops where their text does.
---@param result table[] Gets one line or more.
---@param line string
---@param spans kiwi.Span[]
---@param fill? string
---@param width integer
local function wrap(result, line, spans, fill, width)
  -- Each byte's groups, parted by spaces, the topmost last.
  local groups, chunks, used, byte, current = {}, {}, 0, 1, nil
  for _, span in ipairs(spans) do
    for covered = span[1] + 1, span[2] do
      groups[covered] = (groups[covered] or "") .. " " .. span[3]
    end
  end
  local function finish()
    table.insert(result, vim.list_extend(chunks, { { (" "):rep(width - used), fill } }))
    chunks, used = {}, 0
  end
  for character in line:gmatch(".[\128-\191]*") do
    local cells = #character == 1 and 1 or vim.api.nvim_strwidth(character)
    if used + cells > width then
      finish()
    end
    local last = chunks[#chunks]
    if last and current == groups[byte] then
      last[1] = last[1] .. character
    else
      current = groups[byte]
      table.insert(
        chunks,
        { character, vim.split((fill or "") .. (current or ""), " ", { trimempty = true }) }
      )
    end
    used, byte = used + cells, byte + #character
  end
  finish()
end

---@param file kiwi.ReviewedFile
---@param index integer Which hunk.
---@return table[] virt_lines
function M.lines(file, index)
  local block, width, result = block_of(file, index), M.room(assert(file.buf)), {}
  for number, line in ipairs(block.lines) do
    local spans =
      vim.list_extend(vim.list_slice(block.spans[number] or {}), (block.words or {})[number] or {})
    wrap(result, line, spans, file.shows_after and "KiwiRemoved" or "KiwiAdded", width)
  end
  return result
end

---@param rows kiwi.Row[]
---@param buf integer
---@return table[] virt_lines
function M.of_rows(rows, buf)
  local width, result = M.room(buf), {}
  for _, shown in ipairs(rows) do
    wrap(result, (shown.text:gsub("\t", " ")), shown.spans or {}, shown.fill, width)
  end
  return result
end

return M
