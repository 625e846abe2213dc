-- What is saved from this editor while a command runs, so that it is not taken for the command's work.
local M = {}

local MAX_BYTES = 20 * 1024 * 1024

---@class kiwi.Save
---@field path string
---@field time number The file's ctime afterwards, in milliseconds.
---@field before? string In base64, since it need not be UTF-8. Absent if it is not known.
---@field isNew? boolean There was no such file.
---@field after string

---@type kiwi.Save[]
local saves = {}

---@param path string
---@return string? content
---@return number? time
local function on_disk(path)
  local stat = vim.uv.fs_stat(path)
  local file = stat and stat.type == "file" and stat.size <= MAX_BYTES and io.open(path, "rb")
  if not (stat and file) then
    return
  end
  local content = file:read("*a")
  file:close()
  return vim.base64.encode(content), stat.ctime.sec * 1000 + stat.ctime.nsec / 1e6
end

---@param channel integer
---@param on boolean
function M.watch(channel, on)
  local group, before = vim.api.nvim_create_augroup("kiwi.editor.saves." .. channel, {}), {}
  saves = {}
  if not on then
    return vim.api.nvim_del_augroup_by_id(group)
  end
  vim.api.nvim_create_autocmd({ "BufWritePre", "FileWritePre", "FileAppendPre" }, {
    group = group,
    callback = function(event)
      -- Its Kiwi was killed.
      if not vim.api.nvim_get_chan_info(channel).id then
        return M.watch(channel, false)
      end
      before[event.match] = { before = on_disk(event.match), isNew = not vim.uv.fs_stat(event.match) }
    end,
  })
  vim.api.nvim_create_autocmd({ "BufWritePost", "FileWritePost", "FileAppendPost" }, {
    group = group,
    callback = function(event)
      local after, time = on_disk(event.match)
      local path = vim.uv.fs_realpath(event.match)
      if path and after then
        saves[#saves + 1] =
          vim.tbl_extend("error", before[event.match] or {}, { path = path, time = time, after = after })
      end
      before[event.match] = nil
    end,
  })
end

--- Oldest first, since the watch began.
---@return kiwi.Save[]
function M.list()
  return saves
end

return M
