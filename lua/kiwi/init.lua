local M = {}

---Optional: Kiwi works without it.
---@param options? kiwi.Options
function M.setup(options)
  require("kiwi.config").set(options or {})
end

---Opens the chat and goes to it, or closes it.
function M.toggle()
  require("kiwi.ui.chat").toggle()
end

---Sends a prompt or a /command, and shows the chat without moving the cursor.
---@param text string
function M.send(text)
  vim.validate("text", text, "string")
  require("kiwi.ui.chat").send(text)
end

---@class kiwi.EditOptions
---@field range? integer[] The first and last line, from 1; else the cursor's.
---@field buf? integer

---Edits lines in place, in a side conversation. Without `options`, refines the edit at the cursor.
---@param text? string The instruction. It is asked for, if left out.
---@param options? kiwi.EditOptions
function M.edit(text, options)
  options = options or {}
  vim.validate("text", text, "string", true)
  vim.validate("options.buf", options.buf, vim.api.nvim_buf_is_loaded, true, "a loaded buffer")
  vim.validate("options.range", options.range, function(range)
    local last = vim.api.nvim_buf_line_count(options.buf or 0)
    return vim.islist(range) and #range == 2 and 1 <= range[1] and range[1] <= range[2] and range[2] <= last
  end, not options.buf, "{ first, last }, lines of the buffer")
  require("kiwi.inline.actions").edit(text, options)
end

---Answers the approval that is waiting: that of the inline edit at the cursor, the chat's, or another edit's.
---@param choice "yes"|"no"|"all"
---@return boolean answered False if nothing waits for such an answer.
function M.answer(choice)
  vim.validate("choice", choice, function(value)
    return value == "yes" or value == "no" or value == "all"
  end, '"yes", "no" or "all"')
  local edit = require("kiwi.inline.actions").meant()
  if not edit then
    return require("kiwi.ui.request").answer(choice)
  elseif choice == "no" or edit.request.kind == "approve" then
    require("kiwi.inline").answer(edit, choice)
    return true
  end
  return false
end

---Stops the model and the running tool, and the inline edits that are at work.
function M.interrupt()
  for _, edit in ipairs(require("kiwi.state").edits) do
    if edit.state == "working" then
      require("kiwi.inline").finish(edit)
    end
  end
  require("kiwi.client").send({ type = "interrupt" })
end

---Starts nothing, so a status line may call it.
---@return kiwi.Status|{ state: "off"|"idle"|"working" }
function M.status()
  local state = require("kiwi.state")
  local phase, edits = state.phase(), { working = 0, waiting = 0 }
  for _, edit in ipairs(state.edits) do
    edits[edit.state] = edits[edit.state] and edits[edit.state] + 1
  end
  phase = edits.waiting > 0 and "waiting" or (edits.working > 0 and phase ~= "waiting" and "working") or phase
  return vim.tbl_extend("force", vim.deepcopy(state.status or {}), {
    state = phase,
    edits = #state.edits > 0 and edits or nil,
    others = state.running and vim.deepcopy(state.others) or nil,
  })
end

return M
