local canvas = require("kiwi.ui.draw.canvas")
local input = require("kiwi.ui.input")
local keys = require("kiwi.ui.keys")
local row = require("kiwi.ui.draw.row")
local transcript = require("kiwi.ui.transcript")
local windows = require("kiwi.ui.windows")

local M = {}

---@type kiwi.Key[]
local ANYWHERE = {
  { "toggle", "toggle the chat", {} },
  { "focus", "go to the input, or to what is waiting", {} },
  { "yes", "yes", {} },
  { "no", "no", {} },
  { "review", "review in the code", {} },
  { "interrupt", "interrupt", {} },
  { "chats", "list the conversations", {} },
  { "changes", "review the last turn's changes", {} },
  { "why", "why is this line here", {} },
  { "ask", "ask about a motion or selection", {} },
  { "edit", "edit a motion or selection in place", {} },
  { "to-chat", "move that edit to the chat", {} },
  { "fix", "fix the diagnostic under the cursor", {} },
  { "put", "put a reply's code block in the code", {} },
  { "comment", "comment on a hunk, line or selection", {} },
  { "send-comments", "send the comments", {} },
}

---@return kiwi.Row[]
local function rows()
  -- The keys of approvals and reviews are set only while one waits, so they are read from a stand-in.
  local stand_in = vim.api.nvim_create_buf(false, true)
  local list = {}
  for _, section in ipairs({
    { "In the transcript", keys.transcript, transcript.buffer() },
    { "In the transcript, while an approval waits", keys.approval, stand_in },
    { "In the input", keys.input, input.buffer() },
    { "In code under review", keys.review, stand_in },
    { "Anywhere", ANYWHERE },
  }) do
    local title, section_keys, buf = section[1], section[2], section[3]
    local restore = keys.overlay(stand_in, buf == stand_in and section_keys or {})
    table.insert(list, row.plain(" " .. title, "KiwiHeading"))
    for _, key in ipairs(section_keys) do
      local label = keys.label(key[1], buf, key.modes and key.modes[1])
      if label then
        table.insert(list, row.of({ { ("   %-11s "):format(label), "KiwiKey" }, { key[2] } }))
      end
    end
    table.insert(list, row.plain(""))
    restore()
  end
  windows.wipe(stand_in)
  return vim.list_extend(list, { row.plain(" More in :help kiwi", "KiwiMuted") })
end

function M.show()
  local list = rows()
  local buf = canvas.fixed(list)
  local win =
    windows.float(buf, true, { width = 58, height = #list, title = " Kiwi's keys ", footer = " q close " })
  local function close()
    windows.close(win)
  end
  for _, lhs in ipairs({ "q", "<Esc>", "g?" }) do
    vim.keymap.set("n", lhs, close, { buffer = buf, nowait = true })
  end
  vim.api.nvim_create_autocmd("WinLeave", { buffer = buf, once = true, callback = vim.schedule_wrap(close) })
end

return M
