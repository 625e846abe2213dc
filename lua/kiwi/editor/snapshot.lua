-- What the core is told about a buffer.
local buffer = require("kiwi.editor.buffer")
local sync = require("kiwi.editor.sync")
local text = require("kiwi.editor.text")

local M = {}

local MAX_BYTES = 20 * 1024 * 1024

---@class kiwi.editor.Snapshot
---@field buf integer
---@field uri string
---@field version string
---@field modified boolean
---@field exists boolean Whether its file is on disk.
---@field borrowed boolean Whether only Kiwi has it open.
---@field fileformat string
---@field fileencoding string
---@field eol boolean
---@field too_large boolean
---@field body? string[] Left out if the core has this version.

--- 'fixendofline' adds a final newline at each write, but leaves 'endofline' off.
---@param buf integer
---@return boolean
local function ends_with_newline(buf)
  local options = vim.bo[buf]
  local file = not options.endofline
    and options.fixendofline
    and io.open(vim.api.nvim_buf_get_name(buf), "rb")
  if not file then
    return options.endofline
  end
  file:seek("end", -2)
  local last = file:read(2) or ""
  file:close()
  return last:match("\n%z?$") ~= nil and vim.b[buf].kiwi_unended ~= vim.fn.undotree(buf).save_last
end

---@param buf integer
---@param wanted boolean
function M.set_final_newline(buf, wanted)
  local changes = ends_with_newline(buf) ~= wanted
  vim.bo[buf].endofline = wanted
  if changes then
    vim.bo[buf].modified = true
    -- Until the next write, the file's own last byte says nothing.
    vim.b[buf].kiwi_unended = not wanted and vim.fn.undotree(buf).save_last or nil
  end
end

--- Differs whenever the text that the buffer would write may differ.
---@param buf integer
---@return string
function M.version(buf)
  local options = vim.bo[buf]
  local tick = vim.api.nvim_buf_get_changedtick(buf)
  return ("%d:%d:%s:%s:%s"):format(
    buf,
    tick,
    options.fileformat,
    options.fileencoding,
    ends_with_newline(buf)
  )
end

---@param buf integer
---@param known? string The version whose text the core already has.
---@return kiwi.editor.Snapshot
function M.of(buf, known)
  local version = M.version(buf)
  local too_large = vim.api.nvim_buf_get_offset(buf, vim.api.nvim_buf_line_count(buf)) > MAX_BYTES
  return {
    buf = buf,
    uri = vim.uri_from_bufnr(buf),
    version = version,
    modified = vim.bo[buf].modified,
    exists = buffer.on_disk(buf),
    borrowed = vim.b[buf].kiwi_borrowed ~= nil,
    fileformat = vim.bo[buf].fileformat,
    fileencoding = vim.bo[buf].fileencoding,
    eol = ends_with_newline(buf),
    too_large = too_large,
    body = version ~= known and not too_large and text.body(buf) or nil,
  }
end

---@param path string
---@param known string
---@return kiwi.editor.Snapshot? nil if the file is not loaded.
function M.read(path, known)
  local buf = buffer.loaded(path)
  if buf then
    sync.refresh(buf)
    return M.of(buf, known)
  end
end

---@return string[]
function M.unsaved()
  local paths = {}
  for _, buf in ipairs(buffer.loaded_files()) do
    paths[#paths + 1] = vim.bo[buf].modified and vim.api.nvim_buf_get_name(buf) or nil
  end
  return paths
end

return M
