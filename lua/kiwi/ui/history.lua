-- The prompts sent from this Neovim, and those of the conversations that it has shown.
local M = {}

---@type string[]
local prompts = {}
---Where the user is while browsing, and what they had typed before.
---@type { index: integer, edits: table<integer, string> }?
local browsing

---@param text string
function M.add(text)
  browsing = nil
  if prompts[#prompts] ~= text then
    table.insert(prompts, text)
  end
end

---@param items kiwi.Item[]
function M.seed(items)
  local known, older = {}, {}
  for _, text in ipairs(prompts) do
    known[text] = true
  end
  for _, item in ipairs(items) do
    if item.kind == "user" and not known[item.body] then
      table.insert(older, item.body)
    end
  end
  if not browsing then
    prompts = vim.list_extend(older, prompts)
  end
end

---@param direction 1|-1
---@param current string What the input holds. Coming back to this place brings it back.
---@return string?
function M.step(direction, current)
  browsing = browsing or { index = #prompts + 1, edits = {} }
  local index = browsing.index + direction
  local text = browsing.edits[index] or prompts[index]
  if text then
    browsing.edits[browsing.index], browsing.index = current, index
  end
  return text
end

return M
