-- Turns what the core says into what is on screen, and into `User` events.
local bars = require("kiwi.ui.bars")
local client = require("kiwi.client")
local completion = require("kiwi.ui.completion")
local history = require("kiwi.ui.history")
local inline = require("kiwi.inline")
local input = require("kiwi.ui.input")
local keys = require("kiwi.ui.keys")
local layout = require("kiwi.ui.layout")
local loan = require("kiwi.ui.request.loan")
local request = require("kiwi.ui.request")
local state = require("kiwi.state")
local toast = require("kiwi.ui.toast")
local transcript = require("kiwi.ui.transcript")

local M = {}

-- Far from any id of the core's. Using one id shows a repeated failure once.
local FAILURE_ID = -0x7fffffff

local announce = state.announce

---@param item kiwi.Item
local function put(item)
  transcript.put(item)
  if item.kind == "error" and not layout.visible() then
    toast.say(vim.trim(item.title .. "\n" .. item.body))
  end
end

---The receipt that the key reviews.
---@type kiwi.Item?
local receipt

---@param item kiwi.Item
local function offer_review(item)
  if receipt then
    transcript.put(receipt)
  end
  receipt = item
  local key = keys.label("changes") or keys.label("changes", input.buffer())
  local summary = ("%s · %s reviews it"):format(item.summary, key or "/diff last")
  transcript.put(vim.tbl_extend("force", item, { summary = summary }))
end

---@type table<string, fun(event: any)>
local on = {}

function on.snapshot(event)
  request.close()
  state.status, state.todos, state.guest = event.status, event.todos, nil
  receipt = nil
  inline.abandon(event.status.conversation)
  transcript.reset(event.items)
  history.seed(event.items)
  request.draw()
  announce("KiwiStatus")
  if event.request then
    on.request(event)
  end
end

function on.item(event)
  if event.item.kind == "tool" and not transcript.has(event.item.id) then
    -- The next question is the model's, not the user's.
    loan.withdraw()
  end
  if event.item.isReceipt then
    return offer_review(event.item)
  end
  put(event.item)
end

function on.append(event)
  transcript.append(event.id, event.text)
end

function on.remove(event)
  transcript.remove(event.id)
end

function on.status(event)
  state.status = event.status
  announce("KiwiStatus")
end

function on.todos(event)
  state.todos = event.todos
  request.draw()
end

function on.request(event)
  -- A guest's request comes back afterwards.
  state.guest = nil
  request.open(event.request)
  announce("KiwiRequest", { id = event.request.id, kind = event.request.kind, title = event.request.title })
end

function on.checked(event)
  if state.request and state.request.id == event.id then
    request.annotate(event.check)
  end
end

function on.settled(event)
  if state.request and state.request.id == event.id then
    request.close()
  end
  announce("KiwiSettled", { id = event.id })
end

on.completions = completion.receive
on.edit = inline.receive

function on.turn_start()
  loan.withdraw()
  announce("KiwiTurnStart")
end

function on.turn_end(event)
  announce("KiwiTurnEnd", { outcome = event.outcome, receipt = event.receipt })
end

function on.draft(event)
  input.give_back(event.text, event.selection)
  layout.fit_input()
end

function on.copy(event)
  local has_clipboard = vim.fn.has("clipboard") == 1
  for _, register in ipairs({ '"', has_clipboard and "+" or nil }) do
    vim.fn.setreg(register, event.text, event.text:find("\n") and "l" or "c")
  end
  toast.say(
    ("Copied %s%s."):format(event.what, has_clipboard and "" or " for p. Neovim has no clipboard here")
  )
end

function on.edited(event)
  announce("KiwiEdited", { paths = event.paths })
end

function on.others(event)
  state.others = event.conversations
  announce("KiwiStatus")
end

---@param bytes string
local function to_terminal(bytes)
  if vim.api.nvim_ui_send then
    vim.api.nvim_ui_send(bytes)
  elseif vim.iter(vim.api.nvim_list_uis()):any(function(ui)
    return ui.stdout_tty
  end) then
    vim.api.nvim_chan_send(vim.v.stderr, bytes)
  end
end

function on.news(event)
  to_terminal(event.escape)
  if event.conversation ~= (state.status and state.status.conversation) then
    toast.notify(event.text .. "\n:Kiwi /chats goes there")
  end
  announce("KiwiNews", { conversation = event.conversation, text = event.text })
end

function on.exit(event)
  if event.message then
    toast.say(event.message)
  end
  client.stop()
  layout.close()
  transcript.reset({})
end

---@param events kiwi.Event[]
function M.handle(events)
  local only_text = true
  transcript.following(function()
    for _, event in ipairs(events) do
      only_text = only_text and event.type == "append"
      if on[event.type] then
        on[event.type](event)
      end
    end
  end)
  if not only_text then
    bars.refresh()
  end
end

---@param title string
---@param output string
function M.building(title, output)
  if output == "" and not layout.visible() then
    toast.say(title)
  end
  transcript.following(function()
    put({ id = FAILURE_ID, kind = "notice", state = "running", title = title, body = output })
  end)
  bars.refresh()
end

---The core has gone, or never started.
---@param failure? { title: string, body: string }
---@param unsent kiwi.Command[]
function M.ended(failure, unsent)
  state.todos, state.guest = {}, nil
  inline.abandon()
  request.close()
  transcript.following(function()
    transcript.abandon()
    request.draw()
    if failure then
      transcript.remove(FAILURE_ID)
      put({ id = FAILURE_ID, kind = "error", state = "failed", title = failure.title, body = failure.body })
    end
  end)
  for index = #unsent, 1, -1 do
    input.give_back(unsent[index].text, unsent[index].selection, unsent[index].shell)
  end
  bars.refresh()
  announce("KiwiStatus")
end

return M
