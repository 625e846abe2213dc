-- The user's comments on hunks and on lines of code, which wait to be sent together.
local draft = require("kiwi.ui.draft")
local keys = require("kiwi.ui.keys")
local row = require("kiwi.ui.draw.row")
local state = require("kiwi.state")
local toast = require("kiwi.ui.toast")
local virtual = require("kiwi.ui.review.virtual")

local M = {}

local namespace = vim.api.nvim_create_namespace("kiwi.comments")

---@class kiwi.Comment
---@field buf integer
---@field path string
---@field line integer Where it was made. Its mark knows better, while the buffer is loaded.
---@field extent integer How many more lines it is about.
---@field text string
---@field mark? integer
---@field review? kiwi.Review It goes along with that review's answer.
---@field hunk? kiwi.Hunk

---@type kiwi.Comment[]
local comments = {}

---@param comment kiwi.Comment
---@return integer line The last of those that it is about.
local function line_of(comment)
  local loaded = comment.mark and vim.api.nvim_buf_is_loaded(comment.buf)
  local at = loaded and vim.api.nvim_buf_get_extmark_by_id(comment.buf, namespace, comment.mark, {})[1]
  return at and at + 1 or comment.line
end

---@param comment kiwi.Comment
local function erase(comment)
  if comment.mark and vim.api.nvim_buf_is_valid(comment.buf) then
    vim.api.nvim_buf_del_extmark(comment.buf, namespace, comment.mark)
  end
end

---@param comment kiwi.Comment
---@return string
local function describe(comment)
  local name = vim.fs.relpath(state.status and state.status.cwd or vim.fn.getcwd(), comment.path)
    or comment.path
  local last, hunk = line_of(comment), comment.hunk
  local lines = comment.extent > 0 and ("%d-%d"):format(math.max(last - comment.extent, 1), last) or last
  if hunk then
    local start = vim.trim(hunk.added[1] or hunk.removed[1] or "")
    local what = start == "" and "" or (hunk.added[1] and " to `%s`" or " that removes `%s`")
    local quote = what:format(vim.fn.strcharpart(start, 0, 80))
    return ("- %s:%s, your change%s: %s"):format(name, lines, quote, comment.text)
  end
  return ("- @%s:%s %s"):format(name:find("%s") and '"' .. name .. '"' or name, lines, comment.text)
end

---@param list kiwi.Comment[]
---@return string?
local function prompt_of(list)
  return #list > 0 and "Review comments:\n" .. table.concat(vim.tbl_map(describe, list), "\n") or nil
end

---@param list kiwi.Comment[]
local function keep(list)
  comments = list
  draft.hold("comments", prompt_of(list))
end

---@param comment kiwi.Comment
local function draw(comment)
  if vim.api.nvim_buf_is_loaded(comment.buf) then
    local chunks = { { "▎ ", "KiwiAccent" }, { comment.text .. "  " } }
    local shown = row.of(vim.list_extend(chunks, keys.hints({ { "send-comments", "send all" } })))
    shown.fill = "KiwiPrompt"
    -- At the end of the line, and so below a hunk's new lines.
    comment.mark = vim.api.nvim_buf_set_extmark(comment.buf, namespace, comment.line - 1, vim.v.maxcol, {
      right_gravity = false,
      virt_lines = virtual.of_rows({ shown }, comment.buf),
      strict = false,
    })
  end
end

---Asks for a comment on these lines of the current buffer. One that is there already is edited.
---@param first integer
---@param last integer
---@param review? kiwi.Review The one that this buffer shows.
function M.add(first, last, review)
  local buf, file = vim.api.nvim_get_current_buf(), review and review:file_here()
  if not file and (vim.bo.buftype ~= "" or vim.api.nvim_buf_get_name(0) == "") then
    return toast.say("Comments go on the lines of a file.")
  end
  local stop = review and review.stops[review:position()]
  local old = vim.iter(comments):find(function(comment)
    return comment.buf == buf and line_of(comment) == last
  end)
  ---@type kiwi.Comment
  local comment = {
    buf = buf,
    path = file and file.proposal.path or vim.api.nvim_buf_get_name(0),
    line = last,
    extent = first == last and old and old.extent or last - first,
    text = "",
    review = review,
    hunk = stop and stop.file.hunks[stop.index],
  }
  vim.ui.input({ prompt = "Comment: ", default = old and old.text }, function(text)
    -- Or the prompt stays in the command line.
    vim.api.nvim_echo({ { "" } }, false, {})
    if not text then
      return
    elseif old then
      erase(old)
    end
    local others = vim.tbl_filter(function(other)
      return other ~= old
    end, comments)
    comment.text = vim.trim(text)
    if comment.text ~= "" then
      draw(comment)
      table.insert(others, comment)
    end
    keep(others)
  end)
end

---@return boolean
function M.any()
  return #comments > 0
end

---Has every comment go along with this review's answer.
---@param review kiwi.Review
function M.gather(review)
  for _, comment in ipairs(comments) do
    comment.review = review
  end
end

---Takes comments off the screen, as one prompt.
---@param review? kiwi.Review Only those made in this review.
---@return string?
function M.take(review)
  local taken, left = {}, {}
  for _, comment in ipairs(comments) do
    table.insert((not review or comment.review == review) and taken or left, comment)
  end
  local prompt = prompt_of(taken)
  vim.iter(taken):each(erase)
  keep(left)
  return prompt
end

return M
