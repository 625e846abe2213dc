-- A floating window in which the user types an answer. Closing it keeps the text until the request ends.
local draft = require("kiwi.ui.draft")
local history = require("kiwi.ui.history")
local layout = require("kiwi.ui.layout")
local row = require("kiwi.ui.draw.row")
local windows = require("kiwi.ui.windows")

local M = {}

---@class kiwi.Field
---@field title string
---@field value? string
---@field secret? boolean
---@field filetype? string Makes it a document, in which Enter starts a new line.
---@field submit fun(text: string)
---@field cancel fun()

---@type { buf: integer, win?: integer, field: kiwi.Field }?
local current

---@return string
local function text()
  return table.concat(vim.api.nvim_buf_get_lines(assert(current).buf, 0, -1, false), "\n")
end

---Or `.` would type the secret again, into the user's code.
local function forget_insertion()
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_call(buf, function()
    vim.cmd("noautocmd normal! i ")
  end)
  windows.wipe(buf)
end

---Closes the window and forgets the field.
---@param answered? boolean If not, what was typed goes to the input's history rather than being lost.
function M.close(answered)
  if not current then
    return
  end
  local field = current.field
  if
    not answered
    and not field.secret
    and vim.api.nvim_buf_is_loaded(current.buf)
    and text() ~= (field.value or "")
  then
    history.add(text())
  end
  if vim.api.nvim_get_current_buf() == current.buf then
    vim.cmd.stopinsert()
  end
  windows.close(current.win)
  windows.wipe(current.buf)
  if field.secret then
    vim.schedule(forget_insertion)
  end
  current = nil
end

---@param field kiwi.Field
---@return integer buf
local function create(field)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, row.split(field.value or ""))
  vim.b[buf].completion = false
  vim.bo[buf].filetype = field.filetype or ""
  vim.bo[buf].textwidth = 0
  ---@param modes string[]
  ---@param lhs string
  ---@param action fun()
  local function map(modes, lhs, action)
    vim.keymap.set(modes, lhs, action, { buffer = buf, nowait = true })
  end
  local function submit()
    local typed = text()
    M.close(true)
    -- A pasted line often brings its line end along.
    field.submit(field.filetype and typed or vim.trim(typed))
  end
  local function cancel()
    M.close()
    field.cancel()
  end
  map({ "n", "i" }, "<C-s>", submit)
  map(field.filetype and { "n" } or { "n", "i" }, "<CR>", submit)
  map(field.filetype and { "n" } or { "n", "i" }, "<C-c>", cancel)
  if not field.filetype then
    map({ "n" }, "<Esc>", cancel)
  end
  if field.secret then
    vim.bo[buf].undolevels = -1
    vim.api.nvim_buf_call(buf, function()
      vim.cmd("syntax match KiwiSecret /./ conceal cchar=*")
    end)
  else
    draft.watch(buf, function()
      return current and text() ~= (field.value or "") and text() or nil
    end)
  end
  return buf
end

---@param field kiwi.Field
---@return vim.api.keyset.win_config
local function placement(field)
  if field.filetype then
    local lines = #row.split(field.value or "")
    return {
      width = 100,
      height = math.max(lines + 4, 10),
      footer = " C-s confirm  In Normal mode: Enter confirm  C-c cancel ",
    }
  end
  local config = { width = 70, height = 2, footer = " Enter confirm  C-c cancel " }
  if layout.visible() then
    -- It covers the input, which is where the user expects to type.
    local win = layout.wins.input
    config.relative, config.win, config.row, config.col = "win", win, -1, 0
    config.width, config.height = vim.api.nvim_win_get_width(win) - 2, vim.api.nvim_win_get_height(win) - 2
  end
  return config
end

---@param field kiwi.Field Ignored if one is already there, which is shown again.
function M.open(field)
  if not (current and vim.api.nvim_buf_is_loaded(current.buf)) then
    current = { buf = create(field), field = field }
  end
  windows.close(current.win)
  local config = placement(field)
  config.title = (" %s "):format(
    vim.fn.strcharpart(row.visible(field.title), 0, math.max(config.width - 2, 1))
  )
  current.win = windows.float(current.buf, true, config)
  if field.secret then
    windows.set(
      current.win,
      { conceallevel = 2, concealcursor = "nvic", winhighlight = vim.wo.winhighlight .. ",Conceal:Normal" }
    )
  end
  if not field.filetype then
    windows.type_at_end()
  end
end

return M
