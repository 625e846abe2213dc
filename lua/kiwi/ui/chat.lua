-- What the user does with the chat. The cursor moves only here, as the direct result of a key or command.
local bars = require("kiwi.ui.bars")
local client = require("kiwi.client")
local completion = require("kiwi.ui.completion")
local guard = require("kiwi.ui.request.guard")
local history = require("kiwi.ui.history")
local input = require("kiwi.ui.input")
local keys = require("kiwi.ui.keys")
local layout = require("kiwi.ui.layout")
local loan = require("kiwi.ui.request.loan")
local request = require("kiwi.ui.request")
local state = require("kiwi.state")
local toast = require("kiwi.ui.toast")
local transcript = require("kiwi.ui.transcript")
local windows = require("kiwi.ui.windows")

local M = {}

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
  windows.type_at_end()
  if not state.status then
    -- A first start may ask for the model's key.
    loan.offer()
  end
  bars.refresh()
end

---From the transcript: types the answer to the question that waits, or else a prompt.
function M.type()
  local waiting = state.request
  local takes_text = waiting and (waiting.kind == "input" or waiting.custom)
  -- If the question has only just come, the user was about to type a prompt.
  if waiting and takes_text and (guard.listening() or waiting.secret) then
    request.type_answer()
  else
    to_input()
  end
end

---Goes to the request that waits, or else to the input.
function M.focus()
  local waiting = state.request
  -- A key of the user's own for this in the transcript stands for `i`.
  if transcript.focused() and keys.label("focus", transcript.buffer()) then
    return M.type()
  elseif not waiting then
    return to_input()
  end
  open()
  client.start()
  if waiting.kind == "input" then
    request.type_answer()
  elseif not request.select() then
    request.enter()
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
---@param shell? boolean Whether the user typed the `!` that it starts with.
function M.send(text, selection, shell)
  -- On a tiny screen or from the command-line window it cannot open. The prompt still goes.
  local shown, cause = pcall(open)
  if not shown then
    toast.say(("The chat cannot open: %s"):format(cause))
  end
  if vim.trim(text) == "" then
    return client.start()
  end
  history.add(text, shell)
  if shown then
    transcript.to_end(layout.wins.transcript)
  end
  client.send({ type = "submit", text = text, selection = selection, shell = shell })
  bars.refresh()
end

---Sends what the user typed. The cursor stays, as their next keys are meant for where it is.
---@param text string
---@param selection? kiwi.Selection
---@param shell? boolean
function M.converse(text, selection, shell)
  -- A command may open a list, and a first start may ask for the model's key.
  local may_ask = text:find("^%s*/") or not state.status
  M.send(text, selection, shell)
  request.reveal()
  if may_ask then
    loan.offer()
  end
end

function M.send_input()
  if completion.selected() then
    return keys.press("<C-y>")
  end
  local text, selection, shell = input.take()
  layout.fit_input()
  if vim.trim(text) ~= "" then
    M.converse(text, selection, shell)
    -- An Enter that bounces must not go on to the request, where the next prompt would answer it.
    guard.restart()
  elseif state.request then
    input.attach(selection)
    if guard.listening() then
      M.focus()
    end
  end
end

---@param selection kiwi.Selection
function M.ask_about(selection)
  input.attach(selection)
  to_input()
end

local paste = vim.paste
---The lines of a paste that is still coming in, each in parts.
---@type string[][]?
local pasted

---A paste in the transcript is meant for the input. There it is put in at once: a terminal sends it in small
---parts, and each would cost as much as the whole line that it is added to.
---@param lines string[]
---@param phase -1|1|2|3
---@return boolean
---@diagnostic disable-next-line: duplicate-set-field
vim.paste = function(lines, phase)
  local from_transcript = transcript.focused() and vim.fn.mode() == "n"
  if phase < 2 then
    pasted = (from_transcript or (vim.bo.filetype == "kiwi-input" and vim.fn.mode() == "i")) and { {} } or nil
  end
  if not pasted then
    return paste(lines, phase)
  end
  for index, line in ipairs(lines) do
    pasted[#pasted + 1] = index > 1 and {} or nil
    table.insert(pasted[#pasted], line)
  end
  if phase == 1 or phase == 2 then
    return true
  elseif from_transcript then
    M.type()
  end
  local whole = vim.tbl_map(table.concat, pasted)
  pasted = nil
  local go_on = paste(whole, -1)
  if from_transcript then
    vim.cmd.startinsert({ bang = true })
  end
  return go_on
end

return M
