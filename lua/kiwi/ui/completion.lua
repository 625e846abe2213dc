-- Completion of /commands and @mentions. The words come from the core.
local client = require("kiwi.client")
local keys = require("kiwi.ui.keys")

local M = {}

---Only the latest question counts.
---@type { id: integer, take?: fun(found: kiwi.Event) }
local asked = { id = 0 }
---The text for which the menu was last offered, so that a dismissed menu stays away.
---@type string?
local offered

---@param text string The input up to the cursor.
---@return boolean
function M.applies(text)
  return text:find("^/[^\n]*$") ~= nil or (" " .. text:sub(-500)):find("%s@%S*$") ~= nil
end

---@param text string
---@param take fun(found: kiwi.Event)
function M.ask(text, take)
  asked = { id = asked.id + 1, take = take }
  client.send({ type = "complete", id = asked.id, text = text })
end

---@param found kiwi.Event
function M.receive(found)
  if found.id == asked.id and asked.take then
    asked.take(found)
  end
end

---@return string
local function before_cursor()
  local line, column = unpack(vim.api.nvim_win_get_cursor(0))
  return table.concat(vim.api.nvim_buf_get_text(0, 0, 0, line - 1, column, {}), "\n")
end

---Keeps the menu away from text that was not typed.
function M.hush()
  offered = before_cursor()
end

---@return boolean
function M.selected()
  return vim.fn.pumvisible() == 1 and vim.fn.complete_info({ "selected" }).selected >= 0
end

---@param take_first boolean
local function offer(take_first)
  local buf, text = vim.api.nvim_get_current_buf(), before_cursor()
  offered = text
  M.ask(text, function(found)
    if vim.api.nvim_get_current_buf() ~= buf or vim.fn.mode() ~= "i" or before_cursor() ~= text then
      return
    end
    local items = vim.tbl_map(function(item)
      -- `equal` keeps matches that the core found by more than their prefix.
      return { word = item.text, menu = item.detail and vim.fn.strcharpart(item.detail, 0, 48), equal = 1 }
    end, found.items)
    if #items == 1 and items[1].word == found.word then
      items = {}
    end
    if #items > 0 or vim.fn.pumvisible() == 1 then
      vim.fn.complete(vim.fn.col(".") - #found.word, items)
    end
    if take_first and #items > 0 then
      keys.press("<C-n>")
    end
  end)
end

---Goes to the next match, opening the menu if need be.
function M.next()
  if vim.fn.pumvisible() == 1 then
    keys.press("<C-n>")
  elseif M.applies(before_cursor()) then
    offer(true)
  else
    keys.press("<Tab>")
  end
end

---@param buf integer
function M.attach(buf)
  vim.bo[buf].completeopt = "menuone,noselect"
  -- blink.cmp's switch: two menus would fight.
  vim.b[buf].completion = false
  vim.api.nvim_create_autocmd({ "TextChangedI", "TextChangedP" }, {
    buffer = buf,
    callback = function()
      local text = before_cursor()
      if text == offered or M.selected() then
        return
      elseif M.applies(text) then
        return offer(false)
      elseif offered and vim.fn.pumvisible() == 1 then
        -- The word has ended, and `equal` would keep the menu open.
        vim.fn.complete(vim.fn.col("."), {})
      end
      offered = nil
    end,
  })
end

return M
