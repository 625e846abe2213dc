-- How a transcript item looks.
local diff = require("kiwi.ui.draw.diff")
local markdown = require("kiwi.ui.draw.markdown")
local row = require("kiwi.ui.draw.row")

local M = {}

local LIVE_LINES, FAILURE_LINES, DIFF_LINES = 6, 3, 10
local LONGEST_PREVIEW = 240

---@type table<string, kiwi.Chunk>
local SIGNS = {
  running = { "▸ ", "KiwiRunning" },
  done = { "✓ ", "KiwiDone" },
  failed = { "✗ ", "KiwiError" },
  refused = { "⊘ ", "KiwiWaiting" },
}

---@param item kiwi.Item
---@return boolean
function M.folds(item)
  return item.kind == "tool" or item.kind == "thinking"
end

---Whether an entry's rows end with one for each line of its body.
---@param entry kiwi.Entry
---@return boolean
function M.shows_body(entry)
  return entry.open or not M.folds(entry.item)
end

---@param entry kiwi.Entry
---@param index integer Which line of the body.
---@param previous? kiwi.Row The row before it.
---@return kiwi.Row
function M.body_row(entry, index, previous)
  local item, line = entry.item, entry.lines[index]
  local fence = index > 1 and previous and previous.fence or nil
  if M.folds(item) then
    return row.plain("  " .. line, "KiwiMuted")
  elseif item.kind == "error" then
    local leads = index == 1 and item.title == ""
    return row.plain((leads and "✗ " or "  ") .. line, item.title == "" and "KiwiError" or nil)
  elseif item.kind == "user" then
    return markdown.row(index == 1 and { "❯ ", "KiwiAccent" } or { "  " }, line, fence, "KiwiPrompt")
  end
  -- A notice of one line is an aside. A longer one is a command's output, which is there to be read.
  local aside = item.kind == "notice" and index == 1 and #entry.lines == 1 and item.title == ""
  return markdown.row({ "" }, line, fence, aside and "KiwiMuted" or nil)
end

---@param item kiwi.Item
---@return kiwi.Row?
local function heading(item)
  local summary = { item.summary and "  " .. item.summary or "", "KiwiMuted" }
  if item.kind == "thinking" or (item.kind == "tool" and item.state == "waiting") then
    local sign = item.state == "running" and SIGNS.running or { "◦ ", "KiwiMuted" }
    return row.of({ sign, { item.title, "KiwiMuted" }, summary })
  elseif item.kind == "tool" then
    local verb, rest = item.title:match("^(%S*)(.*)$")
    return row.of({ SIGNS[item.state], { verb, "KiwiStrong" }, { rest }, summary })
  elseif item.title == "" then
    return nil
  elseif item.kind == "error" then
    return row.of({ SIGNS.failed, { item.title, "KiwiError" }, summary })
  end
  return row.of({ { item.title, item.kind == "user" and "KiwiMuted" or "KiwiHeading" }, summary })
end

---Whether the summary is the start of the body, so that a preview would say it twice.
---@param entry kiwi.Entry
---@return boolean
local function summed_up(entry)
  local summary = entry.item.summary
  return summary ~= nil and vim.startswith(entry.lines[1] or "", summary:sub(1, 20))
end

---What shows under a folded tool call: its latest output, why it failed, or the start of its diff.
---@param entry kiwi.Entry
---@return kiwi.Row[]
local function preview(entry)
  local item, lines = entry.item, entry.lines
  local rows, first, last = {}, 1, 0
  if item.state == "running" then
    last = lines[#lines] == "" and #lines - 1 or #lines
    first = math.max(1, last - LIVE_LINES + 1)
  elseif item.state == "failed" and not summed_up(entry) then
    first, last = math.max(1, #lines - FAILURE_LINES + 1), #lines
  elseif item.state == "done" and item.diff then
    rows = diff.rows(item.diff, true)
    if #rows > DIFF_LINES + 1 then
      local more = row.plain(("  ⋯ %d more lines"):format(#rows - DIFF_LINES), "KiwiMuted")
      rows = vim.list_extend(vim.list_slice(rows, 1, DIFF_LINES), { more })
    end
  end
  for index = first, last do
    local line = row.visible(lines[index])
    local short = #line > LONGEST_PREVIEW and vim.fn.strcharpart(line, 0, LONGEST_PREVIEW) or line
    table.insert(rows, row.plain("  " .. short .. (short == line and "" or " ⋯"), "KiwiMuted"))
  end
  return rows
end

---@param entry kiwi.Entry
---@param before? kiwi.Item The item above.
---@return kiwi.Row[]
function M.rows(entry, before)
  local item, rows = entry.item, {}
  if before and not (M.folds(before) and M.folds(item)) then
    table.insert(rows, row.plain(""))
  end
  rows[#rows + 1] = heading(item)
  if not M.shows_body(entry) then
    return item.kind == "tool" and vim.list_extend(rows, preview(entry)) or rows
  end
  vim.list_extend(rows, diff.rows(item.diff or {}))
  for index = 1, #entry.lines do
    table.insert(rows, M.body_row(entry, index, rows[#rows]))
  end
  return rows
end

return M
