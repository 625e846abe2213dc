-- The request that waits for the user, from its arrival to its answer.
local Review = require("kiwi.ui.review")
local bars = require("kiwi.ui.bars")
local card = require("kiwi.ui.request.card")
local client = require("kiwi.client")
local comments = require("kiwi.ui.review.comments")
local compare = require("kiwi.ui.review.compare")
local field = require("kiwi.ui.request.field")
local guard = require("kiwi.ui.request.guard")
local input = require("kiwi.ui.input")
local keys = require("kiwi.ui.keys")
local layout = require("kiwi.ui.layout")
local loan = require("kiwi.ui.request.loan")
local pick = require("kiwi.ui.request.pick")
local quickfix = require("kiwi.editor.quickfix")
local row = require("kiwi.ui.draw.row")
local state = require("kiwi.state")
local toast = require("kiwi.ui.toast")
local transcript = require("kiwi.ui.transcript")
local viewer = require("kiwi.ui.request.viewer")
local windows = require("kiwi.ui.windows")

local M = {}

---How far into the footer the request's title is.
local title_offset = 0
---@type fun()[]
local restore_keys = {}
---The hunks of the request that waits.
---@type kiwi.Review?
M.review = nil
---What was decided on an approval that may come back: after a cancelled follow-up, or with a snapshot.
---@type { id?: integer, files: kiwi.Proposal[], progress: kiwi.Progress }?
local interrupted

---Draws the todo list and the request.
function M.draw()
  local rows = card.todos(state.todos)
  title_offset = #rows + 1
  if state.request then
    local width = layout.visible() and vim.api.nvim_win_get_width(layout.wins.transcript) - 2 or 48
    vim.list_extend(
      rows,
      card.rows(state.request, { buf = transcript.buffer(), width = width, marked = pick.marked })
    )
  end
  transcript.set_footer(rows)
end

---Whether the note in the corner shows all that is asked for.
local reminded_whole = false

local function remind()
  local rows = {}
  reminded_whole = false
  if state.request and not layout.visible() and not compare.current() then
    rows, reminded_whole = card.reminder(state.request, M.review ~= nil and M.review:in_view())
  end
  toast.pin(rows)
end

---Scrolls the transcript to the request: to its start, if it does not fit.
function M.reveal()
  if not (state.request and layout.visible()) then
    return
  end
  M.draw()
  local win, title = layout.wins.transcript, transcript.footer_line() + title_offset
  transcript.to_end(win)
  if vim.fn.line("w0", win) > title then
    vim.api.nvim_win_call(win, function()
      vim.fn.winrestview({ topline = title, lnum = title, skipcol = 0 })
    end)
  end
  if state.request.kind == "pick" then
    pick.point(win, 1)
    windows.set(win, { cursorline = true })
  end
end

---Puts the cursor in the transcript. Keys that were typed ahead for the last window do not answer.
function M.enter()
  vim.cmd.stopinsert()
  vim.api.nvim_set_current_win(layout.open().transcript)
  M.reveal()
  guard.restart()
end

---Takes the request off the screen.
---@param answer? kiwi.Answer If it was given here.
function M.close(answer)
  local answered = answer ~= nil
  if not state.request then
    return
  end
  if M.review and not answered then
    interrupted = { id = state.request.id, files = state.request.files, progress = M.review:progress() }
  end
  transcript.following(function()
    viewer.close(state.request)
    state.request, pick.marked = nil, {}
    guard.stop()
    field.close()
    if M.review then
      M.review:close(answer and answer.files ~= nil, answered)
    end
    for index = #restore_keys, 1, -1 do
      restore_keys[index]()
    end
    M.review, restore_keys = nil, {}
    M.draw()
  end)
  if layout.wins and vim.api.nvim_win_is_valid(layout.wins.transcript) then
    windows.set(layout.wins.transcript, { cursorline = false })
  end
  loan.give_back(answered)
  remind()
  bars.refresh()
end

---@param answer kiwi.Answer
local function send(answer)
  local request = assert(state.request)
  local asks_more = answer.choice == "always" or answer.choice == "reason"
  local remarks = M.review and comments.take(M.review)
  if M.review and asks_more then
    interrupted = { files = request.files, progress = M.review:progress() }
  elseif answer.choice ~= "no" then
    interrupted = nil
  end
  M.close(answer)
  if remarks then
    -- Before the answer, so that the model hears both at once.
    client.send({ type = "submit", text = remarks }, true)
  end
  client.send({ type = "answer", id = request.id, answer = answer })
  if asks_more or request.kind == "pick" or request.kind == "input" then
    loan.offer()
  end
end

---Opens the field for an input, or for a pick's typed answer.
function M.type_answer()
  local request = assert(state.request)
  field.open({
    title = request.title,
    value = request.value,
    secret = request.secret,
    filetype = request.filetype,
    submit = function(text)
      send({ choice = "yes", text = text, picked = request.multiple and pick.indexes() or nil })
    end,
    cancel = function()
      if request.kind == "input" then
        send({ choice = "no" })
      end
    end,
  })
end

---@param request kiwi.Request
local function start_review(request)
  local is_same = interrupted
    and (interrupted.id or request.id) == request.id
    and vim.deep_equal(interrupted.files, request.files)
  local progress = interrupted and is_same and interrupted.progress or nil
  interrupted = nil
  M.review = Review.new(request.files, M.answer, { applied = request.kind == "review", progress = progress })
  M.review:show_problems(request.check and request.check.problems or {})
  -- Unmapped, <Leader>ka would end as `a`: all this turn, or the start of a prompt.
  for _, buf in ipairs({ transcript.buffer(), input.buffer() }) do
    table.insert(restore_keys, keys.overlay(buf, keys.review))
  end
  if request.kind == "review" then
    local places = vim.tbl_map(function(stop)
      local hunk = stop.file.hunks[stop.index]
      local text = row.visible(vim.trim(hunk.added[1] or hunk.removed[1] or stop.file.proposal.kind))
      local summary = ("+%d -%d  %s"):format(#hunk.added, #hunk.removed, text)
      return { path = stop.file.proposal.path, line = hunk.newStart, text = summary }
    end, M.review.stops)
    quickfix.show(request.title, places, "diff")
  end
end

---Hands a pick to the user's own picker, if they have one.
---@return boolean opened
function M.select()
  local request = assert(state.request)
  return pick.select(request, function(option)
    if state.request ~= request then
      return
    elseif option == "typed" then
      M.type_answer()
    else
      send(option and { choice = "yes", picked = { option - 1 } } or { choice = "no" })
    end
  end)
end

---@param request kiwi.Request
function M.open(request)
  M.close()
  local at_end = layout.visible() and transcript.at_end(layout.wins.transcript)
  -- Never for an approval: there a stray key would run something.
  local takes_cursor = loan.borrow(request.kind ~= "approve")
  state.request = request
  restore_keys = { keys.overlay(transcript.buffer(), card.keys(request)) }
  M.draw()
  if request.files then
    start_review(request)
  end
  -- After the drawing, which is no part of the time that the user has had to see it.
  guard.start(transcript.buffer())
  if at_end then
    M.reveal()
  end
  if takes_cursor and not M.select() then
    M.enter()
  end
  if takes_cursor and request.kind == "input" then
    M.type_answer()
  end
  remind()
end

---Adds the language servers' verdict to the request that waits.
---@param check kiwi.Check
function M.annotate(check)
  local request = assert(state.request)
  request.check = check
  if check.state == "failed" then
    table.insert(restore_keys, keys.overlay(transcript.buffer(), card.keys(request)))
  end
  transcript.following(M.draw)
  if M.review then
    M.review:show_problems(check.problems)
  end
  remind()
end

---Whether the user can see what the request asks for.
---@return boolean
function M.in_view()
  if viewer.shows(state.request) or (M.review and M.review:in_view()) then
    return true
  elseif not layout.visible() then
    return reminded_whole
  end
  local first, last =
    transcript.footer_line() + title_offset, vim.api.nvim_buf_line_count(transcript.buffer())
  local top, bottom = vim.fn.line("w0", layout.wins.transcript), vim.fn.line("w$", layout.wins.transcript)
  -- All of it, or as much as the window holds.
  return bottom >= last - 1 or top >= first
end

---Whether a key that has just been pressed may act on the request. If it is out of sight, the key shows it.
---@param harmless? boolean Whether the key answers nothing that it does not show first.
---@return boolean
function M.takes_key(harmless)
  if not state.request then
    toast.say("Nothing is waiting for an answer.")
    return false
  end
  if transcript.focused() and vim.fn.line(".") < transcript.footer_line() then
    -- Further up in the transcript, `y` or `n` was meant as a yank or a search.
    M.enter()
    return false
  elseif not (harmless or M.in_view()) then
    layout.open()
    client.start()
    M.reveal()
    guard.restart()
    return false
  end
  return guard.listening()
end

---@param choice kiwi.Choice
---@return boolean answered
function M.answer(choice)
  local request = state.request
  local fits = request
    and (
      choice == "no"
      or (request.kind == "review" and choice == "yes")
      or (request.kind == "approve" and (choice ~= "always" or request.canAlways))
    )
  if fits then
    send(M.review and M.review:answer(choice) or { choice = choice })
  end
  return fits == true
end

function M.send_back()
  if vim.tbl_get(state.request or {}, "check", "state") == "failed" then
    send({ choice = "no", sendBack = true })
  else
    toast.say("The language server has found nothing to send back.")
  end
end

function M.edit()
  local request = assert(state.request)
  if M.review then
    M.review:side_by_side()
  elseif request.editable then
    field.open({
      title = request.title,
      value = request.editable,
      filetype = request.commit and "gitcommit" or request.language or "text",
      submit = function(text)
        send({ choice = "yes", text = text ~= request.editable and text or nil })
      end,
      cancel = guard.restart,
    })
  end
end

function M.show_all()
  viewer.show((assert(state.request)))
end

function M.mark()
  local option = pick.current()
  if option and state.request.multiple then
    local view = vim.fn.winsaveview()
    pick.marked[option] = not pick.marked[option]
    M.draw()
    vim.fn.winrestview(view)
  end
end

---Sends the marked options, or else the one under the cursor.
function M.choose()
  if state.request.kind ~= "pick" then
    return
  end
  local picked, option = pick.indexes(), pick.current()
  if #picked > 0 or option then
    send({ choice = "yes", picked = #picked > 0 and picked or { option - 1 } })
  else
    M.reveal()
  end
end

local group = vim.api.nvim_create_augroup("kiwi.request", {})
vim.api.nvim_create_autocmd(
  { "TabEnter", "VimResized" },
  { group = group, callback = vim.schedule_wrap(remind) }
)
vim.api.nvim_create_autocmd(
  "User",
  { group = group, pattern = { "KiwiOpen", "KiwiClose" }, callback = remind }
)

return M
