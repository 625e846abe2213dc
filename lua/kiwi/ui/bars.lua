-- The winbars: mode, model and meters above the transcript; what is going on, and its keys, above the input.
local input = require("kiwi.ui.input")
local keys = require("kiwi.ui.keys")
local layout = require("kiwi.ui.layout")
local row = require("kiwi.ui.draw.row")
local state = require("kiwi.state")
local transcript = require("kiwi.ui.transcript")
local windows = require("kiwi.ui.windows")

local M = {}

local SPINNER = { "⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏" }
local FRAME_MS = 120
local MODES = { plan = "KiwiModePlan", ask = "KiwiModeAsk", auto = "KiwiModeAuto", work = "KiwiModeWork" }

local spinner = assert(vim.uv.new_timer())

---Sets a bar, with as many of `meters` on its right as there is room for.
---@param win integer
---@param option "winbar"|"statusline"
---@param chunks kiwi.Chunk[]
---@param meters string[]
---@return string[] left_over
local function set(win, option, chunks, meters)
  local room = vim.api.nvim_win_get_width(win) - vim.api.nvim_strwidth(row.of(chunks).text) - 1
  local shown, count = "", 0
  while meters[count + 1] and vim.api.nvim_strwidth(shown .. "  " .. meters[count + 1]) <= room do
    count = count + 1
    shown = shown .. "  " .. meters[count]
  end
  local bar = windows.bar(chunks)
    .. "%<%="
    .. windows.bar({ { shown .. " ", option == "winbar" and "KiwiMuted" or nil } })
  if vim.wo[win][option] ~= bar then
    windows.set(win, { [option] = bar })
  end
  return vim.list_slice(meters, count + 1)
end

---@return kiwi.Chunk[]
local function identity()
  local status = state.status
  if not status then
    return { { " Kiwi", "KiwiHeading" } }
  end
  local waiting = #vim.tbl_filter(function(other)
    return other.state == "waiting"
  end, state.others)
  return {
    { (" %s "):format(status.mode), MODES[status.mode] },
    { " " .. status.model },
    { status.agent and "  " .. status.agent or "", "KiwiAccent" },
    { waiting > 0 and ("  %d more waiting"):format(waiting) or "", "KiwiWaiting" },
  }
end

---How to answer from where the cursor is.
---@param request kiwi.Request
---@return kiwi.Chunk[]
local function how_to_answer(request)
  local buf = vim.api.nvim_get_current_buf()
  local approval = request.kind == "approve"
  local hints = approval and { { "yes", "yes" }, { "no", "no" } } or {}
  if buf == transcript.buffer() then
    local others =
      { review = { "review", "review" }, pick = { "choose", "choose" }, input = { "type", "answer" } }
    local chunks = keys.hints(approval and hints or { others[request.kind], { "no", "cancel" } }, buf)
    local long_list = request.options and #request.options > 10
    return vim.list_extend(chunks, long_list and { { "  /", "KiwiKey" }, { " search", "KiwiMuted" } } or {})
  elseif buf == input.buffer() and input.text() == "" then
    return keys.hints({ { "send", "go there" } }, buf)
  end
  table.insert(hints, { "focus", "go there" })
  local chunks = keys.hints(hints)
  if #chunks > 0 and vim.fn.mode() == "i" then
    table.insert(chunks, 1, { "Esc, then ", "KiwiMuted" })
  end
  return chunks
end

---@return kiwi.Chunk state
---@return kiwi.Chunk[] hints
local function activity()
  local status, buf = state.status, vim.api.nvim_get_current_buf()
  local in_chat = buf == transcript.buffer() or buf == input.buffer()
  if state.request then
    local word = state.request.kind == "approve" and "Approve?" or "Waiting"
    return { " " .. word .. "  ", "KiwiWaiting" }, how_to_answer(state.request)
  elseif not state.running then
    return { " Not running  ", "KiwiError" }, { { ":Kiwi", "KiwiKey" }, { " starts it", "KiwiMuted" } }
  elseif not status or state.phase() ~= "idle" or status.activity then
    local frame = SPINNER[math.floor(vim.uv.now() / FRAME_MS) % #SPINNER + 1]
    local word = status and (status.activity or "working") or "starting"
    local hints =
      { { "interrupt", "stop" }, status and status.canBackground and { "background", "background" } or nil }
    return { (" %s %s  "):format(frame, word), "KiwiRunning" }, keys.hints(hints, in_chat and buf or nil)
  elseif buf == input.buffer() and vim.fn.mode() == "i" then
    return { " " },
      keys.hints({ { "send", "send" }, { "newline", "new line" }, { "mode", "mode" } }, buf, "i")
  end
  return { " " },
    keys.hints(
      { { buf == transcript.buffer() and "type" or "focus", "type" }, { "help", "keys" } },
      in_chat and buf or nil
    )
end

function M.refresh()
  local wins = layout.visible() and layout.wins
  if
    not (wins and state.running and not state.request and (not state.status or state.phase() == "working"))
  then
    spinner:stop()
  elseif not spinner:is_active() then
    spinner:start(FRAME_MS, FRAME_MS, vim.schedule_wrap(M.refresh))
  end
  if wins and vim.api.nvim_win_is_valid(wins.input) then
    local left_over = set(wins.transcript, "winbar", identity(), state.status and state.status.meters or {})
    local word, hints = activity()
    local chunks = { word, unpack(hints) }
    -- A hint is a key and its meaning, and goes whole.
    while
      #chunks > 4 and vim.api.nvim_strwidth(row.of(chunks).text) >= vim.api.nvim_win_get_width(wins.input)
    do
      chunks = vim.list_slice(chunks, 1, #chunks - 2)
    end
    left_over = set(wins.input, "winbar", chunks, left_over)
    -- A status line plugin may have taken this line over.
    if vim.startswith(vim.wo[wins.input].statusline, " Kiwi") then
      set(wins.input, "statusline", { { " Kiwi" } }, left_over)
    end
  end
end

-- What Enter does in the input depends on whether it holds text.
local EVENTS =
  { "WinEnter", "WinResized", "InsertEnter", "InsertLeave", "TabEnter", "TextChanged", "TextChangedI" }
vim.api.nvim_create_autocmd(EVENTS, {
  group = vim.api.nvim_create_augroup("kiwi.bars", {}),
  callback = function(event)
    if layout.wins and (state.request or not vim.startswith(event.event, "Text")) then
      vim.schedule(M.refresh)
    end
  end,
})

return M
