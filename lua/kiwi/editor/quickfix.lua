-- Quickfix as a work list. Kiwi's lists go on top of the user's, and neither focus nor windows change.
local buffer = require("kiwi.editor.buffer")

local M = {}

local TICK = "✓ "

---@return integer
local function capacity()
  return vim.fn.exists("+chistory") == 1 and vim.o.chistory or 10
end

---@param nr integer
local function make_current(nr)
  vim.cmd(("silent %dchistory"):format(nr))
end

---The list to fill again: Kiwi's last of this kind or, where one more would push the oldest out, its first.
---@param kind? string
---@return integer? nr
local function reusable(kind)
  local count, first = vim.fn.getqflist({ nr = "$" }).nr, nil
  for nr = count, 1, -1 do
    local context = vim.fn.getqflist({ nr = nr, context = 0 }).context
    if type(context) == "table" and context.kiwi then
      if kind and context.kiwi == kind then
        return nr
      end
      first = nr
    end
  end
  return count >= capacity() and first or nil
end

---@param title string
---@param places kiwi.Place[]
---@param kind? string A list replaces the earlier one of its kind, which is out of date.
function M.show(title, places, kind)
  local items = vim.tbl_map(function(place)
    return { filename = place.path, lnum = place.line, text = place.text }
  end, places)
  local nr = reusable(kind)
  local list = { nr = nr or "$", title = "Kiwi: " .. title, items = items, context = { kiwi = kind or true } }
  vim.fn.setqflist({}, nr and "r" or " ", list)
  if nr then
    make_current(nr)
  end
end

---@param id? integer The current list, if left out.
---@return { path: string, line: integer, text: string, index: integer, done: boolean }[]
function M.entries(id)
  local entries = {}
  for index, item in ipairs(vim.fn.getqflist({ id = id or 0, items = 0 }).items) do
    if item.bufnr > 0 and buffer.is_file(item.bufnr) then
      local path, done = vim.api.nvim_buf_get_name(item.bufnr), vim.startswith(item.text, TICK)
      table.insert(entries, { path = path, line = item.lnum, text = item.text, index = index, done = done })
    end
  end
  return entries
end

---Makes the current list the user's work, which no later list of Kiwi's replaces.
---@return integer id
function M.adopt()
  local list = vim.fn.getqflist({ id = 0, context = 0 })
  if type(list.context) == "table" and list.context.kiwi then
    vim.fn.setqflist({}, "a", { id = list.id, context = {} })
  end
  return list.id
end

---Marks an entry as done. It is known by its text, since the user may have pruned the list meanwhile.
---@param id integer
---@param entry { path: string, text: string, index: integer }
function M.tick(id, entry)
  local found
  for _, other in ipairs(M.entries(id)) do
    local is_alike = other.path == entry.path and other.text == entry.text
    found = is_alike and (not found or other.index <= entry.index) and other or found
  end
  if found then
    local list = vim.fn.getqflist({ id = id, items = 0, nr = 0 })
    list.items[found.index].text = TICK .. entry.text
    vim.fn.setqflist({}, "r", { id = id, items = list.items, idx = found.index })
    make_current(list.nr)
  end
end

return M
