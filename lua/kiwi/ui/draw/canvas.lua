-- Read-only buffers of rows. Only rows on screen are coloured, so cost does not depend on length.
local code = require("kiwi.ui.draw.code")
local markdown = require("kiwi.ui.draw.markdown")
local row = require("kiwi.ui.draw.row")
require("kiwi.ui.draw.highlights")

local M = {}

local namespace = vim.api.nvim_create_namespace("kiwi.canvas")

---@type table<integer, fun(line: integer): kiwi.Row?>
local sources = {}

---@param buf integer
---@param line integer 0-based.
---@param spans kiwi.Span[]
---@param offset integer
local function paint_spans(buf, line, spans, offset)
  for _, span in ipairs(spans) do
    vim.api.nvim_buf_set_extmark(buf, namespace, line, span[1] + offset, {
      end_col = span[2] + offset,
      hl_group = span[3],
      conceal = span.conceal,
      priority = 110,
      ephemeral = true,
      strict = false,
    })
  end
end

---Buffers cannot be changed during a redraw, and colouring may need one.
---@param buf integer
---@param block kiwi.Code
local function colour_soon(buf, block)
  block.spans = {}
  vim.schedule(function()
    code.colour(block)
    if vim.api.nvim_buf_is_loaded(buf) then
      vim.api.nvim__redraw({ buf = buf, valid = false, flush = false })
    end
  end)
end

---@param buf integer
---@param line integer 0-based.
---@param drawn kiwi.Row
local function paint(buf, line, drawn)
  if drawn.fill then
    local whole =
      { end_row = line + 1, hl_group = drawn.fill, hl_eol = true, priority = 100, ephemeral = true }
    vim.api.nvim_buf_set_extmark(buf, namespace, line, 0, whole)
  end
  if drawn.label then
    local label = { { drawn.label .. " ", { "KiwiCode", "KiwiMuted" } } }
    local beside = { virt_text = label, virt_text_pos = "right_align", ephemeral = true }
    vim.api.nvim_buf_set_extmark(buf, namespace, line, 0, beside)
  end
  if drawn.markdown then
    drawn.spans = drawn.spans or {}
    for _, span in ipairs(markdown.spans(drawn.text:sub(drawn.markdown + 1))) do
      span[1], span[2] = span[1] + drawn.markdown, span[2] + drawn.markdown
      table.insert(drawn.spans, span)
    end
    drawn.markdown = nil
  end
  paint_spans(buf, line, drawn.spans or {}, 0)
  local block = drawn.code and drawn.code.block
  if block and block.words then
    paint_spans(buf, line, block.words[drawn.code.line] or {}, drawn.code.offset)
  end
  if block and block.spans then
    paint_spans(buf, line, block.spans[drawn.code.line] or {}, drawn.code.offset)
  elseif block and not block.growing then
    colour_soon(buf, block)
  end
end

vim.api.nvim_set_decoration_provider(namespace, {
  on_win = function(_, _, buf)
    return sources[buf] ~= nil
  end,
  on_line = function(_, _, buf, line)
    local drawn = sources[buf](line + 1)
    if drawn then
      paint(buf, line, drawn)
    end
  end,
})

---@param source fun(line: integer): kiwi.Row? The row at a 1-based line.
---@return integer buf
function M.create(source)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].undolevels = -1
  vim.bo[buf].modifiable = false
  vim.bo[buf].tabstop = 4
  -- Wrapped lines hang under the text of a list item, a diff line, a prompt or a tool call.
  vim.bo[buf].formatlistpat = [[^\s*\(\d\+ [-+ ]\|\d\+[.)]\|[-*+❯✓✗▸◦⊘?]\) ]]
  sources[buf] = source
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buf,
    callback = function()
      sources[buf] = nil
    end,
  })
  return buf
end

---@param buf integer
---@param from integer 0-based.
---@param to integer Exclusive.
---@param lines string[]
function M.write(buf, from, to, lines)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, from, to, false, lines)
  vim.bo[buf].modifiable = false
end

---A buffer that shows these rows and goes with its window.
---@param rows kiwi.Row[]
---@return integer buf
function M.fixed(rows)
  local buf = M.create(function(line)
    return rows[line]
  end)
  vim.bo[buf].bufhidden = "wipe"
  M.write(buf, 0, -1, row.texts(rows))
  return buf
end

return M
