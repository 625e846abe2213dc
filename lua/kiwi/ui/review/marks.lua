-- Draws hunks in a buffer with extmarks, which leave its text alone and move with the user's typing.
local keys = require("kiwi.ui.keys")
local reviewed = require("kiwi.ui.review.file")
local row = require("kiwi.ui.draw.row")
local virtual = require("kiwi.ui.review.virtual")

local M = {}

local namespace = vim.api.nvim_create_namespace("kiwi.review")
---@diagnostic disable-next-line: deprecated, undefined-field
local diff = vim.text.diff or vim.diff

local FATES = { accepted = { "✓ accepted", "KiwiDone" }, rejected = { "✗ rejected", "KiwiError" } }

---Where each line of the text that the hunks refer to is now, as the user may have typed since.
---@param file kiwi.ReviewedFile
---@return fun(line: integer): integer
local function locator(file)
  local base = reviewed.lines(file.shows_after and file.proposal.after or file.proposal.before)
  local now = vim.api.nvim_buf_get_lines(file.buf, 0, -1, false)
  local changes =
    diff(table.concat(base, "\n") .. "\n", table.concat(now, "\n") .. "\n", { result_type = "indices" })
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
---@param total integer
---@return kiwi.Chunk[]
local function label(file, index, total)
  local kind = file.proposal.kind
  local what = kind == "edit" and "" or ("%s %s  "):format(kind, row.visible(file.proposal.label))
  local chunks = { { ("Kiwi %d/%d  %s"):format(file.first + index, total, what), "KiwiWaiting" } }
  local fate = reviewed.rewritten(file) and { "✓ rewritten", "KiwiDone" } or FATES[file.fates[index]]
  return vim.list_extend(chunks, fate and { fate } or keys.hints(vim.list_slice(keys.review, 1, 4), file.buf))
end

---@param file kiwi.ReviewedFile
---@param index integer
---@param line integer 1-based, where the hunk starts in the buffer.
---@param total integer
---@return integer mark
local function draw_hunk(file, index, line, total)
  local hunk, buf, fate = file.hunks[index], assert(file.buf), file.fates[index]
  local count = vim.api.nvim_buf_line_count(buf)
  local present = #(file.shows_after and hunk.added or hunk.removed)
  local first = math.max(0, math.min(line, count) - 1)
  local last = math.min(first + math.max(present, 1), count) - 1
  local above, below = { label(file, index, total) }, {}
  if file.shows_after and fate ~= "accepted" then
    vim.list_extend(above, virtual.lines(file, index))
  elseif not file.shows_after and fate ~= "rejected" then
    vim.list_extend(present > 0 and below or above, virtual.lines(file, index))
  end
  -- Lines added at the end of the file, or to an empty one, have no line to stand above.
  local at_end = present == 0 and (line > count or vim.api.nvim_buf_get_offset(buf, count) <= 1)
  local mark = vim.api.nvim_buf_set_extmark(
    buf,
    namespace,
    first,
    0,
    { virt_lines = above, virt_lines_above = not at_end }
  )
  if present > 0 and fate ~= (file.shows_after and "accepted" or "rejected") then
    local fill = file.shows_after and "KiwiAdded" or "KiwiRemoved"
    local range = { end_row = last + 1, hl_group = fill, hl_eol = true, strict = false }
    vim.api.nvim_buf_set_extmark(buf, namespace, first, 0, range)
    vim.api.nvim_buf_set_extmark(buf, namespace, last, 0, { virt_lines = below })
  end
  return mark
end

---Neovim does not scroll to virtual lines above the first line by itself.
---@param win integer
local function show_top(win)
  vim.api.nvim_win_call(win, function()
    local fill = vim.fn.line("w0") == 1 and vim.api.nvim_win_text_height(win, { end_row = 0 }).fill or 0
    if fill > 0 then
      vim.fn.winrestview({ topfill = fill })
    end
  end)
end

---@param file kiwi.ReviewedFile
function M.clear(file)
  if file.buf and vim.api.nvim_buf_is_valid(file.buf) then
    vim.api.nvim_buf_clear_namespace(file.buf, namespace, 0, -1)
    for _, win in ipairs(vim.fn.win_findbuf(file.buf)) do
      -- The room for virtual lines at the top would stay, as filler.
      vim.api.nvim_win_call(win, function()
        vim.fn.winrestview(vim.wo.diff and vim.empty_dict() or { topfill = 0 })
      end)
    end
  end
end

---@param file kiwi.ReviewedFile
---@param total integer The number of hunks in all files.
function M.draw(file, total)
  M.clear(file)
  local locate = locator(file)
  for index, hunk in ipairs(file.hunks) do
    file.marks[index] =
      draw_hunk(file, index, locate(file.shows_after and hunk.newStart or hunk.oldStart), total)
  end
  for _, win in ipairs(vim.fn.win_findbuf(file.buf)) do
    show_top(win)
  end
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
