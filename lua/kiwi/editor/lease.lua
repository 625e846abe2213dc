-- Files that are loaded out of sight for as long as one operation needs them. The count is kept on the buffer,
-- since another Kiwi may need it too.
local buffer = require("kiwi.editor.buffer")
local sync = require("kiwi.editor.sync")

local M = {}

---@type table<integer, table<integer, true>>
local leases = {}

--- What an EditorConfig would convert in the whole file at the next write.
local CONVERSIONS = { "charset", "end_of_line", "insert_final_newline" }

---@param buf integer
local function load_unconverted(buf)
  local properties, usual = require("editorconfig").properties or {}, {}
  for _, name in ipairs(buffer.on_disk(buf) and CONVERSIONS or {}) do
    usual[name], properties[name] = properties[name], nil
  end
  buffer.despite_swap(function()
    vim.cmd(("silent! keepalt keepjumps call bufload(%d)"):format(buf))
  end)
  for name, apply in pairs(usual) do
    properties[name] = apply
  end
end

---@param path string
---@return integer
local function borrow(path)
  local known = buffer.find(path)
  local buf = known or vim.fn.bufadd(path)
  local listed = vim.bo[buf].buflisted
  load_unconverted(buf)
  if not vim.api.nvim_buf_is_loaded(buf) then
    error(("%s could not be loaded. Open it in Neovim to see why."):format(path), 0)
  end
  -- What a template or another autocommand put there is not the user's work.
  vim.bo[buf].modified = false
  vim.bo[buf].buflisted = listed
  vim.b[buf].kiwi_borrowed = { known = known ~= nil, listed = listed, holders = 0 }
  return buf
end

--- Loads a file unless it is loaded, until `release`.
---@param id integer
---@param path string
---@return integer buffer
function M.hold(id, path)
  leases[id] = leases[id] or {}
  local buf = buffer.loaded(path)
  if buf then
    sync.refresh(buf)
  else
    buf = borrow(path)
  end
  local borrowed = vim.b[buf].kiwi_borrowed
  if borrowed and not leases[id][buf] then
    leases[id][buf] = true
    borrowed.holders = borrowed.holders + 1
    vim.b[buf].kiwi_borrowed = borrowed
  end
  return buf
end

---@param buf integer
local function give_back(buf)
  local borrowed = vim.api.nvim_buf_is_loaded(buf) and vim.b[buf].kiwi_borrowed
  if not borrowed then
    return
  end
  borrowed.holders = borrowed.holders - 1
  vim.b[buf].kiwi_borrowed = borrowed.holders > 0 and borrowed or nil
  local opened_since = #vim.fn.win_findbuf(buf) > 0 or vim.bo[buf].buflisted ~= borrowed.listed
  if vim.bo[buf].modified then
    vim.bo[buf].buflisted = true
  elseif borrowed.holders == 0 and not opened_since then
    vim.cmd(("silent! %s %d"):format(borrowed.known and "bunload" or "bwipeout", buf))
  end
end

---@param id integer
function M.release(id)
  local held = leases[id] or {}
  leases[id] = nil
  for buf in pairs(held) do
    give_back(buf)
  end
end

function M.release_all()
  for id in pairs(leases) do
    M.release(id)
  end
end

return M
