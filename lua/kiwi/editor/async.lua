-- Waiting without blocking the editor: a job is a coroutine with a deadline.
local M = {}

local POLL_MS = 5

---@class kiwi.editor.Job
---@field deadline number
---@field resume fun(...)

---@type table<integer, kiwi.editor.Job>
local by_id = {}
---@type table<thread, kiwi.editor.Job>
local by_thread = setmetatable({}, { __mode = "k" })

---@return number milliseconds
function M.now()
  return vim.uv.hrtime() / 1e6
end

---@param id integer
---@param timeout number
---@param done fun(ok: boolean, value: any)
---@param work function
function M.start(id, timeout, done, work, ...)
  local thread = coroutine.create(work)
  local job = {
    deadline = M.now() + timeout,
    resume = function(...)
      local ok, value = coroutine.resume(thread, ...)
      if coroutine.status(thread) == "dead" then
        by_id[id], by_thread[thread] = nil, nil
        done(ok, value)
      end
    end,
  }
  by_id[id], by_thread[thread] = job, job
  job.resume(...)
end

---@param id integer
function M.cancel(id)
  if by_id[id] then
    by_id[id].deadline = 0
  end
end

function M.cancel_all()
  for id in pairs(by_id) do
    M.cancel(id)
  end
end

---@return boolean
function M.has_time()
  return M.now() < by_thread[coroutine.running()].deadline
end

--- Lets everything that is already scheduled run first.
function M.pause()
  vim.schedule(by_thread[coroutine.running()].resume)
  coroutine.yield()
end

---@param condition fun(): any
---@param limit? number Milliseconds, if fewer than the job has left.
---@return boolean met
function M.wait(condition, limit)
  local job = by_thread[coroutine.running()]
  local last = M.now() + (limit or math.huge)
  while not condition() do
    if M.now() >= math.min(job.deadline, last) then
      return false
    end
    vim.defer_fn(job.resume, POLL_MS)
    coroutine.yield()
  end
  return true
end

return M
