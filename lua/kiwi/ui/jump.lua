-- `gf` in the transcript.
local layout = require("kiwi.ui.layout")
local state = require("kiwi.state")
local toast = require("kiwi.ui.toast")
local transcript = require("kiwi.ui.transcript")

local M = {}

---@param name string
---@return string?
local function existing(name)
  name = vim.fs.normalize(name, { expand_env = false })
  local status = state.status or { cwd = vim.fn.getcwd(), project = vim.fn.getcwd() }
  for _, folder in ipairs({ status.cwd, status.project }) do
    local path = vim.startswith(name, "/") and name or vim.fs.joinpath(folder, name)
    if vim.fn.filereadable(path) == 1 then
      return path
    end
  end
end

---The file named under the cursor, or else the first that the line names.
---@param text string
---@param column integer
---@return { path: string, line: integer, column?: integer }?
local function named_in(text, column)
  local first
  for from, name, after in text:gmatch("()([^%s:`'\"(),*<>]+)()") do
    local path = existing(name) or existing((name:gsub("^[@[]", ""):gsub("[.;!?%]]+$", "")))
    if path then
      local place, line, character = text:match("^([:(](%d+)[:,]?(%d*))", after)
      local found = { path = path, line = tonumber(line), column = tonumber(character) }
      if from <= column and column < after + #(place or "") then
        return found
      end
      first = first or found
    end
  end
  return first
end

function M.open()
  local here = transcript.focused() and transcript.row_at(vim.fn.line("."))
  local target = here and here.target or named_in(vim.api.nvim_get_current_line(), vim.fn.col("."))
  if not target then
    return toast.say("This line names no file that exists.")
  end
  vim.api.nvim_set_current_win(layout.code_window())
  vim.cmd("normal! m'")
  local buf = vim.fn.bufadd(target.path)
  vim.bo[buf].buflisted = true
  vim.cmd.buffer({ buf, mods = { hide = true } })
  if target.line then
    vim.fn.cursor(math.min(target.line, vim.fn.line("$")), target.column or 1)
    vim.cmd("normal! zvzz")
  end
end

return M
