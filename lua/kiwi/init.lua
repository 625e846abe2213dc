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

---Answers the approval that is waiting.
---@param choice "yes"|"no"|"all"
---@return boolean answered False if nothing waits for such an answer.
function M.answer(choice)
  vim.validate("choice", choice, function(value)
    return value == "yes" or value == "no" or value == "all"
  end, '"yes", "no" or "all"')
  return require("kiwi.ui.request").answer(choice)
end

---Stops the model and the running tool.
function M.interrupt()
  require("kiwi.client").send({ type = "interrupt" })
end

---Starts nothing, so a status line may call it.
---@return kiwi.Status|{ state: "off"|"idle"|"working" }
function M.status()
  local state = require("kiwi.state")
  return vim.tbl_extend("force", vim.deepcopy(state.status or {}), {
    state = state.phase(),
    others = state.running and vim.deepcopy(state.others) or nil,
  })
end

return M
