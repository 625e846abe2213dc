-- :Kiwi
local chat = require("kiwi.ui.chat")
local client = require("kiwi.client")
local completion = require("kiwi.ui.completion")
local context = require("kiwi.context")

local M = {}

---The core's last answer, and the text that it was for.
---@type { text: string, found: kiwi.Event }?
local known

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local selection = call.range > 0 and context.lines(call.line1, call.line2) or nil
  if vim.trim(call.args) ~= "" then
    chat.converse(call.args, selection)
  elseif selection then
    chat.ask_about(selection)
  else
    chat.toggle()
  end
end

---@param line string
---@return string
local function prompt_of(line)
  return line:match("^.-K%a*%s+(.*)") or ""
end

---@param line string The command line up to the cursor.
function M.prefetch(line)
  local text = prompt_of(line)
  -- Only a word that has just been begun starts the core: passing a line in the history does not.
  if text == "/" or (" " .. text):find("%s@$") then
    client.start()
  end
  if completion.applies(text) then
    completion.ask(text, function(found)
      known = { text = text, found = found }
    end)
  end
end

---@param lead string The word that is being completed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local text = prompt_of(line)
  if not known or not vim.startswith(text, known.text) then
    client.start()
    M.prefetch(line)
    return {}
  end
  local kept = known.text:sub(1, #known.text - #known.found.word)
  local words = {}
  for _, item in ipairs(known.found.items) do
    local whole = kept .. item.text
    -- An answer for a shorter text still serves, narrowed to what has been typed since.
    if text == known.text or vim.startswith(whole, text) then
      table.insert(words, vim.trim(whole:sub(#text - #lead + 1)))
    end
  end
  return words
end

return M
