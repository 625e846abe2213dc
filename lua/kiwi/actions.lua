-- What each <Plug>(kiwi-NAME) does.
local chat = require("kiwi.ui.chat")
local client = require("kiwi.client")
local completion = require("kiwi.ui.completion")
local inline = require("kiwi.inline.actions")
local input = require("kiwi.ui.input")
local keys = require("kiwi.ui.keys")
local pick = require("kiwi.ui.request.pick")
local request = require("kiwi.ui.request")
local state = require("kiwi.state")
local transcript = require("kiwi.ui.transcript")

---@param action fun(argument: any)
---@param argument any
---@return fun()
local function with(action, argument)
  return function()
    action(argument)
  end
end

---For keys that act on the waiting request.
---@param action fun(argument: any)
---@param argument? any
---@return fun()
local function guarded(action, argument)
  return function()
    if request.takes_key() then
      action(argument)
    end
  end
end

---For keys that act on an option.
---@param action fun()
---@return fun()
local function picking(action)
  return function()
    pick.follow_count()
    guarded(action)()
  end
end

---@param choice kiwi.Choice
local function answer(choice)
  -- `2yy` and `"ay` were meant as yanks.
  if vim.v.count > 0 or vim.v.register:find("%w") then
    return
  elseif not request.answer(choice) then
    chat.focus()
  end
end

---@param choice "yes"|"no"
---@return fun()
local function yes_or_no(choice)
  return function()
    if not inline.answer_key(choice) then
      guarded(answer, choice)()
    end
  end
end

return vim.tbl_extend("error", require("kiwi.ui.review.actions"), {
  toggle = chat.toggle,
  focus = chat.focus,
  type = chat.type,
  close = require("kiwi.ui.layout").close,
  help = require("kiwi.ui.help").show,
  fix = inline.fix,
  ["to-chat"] = inline.to_chat,
  why = require("kiwi.context").why,
  changes = with(chat.converse, "/diff last"),
  chats = with(chat.converse, "/chats"),
  interrupt = function()
    if inline.interrupt() then
      return
    end
    -- A delegated agent outlives its turn, but leaving Insert mode must not end it.
    local leaves_insert = state.phase() == "idle" and vim.fn.mode() == "i"
    if state.phase() ~= "off" and not leaves_insert then
      client.send({ type = "interrupt" })
    else
      vim.cmd.stopinsert()
    end
  end,
  background = function()
    if state.status and state.status.canBackground then
      client.send({ type = "background" })
    elseif transcript.focused() then
      keys.press("<C-b>")
    end
  end,
  mode = function()
    if vim.fn.pumvisible() == 1 then
      keys.press("<C-p>")
    else
      client.send({ type = "submit", text = "/mode next" })
    end
  end,

  send = chat.send_input,
  newline = with(keys.press, "<CR>"),
  complete = completion.next,
  older = function()
    if input.text() == "" and transcript.has_queued() then
      client.send({ type = "take_back" })
    else
      input.recall(-1)
    end
  end,
  newer = with(input.recall, 1),
  fold = transcript.fold,
  put = require("kiwi.ui.put").code_block,
  ["open-file"] = require("kiwi.ui.jump").open,
  ["next-prompt"] = with(transcript.to_prompt, 1),
  ["previous-prompt"] = with(transcript.to_prompt, -1),

  yes = yes_or_no("yes"),
  no = yes_or_no("no"),
  all = guarded(answer, "all"),
  always = guarded(answer, "always"),
  reason = guarded(answer, "reason"),
  ["send-back"] = guarded(request.send_back),
  edit = guarded(request.edit),
  diff = guarded(request.show_all),
  choose = picking(request.choose),
  mark = picking(request.mark),
})
