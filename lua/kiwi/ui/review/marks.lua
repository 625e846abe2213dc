-- Draws hunks in a buffer with extmarks, which leave its text alone and move with the user's typing.
local check = require("kiwi.ui.request.check")
local keys = require("kiwi.ui.keys")
local reviewed = require("kiwi.ui.review.file")
local row = require("kiwi.ui.draw.row")
local virtual = require("kiwi.ui.review.virtual")
local windows = require("kiwi.ui.windows")
local words = require("kiwi.ui.draw.words")

local M = {}

local namespace = vim.api.nvim_create_namespace("kiwi.review")

local FATES = { accepted = { "✓ accepted", "KiwiDone" }, rejected = { "✗ rejected", "KiwiError" } }

---Where each line of the text that the hunks refer to is now, as the user may have typed since.
---@param file kiwi.ReviewedFile
---@return fun(line: integer): integer
local function locator(file)
  local base = reviewed.lines(file.shows_after and file.proposal.after or file.proposal.before)
  local now = vim.api.nvim_buf_get_lines(file.buf, 0, -1, false)
  local changes =
    words.diff(table.concat(base, "\n") .. "\n", table.concat(now, "\n") .. "\n", { result_type = "indices" })
  return function(line)
    local shift = 0
    for _, change in
      ipairs(changes --[[@as integer[][] ]])
    do
      local start, removed, _, added = unpack(change)
      if start + math.max(removed, 1) <= line then
        shift = shift + added - removed
      end
    end
    return line + shift
  end
end

---@param file kiwi.ReviewedFile
---@param index integer
---@return kiwi.Chunk[]
local function label(file, index)
  local kind = file.proposal.kind
  local what = kind == "edit" and "" or ("%s %s  "):format(kind, row.visible(file.proposal.label))
  local chunks = { { ("Kiwi %d/%d  %s"):format(file.first + index, file.total, what), "KiwiWaiting" } }
  local fate = reviewed.rewritten(file) and { "✓ rewritten", "KiwiDone" } or FATES[file.fates[index]]
  if fate then
    return vim.list_extend(chunks, { fate })
  end
  local hints =
    { { "accept", "accept" }, { "reject", "reject" }, { "again", "again" }, { "next-hunk", "next" } }
  vim.list_extend(hints, { { "comment", "comment" }, { "side-by-side", "side by side" } })
  local shown = keys.hints(hints, file.buf)
  local left = virtual.room(file.buf) - vim.fn.strdisplaywidth(chunks[1][1])
  -- A hint that the window's edge would cut is left out whole.
  for at = 1, #shown, 2 do
    left = left - vim.fn.strdisplaywidth(shown[at][1] .. shown[at + 1][1])
    if left >= 0 then
      vim.list_extend(chunks, shown, at, at + 1)
    end
  end
  return chunks
end

---@param file kiwi.ReviewedFile
---@param line integer 0-based.
---@param column integer
---@param options vim.api.keyset.set_extmark
---@return integer mark
local function set(file, line, column, options)
  options.strict = false
  table.insert(file.extmarks, vim.api.nvim_buf_set_extmark(file.buf, namespace, line, column, options))
  return file.extmarks[#file.extmarks]
end

---@param file kiwi.ReviewedFile
---@param hunk kiwi.Hunk
---@param first integer 0-based, where the hunk starts in the buffer.
local function mark_words(file, hunk, first)
  local lines = file.shows_after and hunk.added or hunk.removed
  local changed = select(file.shows_after and 2 or 1, words.changed(hunk.removed, hunk.added))
  for number, spans in pairs(changed) do
    local line = first + number - 1
    if vim.api.nvim_buf_get_lines(file.buf, line, line + 1, false)[1] == lines[number] then
      for _, span in ipairs(spans) do
        set(file, line, span[1], { end_col = span[2], hl_group = span[3], priority = 5000 })
      end
    end
  end
end

---@param file kiwi.ReviewedFile
---@param index integer
---@param line integer 1-based, where the hunk starts in the buffer.
---@return integer mark
local function draw_hunk(file, index, line)
  local hunk, buf, fate = file.hunks[index], assert(file.buf), file.fates[index]
  local count = vim.api.nvim_buf_line_count(buf)
  local present = #(file.shows_after and hunk.added or hunk.removed)
  local first = math.max(0, math.min(line, count) - 1)
  local last = math.min(first + math.max(present, 1), count) - 1
  local above, below = { label(file, index) }, {}
  if file.shows_after and fate ~= "accepted" then
    vim.list_extend(above, virtual.lines(file, index))
  elseif not file.shows_after and fate ~= "rejected" then
    vim.list_extend(present > 0 and below or above, virtual.lines(file, index))
    vim.list_extend(present > 0 and below or above, virtual.of_rows(check.at_hunk(file, index), buf))
  end
  -- Lines added at the end of the file, or to an empty one, have no line to stand above.
  local at_end = present == 0 and (line > count or vim.api.nvim_buf_get_offset(buf, count) <= 1)
  local mark = set(file, first, 0, { virt_lines = above, virt_lines_above = not at_end })
  if present > 0 and fate ~= (file.shows_after and "accepted" or "rejected") then
    local fill = file.shows_after and "KiwiAdded" or "KiwiRemoved"
    set(file, first, 0, { end_row = last + 1, hl_group = fill, hl_eol = true })
    set(file, last, 0, { virt_lines = below })
    mark_words(file, hunk, first)
  end
  return mark
end

---Neovim does not scroll to the virtual lines above a window's top line by itself.
---@param win integer
function M.show_top(win)
  vim.api.nvim_win_call(win, function()
    local top = vim.fn.line("w0") - 1
    local fill = vim.api.nvim_win_text_height(win, { start_row = top, end_row = top }).fill
    if fill > 0 then
      vim.fn.winrestview({ topfill = math.min(fill, vim.fn.winheight(0) - 1) })
    end
  end)
end

---@param file kiwi.ReviewedFile
function M.clear(file)
  if file.buf and vim.api.nvim_buf_is_valid(file.buf) then
    for _, mark in ipairs(file.extmarks) do
      vim.api.nvim_buf_del_extmark(file.buf, namespace, mark)
    end
    for _, win in ipairs(vim.fn.win_findbuf(file.buf)) do
      if not vim.wo[win].diff then
        -- The room for virtual lines at the top would stay, as filler.
        vim.api.nvim_win_call(win, function()
          vim.fn.winrestview({ topfill = 0 })
        end)
        M.show_top(win)
      end
    end
  end
  file.extmarks = {}
end

---@param file kiwi.ReviewedFile
function M.draw(file)
  if not reviewed.drawn(file) then
    return
  end
  M.clear(file)
  local locate = locator(file)
  for index, hunk in ipairs(file.hunks) do
    file.marks[index] = draw_hunk(file, index, locate(file.shows_after and hunk.newStart or hunk.oldStart))
  end
  vim.iter(vim.fn.win_findbuf(file.buf)):each(M.show_top)
end

---Scrolls the current window to show as much of the hunk at the cursor as fits, from its label on.
---@param file kiwi.ReviewedFile
---@param index integer
function M.centre(file, index)
  local first, last = M.range(file, index)
  local lines = { start_row = first - 1, end_row = math.min(last + 1, vim.fn.line("$")) - 1 }
  local tall = vim.api.nvim_win_text_height(0, lines).all > vim.fn.winheight(0) / 2
  vim.cmd(tall and "normal! zt" or "normal! zz")
  M.show_top(vim.api.nvim_get_current_win())
end

---@param file kiwi.ReviewedFile
---@return boolean
function M.in_view(file)
  for index in ipairs(file.hunks) do
    if windows.in_view(file.buf, M.range(file, index)) then
      return true
    end
  end
  return false
end

---@param file kiwi.ReviewedFile
---@param index integer
---@return integer first
---@return integer last
function M.range(file, index)
  local hunk = file.hunks[index]
  local position = vim.api.nvim_buf_get_extmark_by_id(file.buf, namespace, file.marks[index], {})
  local first = math.min((position[1] or 0) + 1, vim.api.nvim_buf_line_count(file.buf))
  return first, first + math.max(#(file.shows_after and hunk.added or hunk.removed), 1) - 1
end

return M
