-- `d`: the whole of a request in a large window, or its files in the user's diff program.
local canvas = require("kiwi.ui.draw.canvas")
local card = require("kiwi.ui.request.card")
local keys = require("kiwi.ui.keys")
local row = require("kiwi.ui.draw.row")
local toast = require("kiwi.ui.toast")
local windows = require("kiwi.ui.windows")

local M = {}

---@type integer?
local win
---@type kiwi.Request?
local shown

---@param request kiwi.Request
---@return boolean
function M.shows(request)
  return request == shown and vim.list_contains(vim.api.nvim_tabpage_list_wins(0), win)
end

---@param request? kiwi.Request Only if it shows this one.
function M.close(request)
  if not request or request == shown then
    windows.close(win)
    win, shown = nil, nil
  end
end

---@param request kiwi.Request
---@param buf integer
---@param height integer
---@param footer kiwi.Chunk[]
local function open(request, buf, height, footer)
  M.close()
  shown = request
  local title = (" %s "):format(row.visible(request.title))
  win = windows.float(buf, true, { width = 160, height = height, title = title, footer = footer })
  vim.keymap.set("n", "q", M.close, { buffer = buf, nowait = true })
end

---@param request kiwi.Request
local function built_in(request)
  local rows = card.subject(request)
  local buf = canvas.fixed(rows)
  -- Esc and Enter are left out: here they are meant for the window, not as an answer.
  keys.overlay(buf, { { "yes", "yes", { "y", "s" } }, { "no", "no", { "n" } } })
  local hints = keys.hints({ { "yes", "yes" }, { "no", "no" } }, buf)
  local footer = vim.list_extend({ { " q", "KiwiKey" }, { " back  ", "KiwiMuted" } }, hints)
  open(request, buf, math.max(#rows + 4, 12), vim.list_extend(footer, { { " ", "KiwiMuted" } }))
  vim.keymap.set("n", "<Esc>", M.close, { buffer = buf, nowait = true })
  vim.keymap.set("n", "d", M.close, { buffer = buf, nowait = true })
end

---Runs the program on one file. `q` goes on to the next.
---@param request kiwi.Request
---@param index integer
local function outside(request, index)
  local file = request.files[index]
  if not file then
    return M.close()
  end
  local folder, command = vim.fn.tempname(), vim.list_slice(request.diffTool)
  for _, side in ipairs({ "before", "after" }) do
    local path = vim.fs.joinpath(folder, side, vim.fs.basename(file.path))
    vim.fn.mkdir(vim.fs.dirname(path), "p")
    local handle = assert(io.open(path, "wb"))
    handle:write(file[side])
    handle:close()
    table.insert(command, path)
  end
  local buf = vim.api.nvim_create_buf(false, true)
  local footer = (" %s (%d of %d)  q go on "):format(row.visible(file.label), index, #request.files)
  open(request, buf, vim.o.lines, { { footer, "KiwiMuted" } })
  vim.fn.jobstart(command, {
    term = true,
    on_exit = function()
      vim.fs.rm(folder, { recursive = true, force = true })
      -- In Terminal mode the next key would close the output.
      if vim.api.nvim_get_current_buf() == buf then
        vim.cmd.stopinsert()
      end
    end,
  })
  vim.bo[buf].bufhidden = "wipe"
  vim.keymap.set("n", "q", function()
    outside(request, index + 1)
  end, { buffer = buf, nowait = true })
  vim.cmd.startinsert()
end

---@param request kiwi.Request
function M.show(request)
  local program = request.files and request.diffTool and request.diffTool[1]
  if program and vim.fn.executable(program) == 1 then
    return outside(request, 1)
  elseif program then
    toast.say(("The diffTool `%s` is not a program. Install it, or change the setting."):format(program))
  end
  built_in(request)
end

return M
