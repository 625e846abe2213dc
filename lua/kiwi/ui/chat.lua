-- What the user does with the chat. The cursor moves only here, as the direct result of a key or command.
local bars = require("kiwi.ui.bars")
local client = require("kiwi.client")
local completion = require("kiwi.ui.completion")
local history = require("kiwi.ui.history")
local input = require("kiwi.ui.input")
local keys = require("kiwi.ui.keys")
local layout = require("kiwi.ui.layout")
local request = require("kiwi.ui.request")
local state = require("kiwi.state")
local transcript = require("kiwi.ui.transcript")

local M = {}

---Whether the user opened the chat to type, and the core's first words were a question.
local diverted = false

local function open()
  local was_visible = layout.visible()
  layout.open()
  if not was_visible then
    request.reveal()
  end
end

local function to_input()
  open()
  client.start()
  vim.api.nvim_set_current_win(layout.wins.input)
  vim.fn.cursor(vim.fn.line("$"), 1)
  vim.cmd.startinsert({ bang = true })
  -- A first start may ask for the model's key.
  diverted = not state.status
  request.expect(diverted)
  bars.refresh()
end

---Goes to the request that waits, or else to the input.
function M.focus()
  local waiting = state.request
  local in_transcript = transcript.focused()
  if waiting and (waiting.kind == "input" or (waiting.custom and in_transcript)) then
    open()
    request.type_answer()
  elseif waiting and not in_transcript then
    open()
    request.enter()
  else
    to_input()
  end
end

---Once the questions of a first start are over, goes on to the input that the user was heading for.
function M.resume_typing()
  if diverted and state.phase() == "idle" and request.expected() and transcript.focused() then
    to_input()
  end
end

function M.toggle()
  -- After a crash the chat is still on screen, and :Kiwi is the way to go on.
  if layout.visible() and state.running then
    layout.close()
  else
    M.focus()
  end
end

---@param text string
---@param selection? kiwi.Selection
function M.send(text, selection)
  open()
  if vim.trim(text) == "" then
    return client.start()
  end
  diverted = false
  history.add(text)
  transcript.to_end(layout.wins.transcript)
  client.send({ type = "submit", text = text, selection = selection })
  bars.refresh()
end

---Sends, and puts the cursor in the transcript, where one key answers an approval.
---@param text string
---@param selection? kiwi.Selection
function M.converse(text, selection)
  M.send(text, selection)
  request.enter()
  request.expect(true)
end

function M.send_input()
  if completion.selected() then
    return keys.press("<C-y>")
  end
  local text, selection = input.take()
  layout.fit_input()
  if vim.trim(text) ~= "" and state.request then
    -- Whoever types past a request may well type on, and in the transcript that would answer it.
    M.send(text, selection)
    request.reveal()
  elseif vim.trim(text) ~= "" then
    M.converse(text, selection)
  elseif state.request then
    input.attach(selection)
    M.focus()
  end
end

---@param selection kiwi.Selection
function M.ask_about(selection)
  input.attach(selection)
  to_input()
end

-- A paste in the transcript is meant for the input. Left alone, it would end in an error and a prompt.
local paste = vim.paste
---@param lines string[]
---@param phase -1|1|2|3
---@return boolean
---@diagnostic disable-next-line: duplicate-set-field
vim.paste = function(lines, phase)
  if not (transcript.focused() and vim.fn.mode() == "n") then
    return paste(lines, phase)
  end
  M.focus()
  local go_on = paste(lines, phase)
  vim.cmd.startinsert({ bang = true })
  return go_on
end

return M
