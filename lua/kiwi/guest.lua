-- A conversation that another frontend shows, and that edits this Neovim's buffers, can be answered from here.
local request = require("kiwi.ui.request")
local state = require("kiwi.state")

local M = {}

local GONE_CHECK_MS = 1000

---A core that is killed says nothing, and Neovim has no event for a channel that closes.
---@param guest kiwi.Guest
local function watch(guest)
  if state.guest == guest and next(vim.api.nvim_get_chan_info(guest.channel)) then
    vim.defer_fn(function()
      watch(guest)
    end, GONE_CHECK_MS)
  elseif state.guest == guest then
    M.show(guest.channel, guest.conversation)
  end
end

---Called by that conversation's core. A Neovim that has a conversation of its own shows only that.
---@param channel integer
---@param conversation string
---@param asked? kiwi.Request Nil once it is settled.
function M.show(channel, conversation, asked)
  if asked and not state.running then
    state.guest = { channel = channel, conversation = conversation }
    request.open(asked)
    watch(state.guest)
  elseif state.guest and state.guest.channel == channel then
    state.guest = nil
    request.close()
  end
end

return M
