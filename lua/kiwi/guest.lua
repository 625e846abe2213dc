-- A conversation that this Neovim has not joined, and that edits its buffers, can be answered from here.
local request = require("kiwi.ui.request")
local state = require("kiwi.state")

local M = {}

local CHECK_MS = 500

---The guests that have a request, the first to ask first.
---@type kiwi.Guest[]
local waiting = {}
local watching = false

---A Neovim that has a conversation of its own shows only that, unless the guest has nowhere else to ask.
---@param guest kiwi.Guest
---@return boolean
local function has_room_for(guest)
  if not state.running then
    return true
  end
  return guest.insists and state.status ~= nil and state.status.conversation ~= guest.conversation
end

local function refresh()
  waiting = vim.tbl_filter(function(guest)
    return next(vim.api.nvim_get_chan_info(guest.channel)) ~= nil
  end, waiting)
  if state.guest and not vim.list_contains(waiting, state.guest) then
    local id = state.guest.request.id
    state.guest = nil
    request.close()
    state.announce("KiwiSettled", { id = id })
  end
  local guest = not (state.guest or state.request) and vim.iter(waiting):find(has_room_for)
  if guest then
    state.guest = guest
    request.open(guest.request)
    state.announce(
      "KiwiRequest",
      { id = guest.request.id, kind = guest.request.kind, title = guest.request.title }
    )
  end
  -- A core that is killed says nothing, and Neovim has no event for a channel that closes.
  if #waiting > 0 and not watching then
    watching = true
    vim.defer_fn(function()
      watching = false
      refresh()
    end, CHECK_MS)
  end
end

---Called by that conversation's core.
---@param channel integer
---@param conversation string
---@param asked? kiwi.Request Nil once it is settled.
---@param insists? boolean
function M.show(channel, conversation, asked, insists)
  waiting = vim.tbl_filter(function(guest)
    return guest.channel ~= channel
  end, waiting)
  if asked then
    local guest =
      { channel = channel, conversation = conversation, request = asked, insists = insists == true }
    table.insert(waiting, guest)
  end
  refresh()
end

---Called by the core too, once the language servers have judged the proposal.
---@param channel integer
---@param check kiwi.Check
function M.annotate(channel, check)
  for _, guest in ipairs(waiting) do
    if guest.channel == channel then
      guest.request.check = check
      if state.request == guest.request then
        request.annotate(check)
      end
    end
  end
end

return M
