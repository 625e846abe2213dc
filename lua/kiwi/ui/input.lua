-- The buffer in which prompts are typed. No key in it ever answers a request.
local completion = require("kiwi.ui.completion")
local draft = require("kiwi.ui.draft")
local history = require("kiwi.ui.history")
local keys = require("kiwi.ui.keys")
local row = require("kiwi.ui.draw.row")

local M = {}

local namespace = vim.api.nvim_create_namespace("kiwi.input")
local PLACEHOLDER = "Type a prompt, /command, @file or !cmd"

local buf = -1
---Lines that go along with the next prompt.
---@type kiwi.Selection?
local attached
---True while the text starts with a `!` that the user typed, and which makes it a shell command.
---@type true?
local shell

---@return string
function M.text()
  return table.concat(vim.api.nvim_buf_get_lines(M.buffer(), 0, -1, false), "\n")
end

local function decorate()
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  local last = vim.api.nvim_buf_line_count(buf) - 1
  local text = M.text()
  draft.hold("input", text)
  if text == "" then
    local hint = { virt_text = { { PLACEHOLDER, "KiwiMuted" } }, virt_text_pos = "overlay" }
    vim.api.nvim_buf_set_extmark(buf, namespace, 0, 0, hint)
  end
  if shell then
    local note = { { { "runs in the shell, with no model", "KiwiWaiting" } } }
    vim.api.nvim_buf_set_extmark(buf, namespace, last, 0, { virt_lines = note })
  end
  if attached then
    local name = attached.path == "" and "this buffer" or vim.fn.fnamemodify(attached.path, ":~:.")
    local label = row.visible(("with %s:%d-%d"):format(name, attached.startLine, attached.endLine))
    vim.api.nvim_buf_set_extmark(buf, namespace, last, 0, { virt_lines = { { { label, "KiwiAccent" } } } })
  end
end

---Whatever else changes the first character, be it a paste, a put or a register, leaves a prompt.
local function watch_first_character()
  local typed_bang = false
  shell = nil
  vim.on_key(function(key, typed)
    if vim.api.nvim_get_current_buf() == buf and vim.fn.mode() == "i" then
      typed_bang = key == "!" and typed == "!" and vim.fn.col(".") == 1 and vim.fn.line(".") == 1
        or (typed_bang and typed ~= "" and #key == 1)
    end
  end, namespace)
  vim.api.nvim_buf_attach(buf, false, {
    on_bytes = function(_, _, _, _, _, offset)
      shell, typed_bang = (offset == 0 and typed_bang or offset > 0 and shell) or nil, false
    end,
  })
end

---Made again if the user has deleted it.
---@return integer
function M.buffer()
  if not vim.api.nvim_buf_is_loaded(buf) then
    buf = vim.api.nvim_create_buf(false, true)
    vim.bo[buf].textwidth = 0
    vim.api.nvim_buf_set_lines(buf, 0, -1, false, row.split(draft.take()))
    vim.api.nvim_create_autocmd("BufUnload", {
      buffer = buf,
      callback = function()
        draft.hold("input", table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n"))
      end,
    })
    completion.attach(buf)
    watch_first_character()
    vim.api.nvim_create_autocmd(
      { "TextChanged", "TextChangedI", "TextChangedP" },
      { buffer = buf, callback = decorate }
    )
    keys.adopt(buf, "kiwi://input", "kiwi-input", keys.input)
    decorate()
  end
  return buf
end

---@param text string
---@param is_shell? boolean
local function set(text, is_shell)
  vim.api.nvim_buf_set_lines(M.buffer(), 0, -1, false, row.split(text))
  shell = is_shell or nil
  decorate()
end

---@param selection? kiwi.Selection
function M.attach(selection)
  M.buffer()
  attached = selection
  decorate()
end

---Empties the input.
---@return string text
---@return kiwi.Selection? selection
---@return true? shell
function M.take()
  local text = M.text()
  local is_shell = text:sub(1, 1) == "!" and shell or nil
  -- The lines wait for a prompt.
  local selection = not is_shell and attached or nil
  attached = is_shell and attached or nil
  set("")
  return text, selection, is_shell
end

---Puts a prompt that could not be sent above whatever has been typed since.
---@param text string
---@param selection? kiwi.Selection
---@param is_shell? boolean
function M.give_back(text, selection, is_shell)
  local typed = M.text()
  local alone = typed == "" or typed == text
  attached = attached or selection
  set(alone and text or text .. "\n" .. typed, alone and is_shell)
  for _, win in ipairs(typed == "" and vim.fn.win_findbuf(buf) or {}) do
    vim.api.nvim_win_set_cursor(win, { vim.api.nvim_buf_line_count(buf), vim.v.maxcol })
  end
end

---The unsent prompts of conversations that are not on show.
---@type table<string, { text: string, selection?: kiwi.Selection }>
local unsent = {}
local when_asked = ""

---A command goes out that may change the conversation. What is typed from here on is meant for the next.
function M.mark()
  when_asked = vim.api.nvim_buf_is_loaded(buf) and M.text() or ""
end

---@param from? string Nil if the one before had no prompt and cannot be come back to. Its text then comes along.
---@param to string
function M.switch(from, to)
  local typed = M.text()
  local own = from and vim.startswith(typed, when_asked) and when_asked or ""
  if from and own ~= "" then
    unsent[from], attached = { text = own, selection = attached }, nil
    draft.hold("unsent in " .. from, own)
    set(typed:sub(#own + 1))
  end
  if unsent[to] then
    M.give_back(unsent[to].text, unsent[to].selection)
    draft.hold("unsent in " .. to, nil)
  end
  unsent[to], when_asked = nil, ""
end

---From the first or last line goes through the history, and elsewhere moves the cursor.
---@param direction 1|-1
function M.recall(direction)
  local at_edge = vim.fn.line(".") == (direction == 1 and vim.fn.line("$") or 1)
  if vim.api.nvim_get_current_buf() ~= buf or vim.fn.pumvisible() == 1 or not at_edge then
    return keys.press(direction == 1 and "<Down>" or "<Up>")
  end
  local sent = history.step(direction, { text = M.text(), shell = shell })
  if sent then
    set(sent.text, sent.shell)
    vim.fn.cursor(direction == 1 and vim.fn.line("$") or 1, vim.v.maxcol)
    completion.hush()
  end
end

return M
