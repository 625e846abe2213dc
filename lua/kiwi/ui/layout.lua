-- The chat's two windows, which open and close together.
local config = require("kiwi.config")
local input = require("kiwi.ui.input")
local transcript = require("kiwi.ui.transcript")
local windows = require("kiwi.ui.windows")

local M = {}

local INPUT_ROWS = { least = 3, most = 12 }
local NARROWEST = 40

---@type { transcript: integer, input: integer }?
M.wins = nil
---The window that the user was last in outside the chat.
---@type integer?
local last_code

local group = vim.api.nvim_create_augroup("kiwi.layout", {})

---@return boolean
function M.visible()
  return M.wins ~= nil and vim.list_contains(vim.api.nvim_tabpage_list_wins(0), M.wins.transcript)
end

---@param win integer
---@return boolean
function M.owns(win)
  return M.wins ~= nil and (win == M.wins.transcript or win == M.wins.input)
end

---The ordinary windows of this tab page, outside the chat.
---@return integer[]
local function others()
  return vim.tbl_filter(function(win)
    return not M.owns(win) and vim.api.nvim_win_get_config(win).relative == ""
  end, vim.api.nvim_tabpage_list_wins(0))
end

---@return integer
local function width()
  local wanted = config.options.width or 0
  local share = math.max(vim.o.columns * wanted, math.min(NARROWEST, vim.o.columns / 2))
  return math.floor(wanted < 1 and share or wanted)
end

---A window in which a file may be shown. One is made if there is none.
---@return integer
function M.code_window()
  local usable = vim.tbl_filter(function(win)
    local buf = vim.api.nvim_win_get_buf(win)
    return (vim.bo[buf].buftype == "" or vim.b[buf].kiwi_stand_in) and not vim.wo[win].winfixbuf
  end, others())
  for _, win in ipairs({ vim.api.nvim_get_current_win(), last_code or -1, usable[1] }) do
    if vim.list_contains(usable, win) then
      return win
    end
  end
  local blank = vim.api.nvim_create_buf(false, false)
  vim.bo[blank].bufhidden = "wipe"
  local side = config.options.side == "left" and "right" or "left"
  local win = vim.api.nvim_open_win(blank, false, { split = side, win = -1 })
  if M.visible() then
    vim.api.nvim_win_set_width(M.wins.transcript, width())
  end
  return win
end

function M.close()
  local wins = M.wins
  if not wins then
    return
  end
  if M.owns(vim.api.nvim_get_current_win()) then
    vim.cmd.stopinsert()
    vim.api.nvim_set_current_win(
      vim.list_contains(others(), last_code) and last_code or others()[1] or M.code_window()
    )
  end
  M.wins = nil
  vim.api.nvim_clear_autocmds({ group = group })
  windows.close(wins.input)
  windows.close(wins.transcript)
  vim.api.nvim_exec_autocmds("User", { pattern = "KiwiClose", modeline = false })
end

---Makes the input as tall as its text, within limits.
function M.fit_input()
  if not (M.wins and vim.api.nvim_win_is_valid(M.wins.input)) then
    return
  end
  local needed = vim.api.nvim_win_text_height(
    M.wins.input,
    { end_row = math.min(INPUT_ROWS.most, vim.fn.line("$", M.wins.input)) - 1 }
  ).all
  local rows = math.max(INPUT_ROWS.least, math.min(needed, INPUT_ROWS.most, math.floor(vim.o.lines / 3)))
  if rows ~= vim.w[M.wins.input].kiwi_rows then
    vim.w[M.wins.input].kiwi_rows = rows
    transcript.following(function()
      -- One more for the winbar.
      vim.api.nvim_win_set_height(M.wins.input, rows + 1)
    end)
  end
end

---@param win integer
local function dress(win)
  windows.set(win, windows.READING)
  windows.set(win, {
    number = false,
    relativenumber = false,
    signcolumn = "no",
    foldcolumn = "0",
    statuscolumn = " ",
    colorcolumn = "",
    cursorline = false,
    cursorcolumn = false,
    foldenable = false,
    list = false,
    spell = false,
    diff = false,
    scrollbind = false,
    cursorbind = false,
    scrolloff = 0,
    -- With wrapping at words, it garbles the top line and loses the end of the transcript.
    smoothscroll = false,
    winfixwidth = true,
    winbar = " ",
    fillchars = "eob: ",
    winhighlight = "WinBar:KiwiBar,WinBarNC:KiwiBar",
  })
  if win == M.wins.input then
    windows.set(win, { winfixheight = true, statusline = " Kiwi" })
  else
    windows.set(win, { conceallevel = 2, concealcursor = "nc" })
    if vim.o.laststatus ~= 3 and vim.o.ambiwidth == "single" then
      -- The status line between the two windows is drawn as a rule.
      windows.set(win, { statusline = "%#WinSeparator#%=", fillchars = "eob: ,stl:─,stlnc:─" })
    end
  end
end

---A file that was opened in one of the chat's windows belongs beside it.
local function evict()
  for name, own in pairs({ transcript = transcript.buffer, input = input.buffer }) do
    local win = M.wins and M.wins[name]
    if win and vim.api.nvim_win_is_valid(win) and vim.api.nvim_win_get_buf(win) ~= own() then
      local code, cursor = M.code_window(), vim.api.nvim_win_get_cursor(win)
      vim.api.nvim_win_set_buf(code, vim.api.nvim_win_get_buf(win))
      vim.api.nvim_win_set_cursor(code, cursor)
      windows.show(win, own())
      if vim.api.nvim_get_current_win() == win then
        vim.api.nvim_set_current_win(code)
      end
    end
  end
end

local function watch()
  local wins = assert(M.wins)
  ---@param events string|string[]
  ---@param callback fun(event: vim.api.keyset.create_autocmd.callback_args)
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, callback = callback, nested = true })
  end
  on("WinClosed", function(event)
    if M.owns(tonumber(event.match) or -1) then
      vim.schedule(function()
        if M.wins == wins then
          M.close()
        end
      end)
    end
  end)
  on("WinLeave", function()
    if vim.list_contains(others(), vim.api.nvim_get_current_win()) then
      last_code = vim.api.nvim_get_current_win()
    end
  end)
  on("BufWinEnter", function()
    if M.owns(vim.api.nvim_get_current_win()) then
      vim.schedule(evict)
    end
  end)
  -- :quit in the last window with code quits, as it would without the chat.
  on("QuitPre", function()
    if M.visible() and vim.deep_equal(others(), { vim.api.nvim_get_current_win() }) then
      M.close()
    end
  end)
  on("WinResized", function()
    if M.visible() then
      transcript.fit(wins.transcript)
    end
  end)
  on("VimResized", function()
    if M.visible() then
      transcript.following(function()
        vim.api.nvim_win_set_width(wins.transcript, width())
      end)
    end
  end)
  vim.api.nvim_create_autocmd(
    { "TextChanged", "TextChangedI" },
    { group = group, buffer = input.buffer(), callback = M.fit_input }
  )
end

---Shows the chat in this tab page. The cursor stays where it is.
---@return { transcript: integer, input: integer }
function M.open()
  if M.visible() and vim.api.nvim_win_is_valid(M.wins.input) then
    return M.wins
  end
  M.close()
  last_code = vim.api.nvim_get_current_win()
  local top = vim.api.nvim_open_win(
    transcript.buffer(),
    false,
    { split = config.options.side, win = -1, width = width() }
  )
  local fits, bottom = pcall(
    vim.api.nvim_open_win,
    input.buffer(),
    false,
    { split = "below", win = top, height = INPUT_ROWS.least + 1 }
  )
  if not fits then
    windows.close(top)
    error(bottom, 0)
  end
  M.wins = { transcript = top, input = bottom }
  dress(top)
  dress(bottom)
  M.fit_input()
  transcript.fit(top)
  transcript.to_end(top)
  watch()
  vim.api.nvim_exec_autocmds("User", { pattern = "KiwiOpen", modeline = false })
  return M.wins
end

return M
