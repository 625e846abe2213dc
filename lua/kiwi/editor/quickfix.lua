-- Quickfix as a work list. Kiwi's lists go on top of the user's, and neither focus nor windows change.
local buffer = require("kiwi.editor.buffer")

local M = {}

local TICK = "✓ "

---@alias kiwi.Place { path: string, line: integer, text: string }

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
      if context.kiwi == kind then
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
  kind = type(kind) == "string" and kind or nil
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
---@return { id: integer, entries: (kiwi.Place|{ index: integer, done: boolean })[] }
function M.list(id)
  local list, entries = vim.fn.getqflist({ id = type(id) == "number" and id or 0, items = 0 }), {}
  for index, item in ipairs(list.items) do
    if item.bufnr > 0 and buffer.is_file(item.bufnr) then
      local path, done = vim.api.nvim_buf_get_name(item.bufnr), vim.startswith(item.text, TICK)
      table.insert(entries, { path = path, line = item.lnum, text = item.text, index = index, done = done })
    end
  end
  return { id = list.id, entries = entries }
end

---Marks an entry as done. It is found by its text, since the user may have pruned the list meanwhile.
---@param id integer
---@param entry kiwi.Place
function M.tick(id, entry)
  local found = vim.iter(M.list(id).entries):find(function(other)
    return other.path == entry.path and other.text == entry.text
  end)
  if found then
    local list = vim.fn.getqflist({ id = id, items = 0, nr = 0 })
    list.items[found.index].text = TICK .. entry.text
    vim.fn.setqflist({}, "r", { id = id, items = list.items, idx = found.index })
    make_current(list.nr)
  end
end

return M
