-- How an inline edit shows at its region.
local card = require("kiwi.ui.request.card")
local diff = require("kiwi.ui.draw.diff")
local keys = require("kiwi.ui.keys")
local row = require("kiwi.ui.draw.row")
local virtual = require("kiwi.ui.review.virtual")

local M = {}

local namespace = vim.api.nvim_create_namespace("kiwi.inline")

local REPLY_LINES, LONGEST_LABEL = 12, 40
local SIGNS = {
  working = { "▸ ", "KiwiRunning" },
  waiting = { "? ", "KiwiWaiting" },
  done = { "✓ ", "KiwiDone" },
  failed = { "✗ ", "KiwiError" },
}

---Where the region is now, as the user may have typed since.
---@param edit kiwi.Edit
---@return integer first
---@return integer last
function M.range(edit)
  local loaded = edit.marks[1] and vim.api.nvim_buf_is_loaded(edit.buf)
  local at = loaded
    and vim.api.nvim_buf_get_extmark_by_id(edit.buf, namespace, edit.marks[1], { details = true })
  if at and at[3] then
    local count = vim.api.nvim_buf_line_count(edit.buf)
    edit.first = math.min(at[1] + 1, count)
    edit.last = math.min(math.max(at[3].end_row + (at[3].end_col > 0 and 1 or 0), edit.first), count)
  end
  return edit.first, edit.last
end

---@param edit kiwi.Edit
function M.clear(edit)
  for _, mark in ipairs(vim.api.nvim_buf_is_valid(edit.buf) and edit.marks or {}) do
    vim.api.nvim_buf_del_extmark(edit.buf, namespace, mark)
  end
  edit.marks = {}
end

---@param text string
---@return string
local function short(text)
  local line = row.visible(text:match("^[^\n]*"))
  local start = vim.fn.strcharpart(line, 0, LONGEST_LABEL)
  return start == line and line or start .. "…"
end

---@param hints { [1]: string, [2]: string }[]
---@return kiwi.Row
local function hint_row(hints)
  vim.list_extend(hints, { { "edit", "refine" }, { "to-chat", "move to the chat" } })
  return row.of({ { "  " }, unpack(keys.hints(hints)) })
end

---What stands below the region: a question, the other files that would change, or the last words.
---@param edit kiwi.Edit
---@return kiwi.Row[]
local function rows_below(edit)
  local request, rows = edit.request, {}
  if request and request.files then
    local path = vim.api.nvim_buf_get_name(edit.buf)
    if #request.files > 1 or request.files[1].path ~= path then
      rows =
        { row.plain("  " .. request.reason, "KiwiMuted"), unpack(vim.tbl_map(diff.heading, request.files)) }
    end
    table.insert(rows, hint_row({ { "yes", "accept all" }, { "no", "discard" } }))
  elseif request then
    local words = request.brief or request
    rows = { row.of({ SIGNS.waiting, { words.title, "KiwiStrong" } }, "KiwiRequest") }
    rows[2] = words.reason and row.plain("  " .. words.reason, "KiwiMuted")
    vim.list_extend(rows, card.subject(request))
    table.insert(
      rows,
      hint_row({ { "yes", request.kind == "approve" and "yes" or "answer" }, { "no", "no" } })
    )
  elseif edit.state ~= "working" then
    local lines = row.split(edit.note)
    for index = 1, math.min(#lines, REPLY_LINES) do
      rows[index] =
        row.of({ { "  " .. lines[index], edit.state == "failed" and "KiwiError" or nil } }, "KiwiCode")
    end
    if #lines > REPLY_LINES then
      table.insert(rows, row.plain("  ⋯ " .. row.count(#lines - REPLY_LINES, "more line"), "KiwiMuted"))
    end
    table.insert(rows, hint_row({ { "no", "dismiss" } }))
  end
  return rows
end

---@param edit kiwi.Edit
function M.draw(edit)
  if not vim.api.nvim_buf_is_loaded(edit.buf) then
    return
  end
  local first, last = M.range(edit)
  M.clear(edit)
  local working = edit.state == "working"
  local doing = working and edit.note ~= "" and "  " .. short(edit.note) or ""
  edit.marks = {
    vim.api.nvim_buf_set_extmark(edit.buf, namespace, first - 1, 0, {
      end_row = last,
      hl_group = working and "KiwiRegion" or nil,
      hl_eol = true,
      priority = 90,
      virt_text = { SIGNS[edit.state], { short(edit.text) .. doing, "KiwiMuted" } },
      hl_mode = "combine",
      strict = false,
    }),
    vim.api.nvim_buf_set_extmark(edit.buf, namespace, last - 1, vim.v.maxcol, {
      virt_lines = virtual.of_rows(rows_below(edit), edit.buf),
      strict = false,
    }),
  }
end

---Whether all that stands below the region is on screen, or as much as the window holds.
---@param edit kiwi.Edit
---@return boolean
function M.in_view(edit)
  local _, last = M.range(edit)
  local win = vim.api.nvim_get_current_buf() == edit.buf and vim.fn.win_getid() or vim.fn.bufwinid(edit.buf)
  local at = win ~= -1 and vim.fn.screenpos(win, last, 1).row or 0
  if at == 0 then
    return false
  end
  local info = vim.fn.getwininfo(win)[1]
  local room = info.winrow + info.winbar + info.height - 1 - at
  return room >= #virtual.of_rows(rows_below(edit), edit.buf)
end

return M
