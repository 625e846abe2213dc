-- Review in the code itself. Nothing changes here: the fates of the hunks go to the core with the answer.
local compare = require("kiwi.ui.review.compare")
local history = require("kiwi.ui.history")
local keys = require("kiwi.ui.keys")
local marks = require("kiwi.ui.review.marks")
local reviewed = require("kiwi.ui.review.file")
local row = require("kiwi.ui.draw.row")
local toast = require("kiwi.ui.toast")
local visit = require("kiwi.ui.review.visit")

local M = {}

---@alias kiwi.Stop { file: kiwi.ReviewedFile, index: integer }

local group = vim.api.nvim_create_augroup("kiwi.review", {})

---@type kiwi.ReviewedFile[]
local files = {}
---Every hunk of every file, in order.
---@type kiwi.Stop[]
local stops = {}
---The last one visited, which tells apart hunks that stand on the same line.
---@type kiwi.Stop?
local visited

---@param file kiwi.ReviewedFile
---@return boolean
local function drawn(file)
  return file.buf ~= nil and vim.api.nvim_buf_is_loaded(file.buf)
end

---@param file kiwi.ReviewedFile
local function detach(file)
  marks.clear(file)
  if file.restore_keys then
    file.restore_keys()
  end
  file.buf, file.restore_keys = nil, nil
end

---@param file kiwi.ReviewedFile
---@param buf integer
local function attach(file, buf)
  detach(file)
  file.blocks = {}
  file.buf, file.restore_keys = buf, keys.overlay(buf, keys.review)
  file.shows_after = file.applied or (file.proposal.kind == "create" and vim.b[buf].kiwi_stand_in)
  marks.draw(file, #stops)
end

---@param file kiwi.ReviewedFile
local function redraw(file)
  if drawn(file) then
    marks.draw(file, #stops)
  end
end

---@param buf integer
---@param reread? boolean
local function notice(buf, reread)
  local name = vim.api.nvim_buf_get_name(buf)
  local real = vim.uv.fs_realpath(name) or name
  for _, file in ipairs(files) do
    local path = file.proposal.path
    if (reread or not drawn(file)) and (path == name or vim.uv.fs_realpath(path) == real) then
      attach(file, buf)
    end
  end
end

---@param request kiwi.Request
local function fill_quickfix(request)
  local items = vim.tbl_map(function(stop)
    local hunk = stop.file.hunks[stop.index]
    local text = row.visible(vim.trim(hunk.added[1] or hunk.removed[1] or stop.file.proposal.kind))
    local summary = ("+%d -%d  %s"):format(#hunk.added, #hunk.removed, text)
    return { filename = stop.file.proposal.path, lnum = hunk.newStart, text = summary }
  end, stops)
  vim.fn.setqflist({}, " ", { title = "Kiwi: " .. request.title, items = items })
end

---Draws the hunks in the files that are on screen, and in the others when they come there.
---@param request kiwi.Request
function M.start(request)
  files, stops = reviewed.all(request), {}
  for _, file in ipairs(files) do
    for index in ipairs(file.hunks) do
      table.insert(stops, { file = file, index = index })
    end
  end
  for _, win in ipairs(vim.api.nvim_list_wins()) do
    notice(vim.api.nvim_win_get_buf(win))
  end
  vim.api.nvim_create_autocmd({ "BufWinEnter", "BufReadPost" }, {
    group = group,
    callback = function(event)
      notice(event.buf, event.event == "BufReadPost")
    end,
  })
  vim.api.nvim_create_autocmd("WinResized", {
    group = group,
    callback = function()
      vim.iter(files):each(redraw)
    end,
  })
  if request.kind == "review" then
    fill_quickfix(request)
  end
end

---@param answered? boolean If not, a rewritten proposal goes to the input's history rather than being lost.
function M.finish(answered)
  vim.api.nvim_clear_autocmds({ group = group })
  compare.close()
  for _, file in ipairs(files) do
    local rewritten = not answered and reviewed.rewritten(file)
    if rewritten then
      history.add(rewritten)
    end
    detach(file)
    compare.discard(file)
  end
  visit.finish(answered)
  files, stops, visited = {}, {}, nil
end

---@return kiwi.Verdict[]?
function M.verdicts()
  local verdicts = vim.iter(files):map(reviewed.verdict):totable()
  return #verdicts > 0 and verdicts or nil
end

---@return boolean
function M.comparing()
  return compare.current() ~= nil
end

---@param file kiwi.ReviewedFile
local function open_comparison(file)
  compare.open(file, function()
    redraw(file)
  end)
end

---@param stop kiwi.Stop
local function go(stop)
  local compared = compare.current()
  if compared then
    redraw(compared)
    return open_comparison(stop.file)
  elseif not drawn(stop.file) then
    attach(stop.file, visit.load(stop.file))
  end
  visited = stop
  visit.go(stop.file.buf, (marks.range(stop.file, stop.index)))
  -- Only now is the window known that the hunks must fit.
  redraw(stop.file)
end

---The cursor's place among `stops`: a whole number on a hunk, a half between two, nil in another buffer.
---@return number?
local function position()
  local buf, line = vim.api.nvim_get_current_buf(), vim.fn.line(".")
  local file = vim.iter(files):find(function(candidate)
    return candidate.buf == buf
  end)
  if not file then
    return nil
  elseif visited and visited.file == file and marks.range(file, visited.index) == line then
    return file.first + visited.index
  end
  for index in ipairs(file.hunks) do
    local first, last = marks.range(file, index)
    if line <= last then
      return file.first + index - (line < first and 0.5 or 0)
    end
  end
  return file.first + #file.hunks + 0.5
end

---@param after integer
---@return kiwi.Stop?
local function next_undecided(after)
  for step = 1, #stops do
    local stop = stops[(after + step - 1) % #stops + 1]
    if not stop.file.fates[stop.index] and not reviewed.rewritten(stop.file) then
      return stop
    end
  end
end

function M.enter()
  local stop = next_undecided(0) or stops[1]
  if stop then
    go(stop)
  end
end

---Goes to the next or previous hunk; side by side, to the next or previous file.
---@param direction 1|-1
function M.step(direction)
  local compared = compare.current()
  local at = compared and compared.first + (direction == 1 and #compared.hunks or 1) or position()
  if not at then
    return M.enter()
  end
  local index = direction == 1 and math.floor(at) + 1 or math.ceil(at) - 1
  go(stops[(index - 1) % #stops + 1])
end

---@return kiwi.Choice
local function outcome()
  local keeps_any = vim.iter(stops):any(function(stop)
    local file = stop.file
    return file.applied or file.fates[stop.index] == "accepted" or reviewed.rewritten(file) ~= nil
  end)
  return keeps_any and "yes" or "no"
end

---@param fate kiwi.Fate
---@return kiwi.Choice
function M.decide_rest(fate)
  for _, stop in ipairs(stops) do
    stop.file.fates[stop.index] = stop.file.fates[stop.index] or fate
  end
  return outcome()
end

---Side by side, the whole file is decided as it is shown.
---@param file kiwi.ReviewedFile
---@param fate kiwi.Fate
local function decide_file(file, fate)
  for index in ipairs(file.hunks) do
    file.fates[index] = fate == "accepted" and file.fates[index] or fate
  end
  if fate == "rejected" then
    file.draft.seed = vim.api.nvim_buf_get_lines(file.draft.buf, 0, -1, false)
  end
end

---Decides the hunk under the cursor, and goes to the next that is open.
---@param fate kiwi.Fate
---@return kiwi.Choice? choice The answer, when none is left.
function M.decide(fate)
  local compared = compare.current()
  local at = compared and compared.first + #compared.hunks or position()
  local stop = stops[at]
  if not stop then
    -- A hunk that the cursor is not on may be out of sight, so it is shown first.
    return go(next_undecided(math.floor(at or 0)) or stops[1])
  elseif compared then
    decide_file(compared, fate)
  elseif reviewed.rewritten(stop.file) then
    return toast.say("You have rewritten this file's proposal. Decide on it side by side.")
  else
    stop.file.fates[stop.index] = fate
  end
  local following = next_undecided(at --[[@as integer]])
  if not following then
    return outcome()
  end
  redraw(stop.file)
  go(following)
end

function M.side_by_side()
  local compared = compare.current()
  if compared then
    compare.close()
    return redraw(compared)
  end
  local here = vim.iter(files):find(function(file)
    return file.buf == vim.api.nvim_get_current_buf()
  end)
  open_comparison(here or (next_undecided(0) or stops[1]).file)
end

return M
