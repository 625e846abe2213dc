-- Code that goes along with a prompt: a range, a motion, a diagnostic.
local chat = require("kiwi.ui.chat")
local toast = require("kiwi.ui.toast")

local M = {}

---@param first integer
---@param last integer
---@param buf? integer
---@return kiwi.Selection
function M.lines(first, last, buf)
  buf = buf or 0
  return {
    path = vim.bo[buf].buftype == "" and vim.api.nvim_buf_get_name(buf) or "",
    startLine = first,
    endLine = last,
    text = table.concat(vim.api.nvim_buf_get_lines(buf, math.max(first - 1, 0), last, false), "\n"),
  }
end

---@return string keys
function M.operator()
  vim.o.operatorfunc = "v:lua.require'kiwi.context'.operate"
  return "g@"
end

function M.operate()
  local selection = M.lines(vim.fn.line("'["), vim.fn.line("']"))
  -- The operator still has to put the cursor back in this window.
  vim.schedule(function()
    chat.ask_about(selection)
  end)
end

---Those under the cursor, or else all on its line.
---@return vim.Diagnostic[]
local function diagnostics_here()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local on_line = vim.diagnostic.get(0, { lnum = row - 1 })
  local under = vim.tbl_filter(function(found)
    return (found.lnum < row - 1 or found.col <= column) and (found.end_lnum >= row or column < found.end_col)
  end, on_line)
  return #under > 0 and under or on_line
end

function M.why()
  local here = M.lines(vim.fn.line("."), vim.fn.line("."))
  if here.path == "" then
    return toast.say("This buffer is no file.")
  end
  chat.converse(("/why %s:%d"):format(vim.fn.fnamemodify(here.path, ":~"), here.startLine))
end

---@return string? prompt That asks to fix the diagnostics at the cursor.
---@return kiwi.Selection? lines
function M.diagnostics()
  local found = diagnostics_here()
  if #found == 0 then
    return nil
  end
  local prompt = { #found == 1 and "Fix this diagnostic:" or "Fix these diagnostics:" }
  local first, last = found[1].lnum, found[1].lnum
  for _, diagnostic in ipairs(found) do
    first, last = math.min(first, diagnostic.lnum), math.max(last, diagnostic.end_lnum or diagnostic.lnum)
    local origin = vim.trim(("%s %s"):format(diagnostic.source or "", diagnostic.code or ""))
    local suffix = origin == "" and "" or (" (%s)"):format(origin)
    table.insert(prompt, ("- line %d: %s%s"):format(diagnostic.lnum + 1, diagnostic.message, suffix))
  end
  return table.concat(prompt, "\n"), M.lines(first + 1, math.min(last + 1, vim.fn.line("$")))
end

return M
