-- A buffer's text: reading it, and changing as little of it as possible.
local M = {}

---@diagnostic disable-next-line: deprecated
local diff = vim.text.diff or vim.diff

--- The most lines in a hunk whose old and new lines are paired by likeness, which is slow.
local LINEMATCH = 60
local PIECE_LINES = 500

--- Neovim shows an empty file as one empty line, like a file that holds a newline.
---@param buf integer
---@return boolean
local function is_empty(buf)
  return vim.api.nvim_buf_line_count(buf) == 1
    and vim.api.nvim_buf_call(buf, function()
      return vim.fn.getline(1) == "" and vim.fn.wordcount().bytes == 0
    end)
end

---@param lines string[]
---@return string
local function join(lines)
  return #lines == 0 and "" or table.concat(lines, "\n") .. "\n"
end

---@param buf integer
---@return string[]
function M.lines(buf)
  return is_empty(buf) and {} or vim.api.nvim_buf_get_lines(buf, 0, -1, false)
end

--- Every line, each followed by "\n". The core's RPC client would damage a BOM or invalid UTF-8, and takes
--- quadratic time over one long string, so this is in base64 and in pieces.
---@param buf integer
---@return string[]
function M.body(buf)
  local pieces = {}
  for first = 0, is_empty(buf) and -1 or vim.api.nvim_buf_line_count(buf) - 1, PIECE_LINES do
    local lines = vim.api.nvim_buf_get_lines(buf, first, first + PIECE_LINES, false)
    table.insert(pieces, vim.base64.encode(join(lines)))
  end
  return pieces
end

--- Neovim would write what the file's encoding cannot hold as a question mark, with no error.
---@param buf integer
---@param lines? string[] By default, the buffer's own.
---@return boolean
function M.can_encode(buf, lines)
  local encoding = vim.bo[buf].fileencoding
  if encoding == "" or encoding:match("^utf%-") or encoding:match("^ucs%-4") then
    return true
  end
  local wanted = join(lines or M.lines(buf))
  local encoded = vim.iconv(wanted, "utf-8", encoding)
  return encoded ~= nil and vim.iconv(encoded, encoding, "utf-8") == wanted
end

--- Neovim 0.11 deletes the marks of a line whose text is changed.
---@param change function
local function keeping_marks(change)
  if vim.fn.has("nvim-0.12") == 1 then
    change()
  else
    vim._with({ lockmarks = true }, change)
  end
end

---@param line string
---@param index integer
---@return boolean
local function is_inside_character(line, index)
  local byte = line:byte(index)
  return byte ~= nil and byte >= 0x80 and byte < 0xC0
end

---@param buf integer
---@param row integer
---@param old string
---@param new string
local function change_line(buf, row, old, new)
  local shorter, head, tail = math.min(#old, #new), 0, 0
  while head < shorter and old:byte(head + 1) == new:byte(head + 1) do
    head = head + 1
  end
  while head > 0 and is_inside_character(old, head + 1) do
    head = head - 1
  end
  while tail < shorter - head and old:byte(#old - tail) == new:byte(#new - tail) do
    tail = tail + 1
  end
  while tail > 0 and is_inside_character(old, #old - tail + 1) do
    tail = tail - 1
  end
  if old ~= new then
    keeping_marks(function()
      vim.api.nvim_buf_set_text(buf, row, head, row, #old - tail, { new:sub(head + 1, #new - tail) })
    end)
  end
end

--- Replaces `count` lines from the 0-based `first` on. A line that only changes is kept, and so are the
--- cursors, marks and folds on it.
---@param buf integer
---@param first integer
---@param count integer
---@param new string[]
function M.replace(buf, first, count, new)
  if is_empty(buf) then
    return vim.api.nvim_buf_set_lines(buf, 0, -1, true, new)
  elseif count == 0 or #new == 0 then
    return vim.api.nvim_buf_set_lines(buf, first, first + count, true, new)
  end
  local old = vim.api.nvim_buf_get_lines(buf, first, first + count, true)
  -- Pairing could remove every line before adding one, and an emptied buffer grows a line of its own.
  local pair = count ~= #new and count < vim.api.nvim_buf_line_count(buf)
  local hunks = diff(join(old), join(new), { result_type = "indices", linematch = pair and LINEMATCH or nil })
  ---@cast hunks integer[][]
  for index = #hunks, 1, -1 do
    local old_start, old_count, new_start, new_count = unpack(hunks[index])
    local before = old_count == 0 and old_start or old_start - 1
    local paired = math.min(old_count, new_count)
    if old_count ~= new_count then
      local added = vim.list_slice(new, new_start + paired, new_start + new_count - 1)
      vim.api.nvim_buf_set_lines(buf, first + before + paired, first + before + old_count, true, added)
    end
    for offset = paired - 1, 0, -1 do
      change_line(buf, first + before + offset, old[old_start + offset], new[new_start + offset])
    end
  end
end

return M
