-- How the language servers' verdict on a proposal looks, on its card and at its hunks.
local row = require("kiwi.ui.draw.row")

local M = {}

local LOOKS = {
  running = { "… ", "KiwiMuted" },
  passed = { "✓ ", "KiwiDone" },
  failed = { "✗ ", "KiwiError" },
  unchecked = { "- ", "KiwiMuted" },
}
local GROUPS = { error = "KiwiError", warning = "KiwiWaiting" }

---@param problem kiwi.Problem
---@param place string
---@return kiwi.Row
function M.problem(problem, place)
  return row.of({
    { place, "KiwiMuted" },
    { problem.severity .. ": " .. problem.message, GROUPS[problem.severity] },
  })
end

---@param check kiwi.Check
---@param margin string
---@return kiwi.Row
function M.line(check, margin)
  local sign, group = unpack(LOOKS[check.state] or LOOKS.unchecked)
  return row.plain(margin .. sign .. check.line, group)
end

---@param request kiwi.Request
---@return kiwi.Row[]
function M.rows(request)
  local rows, check = {}, request.check
  for _, note in ipairs(request.notes or {}) do
    table.insert(rows, row.plain("  ! " .. note, "KiwiWaiting"))
  end
  if check then
    table.insert(rows, M.line(check, "  "))
    for _, problem in ipairs(check.problems) do
      table.insert(rows, M.problem(problem, ("    %s:%d "):format(problem.label, problem.line)))
    end
  end
  return rows
end

--- The problems of a file that are nearer to this hunk than to any other.
---@param file kiwi.ReviewedFile
---@param index integer
---@return kiwi.Row[]
function M.at_hunk(file, index)
  local function nearest(line)
    local best, least = 1, math.huge
    for number, hunk in ipairs(file.hunks) do
      local distance = math.max(hunk.newStart - line, line - (hunk.newStart + #hunk.added - 1), 0)
      if distance < least then
        best, least = number, distance
      end
    end
    return best
  end
  local rows = {}
  for _, problem in ipairs(file.problems or {}) do
    rows[#rows + 1] = nearest(problem.line) == index
        and M.problem(problem, ("line %d: "):format(problem.line))
      or nil
  end
  return rows
end

return M
