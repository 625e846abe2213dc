-- How a request, and the todo list, look at the end of the transcript.
local check = require("kiwi.ui.request.check")
local diff = require("kiwi.ui.draw.diff")
local keys = require("kiwi.ui.keys")
local row = require("kiwi.ui.draw.row")
local toast = require("kiwi.ui.toast")

local M = {}

local TODO = {
  done = { "  ✓ ", "KiwiDone", "KiwiMuted" },
  in_progress = { "  ▸ ", "KiwiRunning", "KiwiStrong" },
  pending = { "  ◦ ", "KiwiMuted" },
}

---@param todos kiwi.Todo[]
---@return kiwi.Row[] rows None once all are done.
function M.todos(todos)
  local rows, done = {}, 0
  for _, todo in ipairs(todos) do
    local look = TODO[todo.status]
    done = done + (todo.status == "done" and 1 or 0)
    table.insert(rows, row.of({ { look[1], look[2] }, { todo.text, look[3] } }))
  end
  local heading =
    row.of({ { "Todo", "KiwiHeading" }, { ("  %d of %d done"):format(done, #todos), "KiwiMuted" } })
  return done == #todos and {} or vim.list_extend({ row.plain(""), heading }, rows)
end

---The keys that mean something for this request.
---@param request kiwi.Request
---@return kiwi.Key[]
function M.keys(request)
  local files = request.files ~= nil
  if request.kind == "input" then
    return keys.question
  elseif request.kind == "pick" then
    return vim.tbl_filter(function(key)
      return key[1] ~= "mark" or request.multiple == true
    end, keys.pick)
  elseif request.kind == "review" then
    return {
      { "review", "review in the code", { "R", "<CR>" } },
      { "diff", "full diff", { "d" } },
      { "yes", "done", { "y", "s" } },
      { "no", "cancel", { "n", "<Esc>" } },
    }
  end
  return vim.tbl_filter(function(key)
    local offered =
      { always = request.canAlways == true, edit = files or request.editable ~= nil, review = files }
    offered["send-back"] = request.check ~= nil and request.check.state == "failed"
    offered.all, offered.reason = not request.yesOrNo, not request.yesOrNo
    return offered[key[1]] ~= false
  end, keys.approval)
end

---What is asked for: the whole command or diff.
---@param request kiwi.Request
---@return kiwi.Row[]
function M.subject(request)
  local commit = request.commit
  local rows, block = {}, { lines = {}, language = commit and "gitcommit" or request.language }
  local text = commit and commit.message or request.body
  for _, line in ipairs(text and row.split(text) or {}) do
    table.insert(rows, row.code(block, { { "  " } }, line, "KiwiCode"))
  end
  rows[#rows + 1] = commit and row.plain("") or nil
  return vim.list_extend(rows, diff.rows((commit or request).files or {}))
end

---@param request kiwi.Request
---@param marked table<integer, boolean>
---@return kiwi.Row[]
local function options(request, marked)
  local rows, widest = {}, 0
  for _, option in ipairs(request.options) do
    widest = math.max(widest, math.min(vim.api.nvim_strwidth(option.label), 28))
  end
  for index, option in ipairs(request.options) do
    local gap = (" "):rep(math.max(widest - vim.api.nvim_strwidth(option.label), 0) + 2)
    rows[index] = row.of({
      { ("  %" .. #tostring(#request.options) .. "d. "):format(index), "KiwiKey" },
      { request.multiple and (marked[index] and "[x] " or "[ ] ") or "", "KiwiAccent" },
      { option.label },
      { option.detail and gap .. option.detail or "", "KiwiMuted" },
    })
    rows[index].option = index
  end
  return rows
end

---Hints in as many rows as the width asks for, never parting a key from its meaning.
---@param hints kiwi.Chunk[]
---@param width integer
---@return kiwi.Row[]
local function flow(hints, width)
  local rows, line = {}, #hints > 0 and { { "  In this window:", "KiwiMuted" } } or {}
  for index = 1, #hints, 2 do
    local pair = { { "  " .. vim.trim(hints[index][1]), "KiwiKey" }, hints[index + 1] }
    if #line > 0 and vim.api.nvim_strwidth(row.of(line).text .. row.of(pair).text) > width then
      table.insert(rows, row.of(line))
      line = {}
    end
    vim.list_extend(line, pair)
  end
  return vim.list_extend(rows, { row.of(line) })
end

---@param request kiwi.Request
---@param view { buf: integer, width: integer, marked: table<integer, boolean> }
---@return kiwi.Row[]
function M.rows(request, view)
  local rows, words = { row.plain("") }, request.brief or request
  for index, line in ipairs(row.split(words.title)) do
    local agent = { index == 1 and request.agent and request.agent .. ": " or "", "KiwiAccent" }
    local sign = { index == 1 and "? " or "  ", "KiwiWaiting" }
    table.insert(rows, row.of({ sign, agent, { line, "KiwiStrong" } }, "KiwiRequest"))
  end
  for _, line in ipairs(words.reason and row.split(words.reason) or {}) do
    table.insert(rows, row.plain("  " .. line, "KiwiMuted"))
  end
  vim.list_extend(rows, check.rows(request))
  table.insert(rows, row.plain(""))
  local body = request.kind == "pick" and options(request, view.marked)
    or request.kind == "review" and vim.tbl_map(diff.heading, request.files)
    or M.subject(request)
  vim.list_extend(rows, body)
  if #body > 0 then
    table.insert(rows, row.plain(""))
  end
  local names = request.commit and { edit = "edit the message" }
    or request.files and {}
    or { diff = "full view" }
  local hints = vim.tbl_map(function(key)
    return { key[1], names[key[1]] or key[2] }
  end, M.keys(request))
  if request.kind == "pick" and not request.multiple then
    hints[1][2] = "choose (or a number first)"
  end
  if request.custom then
    table.insert(hints, #hints, { "type", "type an answer" })
  end
  return vim.list_extend(rows, flow(keys.hints(hints, view.buf), view.width))
end

---For the corner of the screen, while the chat is out of sight.
---@param request kiwi.Request
---@param in_code boolean Whether its hunks are on screen.
---@return kiwi.Row[] rows
---@return boolean whole Whether they show all that is asked for.
function M.reminder(request, in_code)
  local subject = request.kind == "approve" and not in_code and M.subject(request) or {}
  local title = vim.fn.strcharpart(row.visible((#subject > 0 and request.brief or request).title), 0, 120)
  local rows = { row.of({ { " ? ", "KiwiWaiting" }, { title, "KiwiStrong" } }) }
  local whole = #subject > 0 and toast.fits(vim.list_extend(vim.list_slice(rows), subject))
  vim.list_extend(rows, whole and subject or {})
  rows[#rows + 1] = request.check and check.line(request.check, "   ")
  local hints = (whole or in_code) and { { "yes", "yes" }, { "no", "no" } } or {}
  vim.list_extend(hints, { { "focus", "show" }, request.files and { "review", "review" } or nil })
  local chunks = keys.hints(hints)
  chunks = #chunks > 0 and chunks or { { ":Kiwi", "KiwiKey" }, { " show", "KiwiMuted" } }
  return vim.list_extend(rows, { row.of({ { "   " }, unpack(chunks) }) }), whole
end

return M
