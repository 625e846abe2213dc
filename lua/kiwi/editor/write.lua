-- A write that fails, as on a full disk, must not leave half a file. Neovim's backup is no help: the user may
-- have switched it off, and `:write!` goes on without one when there is no room for it.
local buffer = require("kiwi.editor.buffer")

local M = {}

---@param path string
---@return string?
local function bytes_of(path)
  local file = io.open(path, "rb")
  if file then
    local bytes = file:read("*a")
    file:close()
    return bytes
  end
end

--- Over what is there, which needs no more room than the file has.
---@param path string
---@param bytes string
local function put_back(path, bytes)
  local file = vim.uv.fs_open(path, vim.uv.fs_stat(path) and "r+" or "w", tonumber("666", 8))
  if file then
    vim.uv.fs_write(file, bytes, 0)
    vim.uv.fs_ftruncate(file, #bytes)
    vim.uv.fs_close(file)
  end
end

--- Runs a command that writes the buffer. If it does not get to the end, the file is put back as it was.
---@param buf integer
---@param command string
---@return string? error
---@return boolean? restored The file was written to, and holds its old bytes again.
function M.whole_or_not_at_all(buf, command)
  local path = vim.api.nvim_buf_get_name(buf)
  local existed, before, writes = buffer.on_disk(buf), bytes_of(path), vim.fn.undotree(buf).save_last
  local failure = buffer.run(buf, command)
  local written = not vim.api.nvim_buf_is_loaded(buf) or vim.fn.undotree(buf).save_last ~= writes
  if not failure or written or bytes_of(path) == before then
    return failure
  elseif before then
    put_back(path, before)
  elseif not existed then
    vim.uv.fs_unlink(vim.uv.fs_realpath(path) or path)
  end
  if bytes_of(path) ~= before then
    return failure .. "; the file on disk is cut off, and only the buffer holds the whole text"
  end
  return failure .. "; the file on disk is as it was", true
end

return M
