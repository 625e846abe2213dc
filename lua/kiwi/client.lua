-- The process that connects this Neovim to a conversation's core. Lua only notifies it, so the editor never waits for Node.
local config = require("kiwi.config")
local install = require("kiwi.install")
local state = require("kiwi.state")

local M = {}

local PROTOCOL_VERSION = 1
local KEPT_STDERR = 4000

---@type integer?
local channel
---Commands that wait for the first snapshot.
---@type kiwi.Command[]
local queue = {}
---Where the next start goes on from, after a crash.
---@type { conversation: string, cwd: string }?
local resume
---Whether the conversation holds a prompt. An empty one is not saved, so it cannot be resumed.
local resumable = false
local last_id = 0
---Stands for the build that the start waits for.
---@type table?
local build
---One build is enough, also for sources whose dates lie in the future.
local has_built = false

---@param failure? { title: string, body: string }
local function ended(failure)
  local unsent = state.unconfirmed
  channel, queue = nil, {}
  state.running, state.status, state.unconfirmed, state.others = false, nil, {}, {}
  require("kiwi.events").ended(failure, unsent)
end

---@param code integer
---@param stderr string
local function died(code, stderr)
  local status = state.status
  local how = code > 128 and ("signal %d"):format(code - 128) or ("exit code %d"):format(code)
  -- A start that failed is not tried with the same conversation again, which may be the cause.
  resume = status and resumable and { conversation = status.conversation, cwd = status.cwd } or nil
  local remedy = resume and ":Kiwi resumes the conversation."
    or ":Kiwi tries again, and :checkhealth kiwi looks for the cause."
  ended({
    title = (status and "Kiwi stopped (%s)" or "Kiwi could not start (%s)"):format(how),
    body = vim.trim(vim.trim(stderr) .. "\n" .. remedy),
  })
end

---@return string[]
local function arguments()
  local args = config.options.args or {}
  if not resume then
    return args
  end
  -- Of two --resume flags the last one counts.
  local kept = vim.tbl_filter(function(arg)
    return arg ~= "--continue"
  end, args)
  return vim.list_extend(kept, { "--resume", resume.conversation })
end

local function start_core()
  local stderr = ""
  local ok, job = pcall(vim.fn.jobstart, install.command("serve", "--stdio", unpack(arguments())), {
    rpc = true,
    cwd = resume and vim.uv.fs_stat(resume.cwd) and resume.cwd or nil,
    on_stderr = function(_, lines)
      stderr = (stderr .. table.concat(lines, "\n")):sub(-KEPT_STDERR)
    end,
    on_exit = function(id, code)
      if id == channel and vim.v.exiting == vim.NIL then
        died(code, stderr)
      end
    end,
  })
  if not ok or job <= 0 then
    return ended({ title = ("`%s` could not be run."):format(install.node()), body = install.NODE_REMEDY })
  end
  channel, state.running = job, true
end

---@param fault "missing"|"stale"
local function build_first(fault)
  local title = fault == "stale" and "Kiwi has been updated, and is building" or "Kiwi is building"
  local events = require("kiwi.events")
  local this = {}
  build, has_built, state.running = this, true, true
  events.building(title, "")
  install.build(function(output)
    if build == this then
      events.building(title, output)
    end
  end, function(ok, output)
    if build ~= this then
      return
    end
    build = nil
    if ok then
      return start_core()
    end
    local again = fault == "stale" and ":Kiwi starts the old build." or ":Kiwi tries again."
    ended({ title = "The build failed", body = ("%s\n%s"):format(output:sub(-KEPT_STDERR), again) })
  end)
end

---Starts the core, unless it runs.
function M.start()
  if channel or build then
    return
  end
  if state.guest then
    resume = { conversation = state.guest.conversation, cwd = vim.fn.getcwd() }
  end
  local cause, remedy = install.missing_node()
  local fault = install.build_fault()
  if cause then
    ended({ title = cause, body = remedy or "" })
  elseif not fault or (fault == "stale" and has_built) then
    start_core()
  elseif install.can_build() then
    build_first(fault)
  else
    ended({ title = "This copy of Kiwi is not built.", body = install.BUILD_REMEDY })
  end
end

---@param failure? { title: string, body: string }
function M.stop(failure)
  if channel then
    vim.fn.jobstop(channel)
  end
  if channel or build then
    resume, build = nil, nil
    ended(failure)
  end
end

---A prompt starts the core. Any other command means nothing without one.
---@param command kiwi.Command
---@param with_answer? boolean Whether a prompt belongs to the answer to the request.
function M.send(command, with_answer)
  if state.guest and (with_answer or command.type == "answer" or command.type == "interrupt") then
    pcall(vim.rpcnotify, state.guest.channel, "kiwi", command)
    return
  elseif command.type == "submit" then
    last_id = last_id + 1
    command.id = last_id
    table.insert(state.unconfirmed, command)
    M.start()
  end
  if command.type == "submit" or command.type == "answer" then
    require("kiwi.ui.input").mark()
  end
  if channel and state.status then
    -- If the channel has just closed, on_exit is about to say why and give the text back.
    pcall(vim.rpcnotify, channel, "kiwi", command)
  elseif channel or build then
    table.insert(queue, command)
  end
end

---@param item kiwi.Item
---@return boolean
local function is_prompt(item)
  return item.kind == "user"
end

---Called by the core.
---@param events kiwi.Event[]
function M.receive(events)
  if not channel then
    return
  end
  for _, event in ipairs(events) do
    if event.type == "snapshot" and event.version ~= PROTOCOL_VERSION then
      return M.stop({
        title = "Kiwi's core and its Neovim plugin are of different versions.",
        body = ("Run `npm run build` in %s, and restart Neovim."):format(install.root),
      })
    elseif event.type == "accepted" then
      state.unconfirmed = vim.tbl_filter(function(command)
        return command.id ~= event.id
      end, state.unconfirmed)
    elseif event.type == "snapshot" then
      local before = state.status and state.status.conversation
      if before and before ~= event.status.conversation then
        require("kiwi.ui.input").switch(resumable and before or nil, event.status.conversation)
      end
      resumable = vim.iter(event.items):any(is_prompt)
    elseif event.type == "turn_start" then
      resumable = true
    end
  end
  require("kiwi.events").handle(events)
  while channel and state.status and #queue > 0 do
    pcall(vim.rpcnotify, channel, "kiwi", table.remove(queue, 1))
  end
end

return M
