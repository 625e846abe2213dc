-- What the core can ask of the editor, as "module.function".
local async = require("kiwi.editor.async")
local lease = require("kiwi.editor.lease")

local M = {}

local ORPHAN_CHECK_MS = 1000
local CMDWIN_CHECK_MS = 50

---@param name string
---@return function
local function resolve(name)
  local module, field = name:match("^(.+)%.(.+)$")
  return require("kiwi.editor." .. module)[field]
end

---@type function[]
local held_back = {}

local function run_held_back()
  while #held_back > 0 and vim.fn.getcmdwintype() == "" do
    table.remove(held_back, 1)()
  end
  if #held_back > 0 then
    vim.defer_fn(run_held_back, CMDWIN_CHECK_MS)
  end
end

--- Most commands are refused while the command-line window is open (E11), so work waits for it to close.
---@param work function
---@return boolean held_back
local function when_possible(work)
  if #held_back == 0 and vim.fn.getcmdwintype() == "" then
    work()
    return false
  end
  table.insert(held_back, work)
  if #held_back == 1 then
    vim.defer_fn(run_held_back, CMDWIN_CHECK_MS)
  end
  return true
end

---@param channel integer
function M.serve(channel)
  local key = "kiwi.editor:" .. channel

  --- The answer is a notification.
  ---@param id integer
  ---@param name string
  ---@param args any[]
  ---@param timeout? number For a function that waits on a language server.
  ---@return boolean held_back
  package.loaded[key] = function(id, name, args, timeout)
    local function answer(ok, value)
      pcall(vim.rpcnotify, channel, "kiwi_editor_done", id, ok, value == nil and vim.NIL or value)
    end
    return when_possible(function()
      if timeout then
        async.start(id, timeout, answer, resolve(name), unpack(args))
      else
        answer(pcall(resolve(name), unpack(args)))
      end
    end)
  end

  -- Neovim has no event for a channel that closes, and a Kiwi that is killed cannot tidy up.
  local function check()
    if next(vim.api.nvim_get_chan_info(channel)) then
      vim.defer_fn(check, ORPHAN_CHECK_MS)
    else
      package.loaded[key] = nil
      when_possible(lease.release_all)
    end
  end
  check()
end

return M
