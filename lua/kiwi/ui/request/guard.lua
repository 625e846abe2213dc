-- Keeps a key that was on its way to something else from answering a request.
local M = {}

local DEAF_NS = 300 * 1e6

local namespace = vim.api.nvim_create_namespace("kiwi.guard")
local waiting, deaf_since = false, 0

---Whether what appeared at this time has been there long enough for a key to be meant for it.
---@param since number
---@return boolean
function M.is_old(since)
  return vim.uv.hrtime() - since >= DEAF_NS
end

---Whether a request has been there long enough for a key to be meant for it.
---@return boolean
function M.listening()
  return waiting and M.is_old(deaf_since)
end

function M.restart()
  deaf_since = vim.uv.hrtime()
end

---@param buf integer Where bare keys answer. A held key or a run of typing there must end before one counts.
function M.start(buf)
  waiting = true
  M.restart()
  vim.on_key(function(_, typed)
    -- Moving through a list is not typing. Arrows and the mouse start with byte 128.
    if not M.listening() and typed:find("^[^jk%d\128]") and vim.api.nvim_get_current_buf() == buf then
      M.restart()
    end
  end, namespace)
end

function M.stop()
  waiting = false
  vim.on_key(nil, namespace)
end

return M
