-- The prompts sent from this Neovim, and those of the conversations that it has shown.
local M = {}

---@alias kiwi.Sent { text: string, shell?: boolean } `shell`: the user typed its `!`.

---@type kiwi.Sent[]
local prompts = {}
---Where the user is while browsing, and what they had typed before.
---@type { index: integer, edits: table<integer, kiwi.Sent> }?
local browsing

---@param text string
---@param shell? boolean
function M.add(text, shell)
  local sent = { text = text, shell = shell }
  browsing = nil
  if not vim.deep_equal(prompts[#prompts], sent) then
    table.insert(prompts, sent)
  end
end

---@param items kiwi.Item[]
function M.seed(items)
  local known, older = {}, {}
  for _, sent in ipairs(prompts) do
    known[sent.text] = true
  end
  for _, item in ipairs(items) do
    if item.kind == "user" and not known[item.body] then
      table.insert(older, { text = item.body })
    end
  end
  if not browsing then
    prompts = vim.list_extend(older, prompts)
  end
end

---@param direction 1|-1
---@param current kiwi.Sent What the input holds. Coming back to this place brings it back.
---@return kiwi.Sent?
function M.step(direction, current)
  browsing = browsing or { index = #prompts + 1, edits = {} }
  local index = browsing.index + direction
  local sent = browsing.edits[index] or prompts[index]
  if sent then
    browsing.edits[browsing.index], browsing.index = current, index
  end
  return sent
end

return M
