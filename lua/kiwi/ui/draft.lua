-- A prompt that was still unsent when Neovim quit waits for the next Neovim in that folder.
local M = {}

local VERSION = 1

---@return string
local function folder()
  local state = vim.fs.dirname(vim.fn.stdpath("state") --[[@as string]])
  return vim.fs.joinpath(state, "kiwi", "drafts", vim.fn.sha256(vim.fn.getcwd(-1, -1)):sub(1, 16))
end

---@param text string
function M.keep(text)
  -- These commands can carry keys, which stay off the disk.
  if vim.trim(text) == "" or text:match("^%s*/config%s") or text:match("^%s*/mcp%s") then
    return
  end
  vim.fn.mkdir(folder(), "p", "0o700")
  local path = vim.fs.joinpath(folder(), ("%d-%d.json"):format(os.time(), vim.fn.getpid()))
  vim.fn.writefile({ vim.json.encode({ version = VERSION, text = text }) }, path)
end

---Hands over what was kept. A file that this release cannot read is left where it is.
---@return string
function M.take()
  local texts = {}
  for _, name in ipairs(vim.fn.isdirectory(folder()) == 1 and vim.fn.readdir(folder()) or {}) do
    local path = vim.fs.joinpath(folder(), name)
    local ok, draft = pcall(function()
      return vim.json.decode(vim.fn.readfile(path)[1])
    end)
    if ok and type(draft) == "table" and draft.version == VERSION and os.remove(path) then
      table.insert(texts, draft.text)
    end
  end
  return table.concat(texts, "\n")
end

return M
