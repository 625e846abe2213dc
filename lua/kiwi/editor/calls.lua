-- What the core can ask of the editor, as "module.function". A call is held back for as long as its module's
-- "function_must_wait", if there is one, says so.
local async = require("kiwi.editor.async")
local lease = require("kiwi.editor.lease")

local M = {}

local ORPHAN_CHECK_MS = 1000
local HELD_BACK_CHECK_MS = 50

---@param name string
---@return function
local function resolve(name)
  local module, field = name:match("^(.+)%.(.+)$")
  return require("kiwi.editor." .. module)[field]
end

---@class kiwi.editor.Task
---@field run function
---@field must_wait? fun(): boolean

---@type kiwi.editor.Task[]
local held_back = {}

--- Most commands are refused while the command-line window is open (E11).
---@param task kiwi.editor.Task
---@return boolean
local function is_possible(task)
  return vim.fn.getcmdwintype() == "" and not (task.must_wait and task.must_wait())
end

local function run_held_back()
  while #held_back > 0 and is_possible(held_back[1]) do
    table.remove(held_back, 1).run()
  end
  if #held_back > 0 then
    vim.defer_fn(run_held_back, HELD_BACK_CHECK_MS)
  end
end

---@param task kiwi.editor.Task
---@return boolean held_back
local function when_possible(task)
  if #held_back == 0 and is_possible(task) then
    task.run()
    return false
  end
  table.insert(held_back, task)
  if #held_back == 1 then
    vim.defer_fn(run_held_back, HELD_BACK_CHECK_MS)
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
    local must_wait = resolve(name .. "_must_wait")
    return when_possible({
      must_wait = must_wait and function()
        return must_wait(unpack(args))
      end,
      run = function()
        if timeout then
          async.start(id, timeout, answer, resolve(name), unpack(args))
        else
          answer(pcall(resolve(name), unpack(args)))
        end
      end,
    })
  end

  -- Neovim has no event for a channel that closes, and a Kiwi that is killed cannot tidy up.
  local function check()
    if next(vim.api.nvim_get_chan_info(channel)) then
      vim.defer_fn(check, ORPHAN_CHECK_MS)
    else
      package.loaded[key] = nil
      async.cancel_all()
      when_possible({ run = lease.release_all })
    end
  end
  check()
end

return M
