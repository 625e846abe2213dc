---@alias kiwi.Guest { channel: integer, conversation: string, request: kiwi.Request, insists: boolean }

---What the core last said.
---@class kiwi.State
---@field status? kiwi.Status Nil until the core has spoken, and after it has gone.
---@field request? kiwi.Request
---@field guest? kiwi.Guest Where the request came from, if this Neovim has not joined its conversation.
---@field edits kiwi.Edit[] The inline edits, oldest first.
---@field todos kiwi.Todo[]
---@field running boolean Whether there is a process.
---@field unconfirmed kiwi.Command[] Prompts that the core has not accepted yet.
---@field others kiwi.OtherConversation[] The project's other running conversations.
local M = { todos = {}, edits = {}, running = false, unconfirmed = {}, others = {} }

---@return "off"|"idle"|"working"|"waiting"
function M.phase()
  if M.request then
    return "waiting"
  elseif not M.running then
    return "off"
  elseif #M.unconfirmed > 0 then
    return "working"
  end
  -- Just after an answer the core's last word is still "waiting".
  return M.status and M.status.state ~= "idle" and "working" or "idle"
end

---Fires a `User` event. Scheduled, so that a handler that fails or calls back into Kiwi cannot break off a batch.
---@param name string
---@param data? table
function M.announce(name, data)
  vim.schedule(function()
    vim.api.nvim_exec_autocmds("User", { pattern = name, data = data, modeline = false })
  end)
end

return M
