-- Review in the code itself. Nothing changes here: whoever began a review is handed the fates of its hunks.
local buffers = require("kiwi.ui.review.buffers")
local compare = require("kiwi.ui.review.compare")
local history = require("kiwi.ui.history")
local marks = require("kiwi.ui.review.marks")
local reviewed = require("kiwi.ui.review.file")
local toast = require("kiwi.ui.toast")
local visit = require("kiwi.ui.review.visit")

---@alias kiwi.Stop { file: kiwi.ReviewedFile, index: integer }
---@alias kiwi.Progress { fates: table<integer, kiwi.Fate>, text?: string }[] By file.

---@class kiwi.Review
---@field files kiwi.ReviewedFile[]
---@field stops kiwi.Stop[] Every hunk of every file, in order.
---@field visited? kiwi.Stop The last one visited, which tells apart hunks that stand on the same line.
---@field trip kiwi.Trip
---@field since number When it began, as `vim.uv.hrtime()`.
---@field on_done fun(choice: "yes"|"no")
---@field on_close? fun()
local Review = {}
Review.__index = Review

---Oldest first.
---@type kiwi.Review[]
local live = {}

---Draws the hunks in the files that are on screen, and in the others when they come there.
---@param proposals kiwi.Proposal[]
---@param on_done fun(choice: "yes"|"no") Called once every hunk is decided. It closes the review.
---@param options? { applied?: boolean, progress?: kiwi.Progress } `applied`: the files hold the changes.
---@return kiwi.Review
function Review.new(proposals, on_done, options)
  options = options or {}
  local self = setmetatable({ stops = {}, trip = { borrowed = {} }, on_done = on_done }, Review)
  self.files, self.since = reviewed.all(proposals, options.applied == true), vim.uv.hrtime()
  for number, file in ipairs(self.files) do
    local earlier = options.progress and options.progress[number]
    if earlier then
      file.fates = earlier.fates
      compare.restore(file, earlier.text)
    end
    for index in ipairs(file.hunks) do
      table.insert(self.stops, { file = file, index = index })
    end
  end
  table.insert(live, self)
  buffers.add(self.files)
  return self
end

---The file of this review that the current window shows, in the code or side by side.
---@return kiwi.ReviewedFile?
function Review:file_here()
  local compared, buf = compare.current(), vim.api.nvim_get_current_buf()
  return vim.iter(self.files):find(function(file)
    return file == compared or (not compared and file.buf == buf)
  end)
end

---@param file kiwi.ReviewedFile
---@return integer lines From the cursor to the nearest hunk.
local function distance(file)
  local line, least = vim.fn.line("."), vim.v.maxcol
  for index in ipairs(compare.current() and {} or file.hunks) do
    local first, last = marks.range(file, index)
    least = math.min(least, math.max(first - line, line - last, 0))
  end
  return least
end

---@return boolean
function Review:on_hunk()
  return compare.current() ~= nil or self.stops[self:position()] ~= nil
end

---The review whose hunk in this buffer is nearest to the cursor.
---@return kiwi.Review?
function Review.here()
  local nearest, least = nil, math.huge
  for _, review in ipairs(live) do
    local file = review:file_here()
    if file and distance(file) < least then
      nearest, least = review, distance(file)
    end
  end
  return nearest
end

---@return kiwi.Review?
function Review.oldest()
  return live[1]
end

---@param used? boolean Whether its verdicts were sent. If not, a rewritten proposal goes to the input's history.
---@param answered? boolean Whether the answer was given in this Neovim.
function Review:close(used, answered)
  live = vim.tbl_filter(function(review)
    return review ~= self
  end, live)
  for _, file in ipairs(self.files) do
    local rewritten = not used and reviewed.rewritten(file)
    if rewritten then
      history.add(rewritten)
    end
    compare.discard(file)
  end
  if self.on_close then
    self.on_close()
  end
  buffers.remove(self.files)
  visit.finish(self.trip, answered)
end

---@param problems kiwi.Problem[]
function Review:show_problems(problems)
  for _, file in ipairs(self.files) do
    file.problems = vim.tbl_filter(function(problem)
      return problem.path == file.proposal.path
    end, problems)
    if #file.problems > 0 then
      marks.draw(file)
    end
  end
end

---@return kiwi.Progress
function Review:progress()
  return vim.tbl_map(function(file)
    return { fates = file.fates, text = reviewed.rewritten(file) }
  end, self.files)
end

---A yes takes the hunks that are open. A reason refuses them, and keeps those that were accepted.
---@param choice kiwi.Choice
---@return kiwi.Answer
function Review:answer(choice)
  local verdicts = {}
  if choice ~= "no" and (choice ~= "reason" or self:keeps_any()) then
    for _, file in ipairs(self.files) do
      verdicts[#verdicts + 1] = reviewed.verdict(file, choice == "reason" and "rejected" or nil)
    end
  end
  return { choice = choice, files = #verdicts > 0 and verdicts or nil }
end

---Whether the user has accepted or rewritten anything.
---@return boolean
function Review:keeps_any()
  return vim.iter(self.files):any(function(file)
    return file.applied or vim.tbl_contains(file.fates, "accepted") or reviewed.rewritten(file) ~= nil
  end)
end

---Whether any of it is on screen.
---@return boolean
function Review:in_view()
  return vim.iter(self.files):any(function(file)
    return file == compare.current() or (reviewed.drawn(file) and marks.in_view(file))
  end)
end

---@param stop kiwi.Stop
function Review:go(stop)
  if compare.current() then
    return compare.open(stop.file)
  elseif not reviewed.drawn(stop.file) then
    buffers.attach(stop.file, visit.load(self.trip, stop.file))
  end
  self.visited = stop
  visit.go(self.trip, stop.file.buf, (marks.range(stop.file, stop.index)))
  -- Only now is the window known that the hunks must fit.
  marks.draw(stop.file)
  marks.centre(stop.file, stop.index)
end

---The cursor's place among `stops`: a whole number on a hunk, a half between two, nil in another buffer.
---@return number?
function Review:position()
  local file, line, visited = self:file_here(), vim.fn.line("."), self.visited
  if not file or compare.current() then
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
function Review:next_undecided(after)
  for step = 1, #self.stops do
    local stop = self.stops[(after + step - 1) % #self.stops + 1]
    if not stop.file.fates[stop.index] and not reviewed.rewritten(stop.file) then
      return stop
    end
  end
end

function Review:enter()
  self:go(self:next_undecided(0) or self.stops[1])
end

---Goes to the next or previous hunk, past the end to another review; side by side, to another file.
---@param direction 1|-1
function Review:step(direction)
  local compared = compare.current()
  local at = compared and compared.first + (direction == 1 and #compared.hunks or 1) or self:position()
  if not at then
    return self:enter()
  end
  local stop = self.stops[direction == 1 and math.floor(at) + 1 or math.ceil(at) - 1]
  if stop then
    return self:go(stop)
  end
  for number, review in ipairs(live) do
    if review == self then
      local other = compared and self or live[(number + direction - 1) % #live + 1]
      other:go(other.stops[direction == 1 and 1 or #other.stops])
    end
  end
end

---@param fate kiwi.Fate
function Review:decide_rest(fate)
  for _, stop in ipairs(self.stops) do
    stop.file.fates[stop.index] = stop.file.fates[stop.index] or fate
  end
  self.on_done(self:keeps_any() and "yes" or "no")
end

---Decides the hunk under the cursor, and goes to the next that is open.
---@param fate kiwi.Fate
---@return boolean? decided
function Review:decide(fate)
  local compared = compare.current()
  local at = compared and compared.first + #compared.hunks or self:position()
  local stop = self.stops[at]
  if not stop then
    -- A hunk that the cursor is not on may be out of sight, so it is shown first.
    return self:go(self:next_undecided(math.floor(at or 0)) or self.stops[1])
  elseif compared then
    compare.decide(compared, fate)
  elseif reviewed.rewritten(stop.file) then
    return toast.say("You have rewritten this file's proposal. Decide on it side by side.")
  else
    stop.file.fates[stop.index] = fate
  end
  local following = self:next_undecided(at --[[@as integer]])
  if following then
    marks.draw(stop.file)
    self:go(following)
  else
    self:decide_rest(fate)
  end
  return true
end

function Review:side_by_side()
  if compare.current() then
    return compare.close()
  end
  compare.open(self:file_here() or (self:next_undecided(0) or self.stops[1]).file)
end

return Review
