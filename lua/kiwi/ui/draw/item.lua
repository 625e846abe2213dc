-- How a transcript item looks.
local diff = require("kiwi.ui.draw.diff")
local row = require("kiwi.ui.draw.row")

local M = {}

local LIVE_LINES, RESULT_LINES, SEARCHED_LINES, DIFF_LINES = 6, 3, 15, 10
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

---@param item kiwi.Item
---@return kiwi.Row?
local function heading(item)
  local summary = { item.summary and "  " .. item.summary or "", "KiwiMuted" }
  if item.kind == "thinking" then
    local sign = item.state == "running" and SIGNS.running or { "◦ ", "KiwiMuted" }
    return row.of({ sign, { item.title, "KiwiMuted" }, summary })
  elseif item.kind == "tool" then
    local verb, rest = item.title:match("^(%S*)(.*)$")
    return row.of({ SIGNS[item.state], { verb, "KiwiStrong" }, { rest }, summary })
  elseif item.isQueued then
    local hint = "Queued: Up in the input takes it back"
    return row.plain(item.title == "" and hint or item.title .. ". " .. hint, "KiwiMuted")
  elseif item.title == "" then
    return nil
  elseif item.kind == "error" then
    return row.of({ SIGNS.failed, { item.title, "KiwiError" }, summary })
  end
  return row.of({ { item.title, item.kind == "user" and "KiwiMuted" or "KiwiHeading" }, summary })
end

---How a command's output ends: with the counts of a test run, or else with its last lines.
---@param lines string[]
---@return string[]
local function result_of(lines)
  local ending = vim.tbl_filter(function(line)
    return line:find("%S") and line ~= "(no output)"
  end, vim.list_slice(lines, math.max(1, #lines - SEARCHED_LINES + 1)))
  local counts = vim.tbl_filter(function(line)
    return vim.iter({ "%d pass", "%d fail", "^%S* ?pass %d", "^%S* ?fail %d" }):any(function(pattern)
      return line:find(pattern) ~= nil
    end)
  end, ending)
  local shown = #counts > 0 and counts or ending
  return vim.list_slice(shown, math.max(1, #shown - RESULT_LINES + 1))
end

---The start of what a folded tool call changed.
---@param item kiwi.Item
---@return kiwi.Row[]
local function changes(item)
  local files = item.diff or {}
  local rows = diff.rows(files, true)
  if #files == 1 and not vim.endswith(item.title, " " .. files[1].label) then
    table.insert(rows, 1, diff.heading(files[1]))
  end
  local more = row.plain(("  ⋯ %d more lines"):format(#rows - DIFF_LINES), "KiwiMuted")
  return #rows > DIFF_LINES + 1 and vim.list_extend(vim.list_slice(rows, 1, DIFF_LINES), { more }) or rows
end

---What shows under a folded tool call: its latest output, its result, or why it failed.
---@param item kiwi.Item
---@return kiwi.Row[]
local function preview(item)
  if item.state == "refused" or item.body == "" or (item.state == "done" and not item.isCommand) then
    return {}
  end
  local lines = row.split((item.body:gsub("\n$", "")))
  if item.state == "running" then
    lines = vim.list_slice(lines, math.max(1, #lines - LIVE_LINES + 1))
  elseif item.summary and not item.isCommand and vim.startswith(lines[1], item.summary:sub(1, 20)) then
    -- The summary has said it.
    return {}
  else
    lines[#lines] = not lines[#lines]:find("^%[exit code %d+%]$") and lines[#lines] or nil
    lines = result_of(lines)
  end
  return vim.tbl_map(function(whole)
    local line = row.visible(whole)
    local short = #line > LONGEST_PREVIEW and vim.fn.strcharpart(line, 0, LONGEST_PREVIEW) or line
    return row.plain("  " .. short .. (short == line and "" or " ⋯"), "KiwiMuted")
  end, lines)
end

---All of an item but its body.
---@param item kiwi.Item
---@param open? boolean Unfolded.
---@param before? kiwi.Item The item above.
---@return kiwi.Row[] rows
---@return boolean shows_body
function M.head(item, open, before)
  local rows = {}
  if item.kind == "tool" and item.state == "waiting" then
    -- Its request says the same, and more.
    return rows, false
  elseif before and not (M.folds(before) and M.folds(item)) then
    table.insert(rows, row.plain(""))
  end
  rows[#rows + 1] = heading(item)
  if M.folds(item) and not open then
    return item.kind == "tool" and vim.list_extend(vim.list_extend(rows, preview(item)), changes(item))
      or rows,
      false
  end
  return vim.list_extend(rows, diff.rows(item.diff or {})), true
end

return M
