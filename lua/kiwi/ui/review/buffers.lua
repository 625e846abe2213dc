-- Which buffer shows which file under review. One buffer may show those of several reviews.
local keys = require("kiwi.ui.keys")
local marks = require("kiwi.ui.review.marks")
local reviewed = require("kiwi.ui.review.file")

local M = {}

local group = vim.api.nvim_create_augroup("kiwi.review", {})

---@type table<kiwi.ReviewedFile, true>
local files = {}
---@type table<integer, { users: integer, restore_keys: fun() }>
local by_buffer = {}

---@param file kiwi.ReviewedFile
local function detach(file)
  marks.clear(file)
  local shared = by_buffer[file.buf]
  if shared then
    shared.users = shared.users - 1
    if shared.users == 0 then
      shared.restore_keys()
      by_buffer[file.buf] = nil
    end
  end
  file.buf = nil
end

---@param file kiwi.ReviewedFile
---@param buf integer
function M.attach(file, buf)
  detach(file)
  by_buffer[buf] = by_buffer[buf] or { users = 0, restore_keys = keys.overlay(buf, keys.review) }
  by_buffer[buf].users = by_buffer[buf].users + 1
  file.buf, file.blocks = buf, {}
  file.shows_after = file.applied or (file.proposal.kind == "create" and vim.b[buf].kiwi_stand_in)
  marks.draw(file)
end

---@param buf integer
---@param reread? boolean
local function notice(buf, reread)
  local name = vim.api.nvim_buf_get_name(buf)
  local real = vim.uv.fs_realpath(name) or name
  for file in pairs(files) do
    local path = file.proposal.path
    if (reread or not reviewed.drawn(file)) and (path == name or vim.uv.fs_realpath(path) == real) then
      M.attach(file, buf)
    end
  end
end

local function watch()
  vim.api.nvim_create_autocmd({ "BufWinEnter", "BufReadPost" }, {
    group = group,
    callback = function(event)
      notice(event.buf, event.event == "BufReadPost")
    end,
  })
  vim.api.nvim_create_autocmd("WinResized", {
    group = group,
    callback = function()
      vim.iter(vim.tbl_keys(files)):each(marks.draw)
    end,
  })
  vim.api.nvim_create_autocmd({ "CursorMoved", "WinScrolled" }, {
    group = group,
    callback = function(event)
      if by_buffer[event.buf] and vim.fn.line(".") == vim.fn.line("w0") then
        marks.show_top(vim.api.nvim_get_current_win())
      end
    end,
  })
end

---@param added kiwi.ReviewedFile[]
function M.add(added)
  if not next(files) then
    watch()
  end
  for _, file in ipairs(added) do
    files[file] = true
  end
  for _, win in ipairs(vim.api.nvim_list_wins()) do
    notice(vim.api.nvim_win_get_buf(win))
  end
end

---@param removed kiwi.ReviewedFile[]
function M.remove(removed)
  for _, file in ipairs(removed) do
    files[file] = nil
    detach(file)
  end
  if not next(files) then
    vim.api.nvim_clear_autocmds({ group = group })
  end
end

return M
