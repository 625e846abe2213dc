local row = require("kiwi.ui.draw.row")
local words = require("kiwi.ui.draw.words")

local M = {}

local MARKED_HUNKS = 40
local KINDS = { create = "new file", delete = "deleted", rename = "renamed" }
local SIGNS = { context = { "  " }, removed = { "- ", "KiwiRemovedSign" }, added = { "+ ", "KiwiAddedSign" } }
local FILLS = { removed = "KiwiRemoved", added = "KiwiAdded" }

---@param file kiwi.FileDiff
---@return kiwi.Row
function M.heading(file)
  local added, removed = 0, 0
  for _, hunk in ipairs(file.hunks) do
    added, removed = added + #hunk.added, removed + #hunk.removed
  end
  local heading = row.of({
    { "  " .. file.label, "KiwiStrong" },
    { KINDS[file.kind] and "  " .. KINDS[file.kind] or "", "KiwiMuted" },
    { added > 0 and "  +" .. added or "", "KiwiAddedSign" },
    { removed > 0 and (added > 0 and " -" or "  -") .. removed or "", "KiwiRemovedSign" },
  })
  heading.target = { path = file.path, line = file.hunks[1] and file.hunks[1].newStart or 1 }
  return heading
end

---@param rows kiwi.Row[]
---@param file kiwi.FileDiff
---@param context boolean
local function add_hunks(rows, file, context)
  local last = file.hunks[#file.hunks]
  local highest = last and math.max(last.oldStart + #last.removed, last.newStart + #last.added) + 2 or 0
  local format, reached = "  %" .. #tostring(highest) .. "d ", nil

  ---@param lines string[]
  ---@param first integer
  ---@param block kiwi.Code
  ---@param look "context"|"removed"|"added"
  ---@param target? integer The line for `gf`, where these lines are no longer in the file.
  local function add(lines, first, block, look, target)
    for index, line in ipairs(lines) do
      local number = first + index - 1
      local made = row.code(block, { { format:format(number), "KiwiMuted" }, SIGNS[look] }, line, FILLS[look])
      made.target = { path = file.path, line = target or number }
      table.insert(rows, made)
    end
  end

  for number, hunk in ipairs(file.hunks) do
    local above, below = context and hunk.above or {}, context and hunk.below or {}
    if reached and hunk.newStart - #above > reached then
      table.insert(rows, row.plain("  ⋯", "KiwiMuted"))
    end
    reached = hunk.newStart + #hunk.added + #below
    -- Each side is coloured alone, as the two together are not valid code.
    local old, new = { lines = {}, path = file.path }, { lines = {}, path = file.path }
    add(above, hunk.newStart - #above, new, "context")
    add(hunk.removed, hunk.oldStart, old, "removed", hunk.newStart)
    add(hunk.added, hunk.newStart, new, "added")
    if number <= MARKED_HUNKS then
      local removed, added = words.changed(old.lines, vim.list_slice(new.lines, #above + 1))
      old.words, new.words = removed, {}
      for line, spans in pairs(added) do
        new.words[line + #above] = spans
      end
    end
    add(below, hunk.newStart + #hunk.added, new, "context")
  end
end

---@param files kiwi.FileDiff[]
---@param brief? boolean Leaves out unchanged lines, and the name of an only file.
---@return kiwi.Row[]
function M.rows(files, brief)
  local rows = {}
  for index, file in ipairs(files) do
    if index > 1 and not brief then
      table.insert(rows, row.plain(""))
    end
    if #files > 1 or not brief then
      table.insert(rows, M.heading(file))
    end
    add_hunks(rows, file, not brief)
  end
  return rows
end

return M
