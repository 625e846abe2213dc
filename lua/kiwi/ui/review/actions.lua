-- What the keys of a review do. They act on the review at the cursor, whoever began it.
local Review = require("kiwi.ui.review")
local comments = require("kiwi.ui.review.comments")
local guard = require("kiwi.ui.request.guard")
local inline = require("kiwi.inline.actions")
local keys = require("kiwi.ui.keys")
local marks = require("kiwi.ui.review.marks")
local request = require("kiwi.ui.request")
local toast = require("kiwi.ui.toast")

local M = {}

---@param action fun(review: kiwi.Review, argument: any)
---@param argument? any
---@return fun()
local function reviewing(action, argument)
  return function()
    local review = Review.here() or request.review or Review.oldest()
    if not review then
      return toast.say("There are no changes to review.")
    elseif review == request.review and not request.takes_key(true) then
      return
    elseif guard.is_old(review.since) then
      action(review, argument)
    end
  end
end

---The decision that `.` repeats, until the user changes some text and `.` is theirs again.
---@type { fate: kiwi.Fate, tick: integer, restore_keys: fun() }?
local last

local function forget()
  if last then
    last.restore_keys()
  end
  last = nil
end

---@param review kiwi.Review
---@param fate kiwi.Fate
local function decide(review, fate)
  forget()
  local decided = review:decide(fate)
  local following = decided and Review.here()
  if following and following ~= review then
    following:enter()
  end
  if following then
    local buf = vim.api.nvim_get_current_buf()
    last = { fate = fate, tick = vim.b.changedtick, restore_keys = keys.overlay(buf, keys.again) }
    following.on_close = forget
    -- The labels name the key.
    marks.draw(assert(following:file_here()))
  end
end

---@param review kiwi.Review
---@param fate kiwi.Fate
local function decide_rest(review, fate)
  if review:in_view() then
    review:decide_rest(fate)
  else
    review:enter()
  end
end

function M.review()
  local edit = not Review.here() and inline.meant(true)
  if edit then
    inline.show(edit)
  else
    reviewing(Review.enter)()
  end
end

M["next-hunk"] = reviewing(Review.step, 1)
M["previous-hunk"] = reviewing(Review.step, -1)
M.accept = reviewing(decide, "accepted")
M.reject = reviewing(decide, "rejected")
M["accept-rest"] = reviewing(decide_rest, "accepted")
M["reject-rest"] = reviewing(decide_rest, "rejected")
M["side-by-side"] = reviewing(Review.side_by_side)

function M.again()
  local review = Review.here()
  if last and last.tick == vim.b.changedtick and review and review:on_hunk() then
    return reviewing(decide, last.fate)()
  end
  forget()
  vim.api.nvim_feedkeys((vim.v.count > 0 and vim.v.count or "") .. ".", "im", false)
end

function M.comment()
  local from, to = vim.fn.line("v"), vim.fn.line(".")
  if vim.fn.mode():find("^[vV\22]") then
    vim.cmd.normal({ vim.keycode("<Esc>"), bang = true })
  end
  comments.add(math.min(from, to), math.max(from, to), Review.here())
end

M["send-comments"] = function()
  local review = Review.here() or request.review
  if not comments.any() then
    toast.say("There are no comments to send.")
  elseif review then
    comments.gather(review)
    -- Nothing is applied or taken back that the user has not decided on.
    review:decide_rest(review.files[1].applied and "accepted" or "rejected")
  else
    require("kiwi.ui.chat").send(assert(comments.take()))
  end
end

return M
