-- Inline edits: side conversations about a region, which end as hunks in place. Several may run at once.
local Review = require("kiwi.ui.review")
local client = require("kiwi.client")
local comments = require("kiwi.ui.review.comments")
local draft = require("kiwi.ui.draft")
local history = require("kiwi.ui.history")
local keys = require("kiwi.ui.keys")
local mark = require("kiwi.inline.mark")
local state = require("kiwi.state")
local toast = require("kiwi.ui.toast")
local viewer = require("kiwi.ui.request.viewer")

local M = {}

---@class kiwi.Edit
---@field id integer
---@field buf integer
---@field first integer
---@field last integer
---@field text string The latest instruction.
---@field state "working"|"waiting"|"done"|"failed"
---@field note string What it is doing, its last words, or why it failed.
---@field marks integer[]
---@field since number When its request appeared, as `vim.uv.hrtime()`.
---@field request? kiwi.Request
---@field review? kiwi.Review
---@field conversation? string The chat's, once the core has spoken of this edit.

local last_id = 0

---@param edit kiwi.Edit
---@param answer? kiwi.Answer If it was given here.
local function drop_request(edit, answer)
  if edit.review then
    edit.review:close(answer and answer.files ~= nil, answer ~= nil)
  end
  if edit.request then
    viewer.close(edit.request)
    state.announce("KiwiSettled", { id = edit.request.id, edit = edit.id })
  end
  edit.request, edit.review = nil, nil
end

---@param edit kiwi.Edit
---@param now "working"|"waiting"|"done"|"failed"
---@param note? string
local function become(edit, now, note)
  edit.state, edit.note = now, note or ""
  -- Until the model has come back, the instruction is nowhere else.
  draft.hold("edit " .. edit.id, now == "working" and edit.text or nil)
  mark.draw(edit)
  state.announce("KiwiStatus")
end

---@param edit kiwi.Edit
---@param to_chat? boolean
function M.finish(edit, to_chat)
  state.edits = vim.tbl_filter(function(other)
    return other ~= edit
  end, state.edits)
  drop_request(edit, { choice = "no" })
  mark.clear(edit)
  draft.hold("edit " .. edit.id, nil)
  client.send({ type = "edit_end", id = edit.id, toChat = to_chat })
  state.announce("KiwiStatus")
end

---@param edit kiwi.Edit
---@param text string
---@param selection? kiwi.Selection
local function instruct(edit, text, selection)
  edit.text = text
  history.add(text)
  become(edit, "working")
  client.start()
  client.send({ type = "edit", id = edit.id, text = text, selection = selection })
end

---@param text string
---@param buf integer
---@param selection kiwi.Selection
function M.start(text, buf, selection)
  last_id = last_id + 1
  ---@type kiwi.Edit
  local edit = {
    id = last_id,
    buf = buf,
    first = selection.startLine,
    last = selection.endLine,
    text = text,
    state = "working",
    note = "",
    marks = {},
    since = 0,
  }
  table.insert(state.edits, edit)
  instruct(edit, text, selection)
end

---@param edit kiwi.Edit
---@param answer kiwi.Answer
function M.send_answer(edit, answer)
  local request = assert(edit.request)
  local remarks = edit.review and comments.take(edit.review)
  answer.text = remarks and vim.trim((answer.text or "") .. "\n" .. remarks) or answer.text
  if edit.review and answer.choice == "no" and not answer.text then
    return M.finish(edit)
  end
  drop_request(edit, answer)
  become(edit, "working")
  client.send({ type = "edit_answer", id = edit.id, request = request.id, answer = answer })
end

---@param edit kiwi.Edit
---@param choice kiwi.Choice
function M.answer(edit, choice)
  M.send_answer(edit, edit.review and edit.review:answer(choice) or { choice = choice })
end

---Says more to the edit. What it had proposed is refused, but for the hunks that were accepted.
---@param edit kiwi.Edit
---@param text string
function M.refine(edit, text)
  local request = edit.request
  if request then
    local files = edit.review and edit.review:answer("reason").files
    local is_answer = request.kind == "input" or request.custom
    edit.text = text
    history.add(text)
    M.send_answer(edit, { choice = (files or is_answer) and "yes" or "no", files = files, text = text })
  else
    local first, last = mark.range(edit)
    local lines = require("kiwi.context").lines(first, last, edit.buf)
    instruct(edit, text, edit.state ~= "working" and lines or nil)
  end
end

---@param edit kiwi.Edit
---@return boolean
function M.in_view(edit)
  if edit.review then
    return edit.review:in_view()
  end
  return mark.in_view(edit)
end

---@param edit kiwi.Edit
---@param request kiwi.Request
local function ask(edit, request)
  edit.request, edit.since = request, vim.uv.hrtime()
  if request.files then
    edit.review = Review.new(request.files, function(choice)
      M.answer(edit, choice)
    end)
  end
  state.announce(
    "KiwiRequest",
    { id = request.id, kind = request.kind, title = request.title, edit = edit.id }
  )
end

---@param event { id: integer, state: "working"|"waiting"|"done"|"failed", note: string, request?: kiwi.Request, changed?: boolean }
function M.receive(event)
  local edit = vim.iter(state.edits):find(function(candidate)
    return candidate.id == event.id
  end)
  if not edit then
    return
  end
  edit.conversation = state.status and state.status.conversation
  drop_request(edit)
  if event.state == "done" and event.changed and event.note:find("^%a*%.?$") then
    return M.finish(edit)
  elseif event.request then
    ask(edit, event.request)
  end
  become(edit, event.state, event.note)
  if event.state ~= "working" and not M.in_view(edit) then
    local name = vim.api.nvim_buf_is_valid(edit.buf) and vim.fn.fnamemodify(vim.fn.bufname(edit.buf), ":~:.")
    local what = ({ waiting = "waits for you", done = "has an answer", failed = "has failed" })[event.state]
    local key = keys.label("review")
    toast.say(
      ("The edit at %s:%d %s.%s"):format(
        name or "?",
        edit.first,
        what,
        key and " " .. key .. " goes there." or ""
      )
    )
  end
end

---The core has gone or holds another conversation, and the side conversations went with the old one.
---@param conversation? string The one that it holds now.
function M.abandon(conversation)
  for _, edit in ipairs(state.edits) do
    local is_gone = not conversation or (edit.conversation and edit.conversation ~= conversation)
    if is_gone and (edit.state == "working" or edit.state == "waiting") then
      client.send({ type = "edit_end", id = edit.id })
      drop_request(edit)
      become(
        edit,
        "failed",
        conversation and "Stopped, as the chat went to another conversation." or "Kiwi stopped."
      )
    end
  end
end

return M
