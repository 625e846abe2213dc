-- The keys and commands of inline edits, and which edit a key is meant for.
local Review = require("kiwi.ui.review")
local context = require("kiwi.context")
local guard = require("kiwi.ui.request.guard")
local inline = require("kiwi.inline")
local mark = require("kiwi.inline.mark")
local state = require("kiwi.state")
local toast = require("kiwi.ui.toast")
local viewer = require("kiwi.ui.request.viewer")

local M = {}

---The edit whose region or hunk the cursor is on.
---@return kiwi.Edit?
function M.at_cursor()
  local review, line = Review.here(), vim.fn.line(".")
  local on_hunk = review and review:on_hunk()
  return vim.iter(state.edits):rfind(function(edit)
    if on_hunk then
      return edit.review == review
    end
    local first, last = mark.range(edit)
    return edit.buf == vim.api.nvim_get_current_buf() and first <= line and line <= last
  end)
end

---The edit that an answer is for: the one at the cursor or, if the chat asks nothing, the nearest.
---@param any? boolean Whether one that waits for no answer counts too.
---@return kiwi.Edit?
function M.meant(any)
  local here = M.at_cursor()
  if here and (here.request or (any and here.state ~= "working")) then
    return here
  end
  local nearest, least = nil, math.huge
  for _, edit in ipairs(state.request and {} or state.edits) do
    local is_here = edit.buf == vim.api.nvim_get_current_buf()
    local distance = is_here and math.abs(mark.range(edit) - vim.fn.line(".")) or vim.v.maxcol
    if (edit.request or (any and edit.state ~= "working")) and distance < least then
      nearest, least = edit, distance
    end
  end
  return nearest
end

---@param edit kiwi.Edit
function M.show(edit)
  edit.since = vim.uv.hrtime()
  if edit.review then
    return edit.review:enter()
  elseif vim.api.nvim_buf_is_valid(edit.buf) then
    require("kiwi.ui.review.visit").go({ borrowed = {} }, edit.buf, select(2, mark.range(edit)))
    mark.draw(edit)
    vim.cmd("normal! zz")
  end
  if edit.request and not mark.in_view(edit) then
    viewer.show(edit.request)
  end
end

---@param edit kiwi.Edit
local function type_answer(edit)
  local request = assert(edit.request)
  ---@param answer? kiwi.Answer
  local function give(answer)
    if answer and edit.request == request then
      inline.send_answer(edit, answer)
    end
  end
  if request.options then
    local function label(option)
      return option.label
    end
    vim.ui.select(
      request.options,
      { prompt = request.title, format_item = label, kind = "kiwi" },
      function(_, index)
        give(index and { choice = "yes", picked = { index - 1 } })
      end
    )
  else
    vim.ui.input({ prompt = request.title .. " ", default = request.value }, function(text)
      give(text and { choice = "yes", text = text })
    end)
  end
end

---A yes or a no from a key.
---@param choice "yes"|"no"
---@return boolean taken Whether it was meant for an inline edit.
function M.answer_key(choice)
  local edit = vim.iter(state.edits):find(function(candidate)
    return candidate.request ~= nil and viewer.shows(candidate.request)
  end) or M.meant(choice == "no")
  if not edit then
    return false
  elseif not edit.request then
    inline.finish(edit)
  elseif not (inline.in_view(edit) or viewer.shows(edit.request)) then
    M.show(edit)
  elseif guard.is_old(edit.since) then
    if choice == "yes" and edit.request.kind ~= "approve" then
      type_answer(edit)
    else
      inline.answer(edit, choice)
    end
  end
  return true
end

---Stops the edit at the cursor or, if the chat is at rest, all that are at work.
---@return boolean stopped
function M.interrupt()
  local here, stopped = M.at_cursor(), false
  for _, edit in ipairs(state.edits) do
    if
      edit == here
      or (not here and edit.state == "working" and state.phase() == "idle" and vim.bo.buftype == "")
    then
      inline.finish(edit)
      stopped = true
    end
  end
  return stopped
end

function M.to_chat()
  local edit = M.at_cursor() or M.meant(true) or state.edits[#state.edits]
  if not edit then
    return toast.say("There is no inline edit to move into the chat.")
  end
  inline.finish(edit, true)
  require("kiwi.ui.chat").focus()
end

---Not `vim.ui.input`: where that is a window, its Insert mode would become what `.` repeats.
---@param prompt string
---@return string?
local function instruction(prompt)
  local ok, text = pcall(vim.fn.input, prompt)
  vim.api.nvim_echo({}, false, {})
  return ok and vim.trim(text) ~= "" and text or nil
end

---@param text string
---@param selection kiwi.Selection
---@param buf? integer
function M.start(text, selection, buf)
  buf = (buf or 0) == 0 and vim.api.nvim_get_current_buf() or buf --[[@as integer]]
  if not vim.startswith(selection.path, "/") then
    require("kiwi.ui.history").add(text)
    toast.say("An inline edit needs a file. Give this buffer a name with :write or :file.")
  else
    inline.start(text, buf, selection)
  end
end

---Without lines, refines the edit at the cursor or else edits the cursor's line.
---@param text? string Asked for, if empty.
---@param options kiwi.EditOptions
function M.edit(text, options)
  local known = not (options.range or options.buf) and M.at_cursor()
  local first, last = unpack(options.range or { vim.fn.line("."), vim.fn.line(".") })
  text = text and vim.trim(text) ~= "" and text or instruction(known and "Refine: " or "Edit: ")
  if text and known and vim.list_contains(state.edits, known) then
    inline.refine(known, text)
  elseif text then
    M.start(text, context.lines(first, last, options.buf), options.buf)
  end
end

---What `.` repeats. Nil from the operator's key until it has been asked for.
---@type string?
local repeated

---`<Plug>(kiwi-edit)` also edits the approval that waits: in the chat, and by a key that the user has mapped.
---@return boolean
local function is_for_approval()
  local request = state.request
  return request ~= nil
    and (request.files or request.editable) ~= nil
    and (
      vim.bo.buftype ~= ""
      or vim.iter(vim.api.nvim_get_keymap("n")):any(function(map)
        return map.rhs == "<Plug>(kiwi-edit)" and not vim.startswith(map.desc or "", "Kiwi: ")
      end)
    )
end

---@return string keys
function M.operator()
  if vim.fn.mode() == "n" and is_for_approval() then
    return vim.keycode("<Cmd>lua require('kiwi.actions').edit()<CR>")
  elseif vim.fn.mode() == "n" and M.at_cursor() then
    return vim.keycode("<Cmd>KiwiEdit<CR>")
  end
  repeated = nil
  vim.o.operatorfunc = "v:lua.require'kiwi.inline.actions'.operate"
  return "g@"
end

---@param kind "line"|"char"|"block"
function M.operate(kind)
  local selection = context.lines(vim.fn.line("'["), vim.fn.line("']"))
  if kind == "char" then
    local exact = vim.fn.getregion(vim.fn.getpos("'["), vim.fn.getpos("']"), { exclusive = false })
    selection.text = table.concat(exact, "\n")
  end
  repeated = repeated or instruction("Edit: ")
  if repeated then
    M.start(repeated, selection)
  end
end

function M.fix()
  local text, selection = context.diagnostics()
  if text and selection then
    M.start(text, selection)
  else
    toast.say("There is no diagnostic on this line.")
  end
end

return M
