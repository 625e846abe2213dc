-- What the user has typed and not sent is kept on disk as they go, however Neovim ends. The next Neovim in
-- that folder finds it in the input.
local M = {}

local VERSION = 1
local DELAY_MS = 300

---By where it was typed: the input, a field, a rewritten proposal.
---@type table<string, string>
local held = {}
---This Neovim's file.
---@type string?
local path
local timer = assert(vim.uv.new_timer())

---@return string
local function folder()
  local state = vim.fs.dirname(vim.fn.stdpath("state") --[[@as string]])
  return vim.fs.joinpath(state, "kiwi", "drafts", vim.fn.sha256(vim.fn.getcwd(-1, -1)):sub(1, 16))
end

local function write()
  timer:stop()
  local texts = {}
  for _, text in vim.spairs(held) do
    -- These commands can carry keys, which stay off the disk.
    if text:find("%S") and not (text:find("^%s*/config%s") or text:find("^%s*/mcp%s")) then
      table.insert(texts, text)
    end
  end
  local old = path
  path = nil
  if #texts > 0 then
    vim.fn.mkdir(folder(), "p", "0o700")
    path = vim.fs.joinpath(folder(), ("%d-%d.json"):format(os.time(), vim.fn.getpid()))
    -- "S" does not wait for the disk, which would hold up the typing.
    vim.fn.writefile({ vim.json.encode({ version = VERSION, text = table.concat(texts, "\n") }) }, path, "S")
  end
  if old and old ~= path then
    os.remove(old)
  end
end

---@type boolean?
local warned

local function save()
  local ok, cause = pcall(write)
  if not ok and not warned then
    warned = true
    require("kiwi.ui.toast").say(("Unsent text will not outlast this Neovim: %s"):format(cause))
  end
end

---@param place string
---@param text? string Nil once it is sent or given up.
function M.hold(place, text)
  if held[place] ~= text then
    held[place] = text
    if not timer:is_active() then
      timer:start(DELAY_MS, 0, vim.schedule_wrap(save))
    end
  end
end

---Holds a buffer's text for as long as the buffer lives.
---@param buf integer
---@param text fun(): string?
function M.watch(buf, text)
  vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI", "TextChangedP", "BufWipeout" }, {
    buffer = buf,
    callback = function(event)
      M.hold("typed in " .. buf, event.event ~= "BufWipeout" and text() or nil)
    end,
  })
end

---@param name string
---@return boolean
local function is_in_use(name)
  local pid = tonumber(name:match("-(%d+)%.json$"))
  return pid ~= nil and vim.uv.kill(pid, 0) == 0
end

---Hands over what Neovims that have ended left behind. A file that this release cannot read stays where it is.
---@return string text With what this Neovim's input held.
function M.take()
  local texts = { held.input ~= "" and held.input or nil }
  for _, name in ipairs(vim.fn.isdirectory(folder()) == 1 and vim.fn.readdir(folder()) or {}) do
    local file = vim.fs.joinpath(folder(), name)
    local ok, draft = pcall(function()
      return not is_in_use(name) and vim.json.decode(vim.fn.readfile(file)[1])
    end)
    if ok and type(draft) == "table" and draft.version == VERSION and os.remove(file) then
      table.insert(texts, draft.text)
    end
  end
  held.input = table.concat(texts, "\n")
  save()
  return held.input
end

-- When the terminal closes, Neovim drops its buffers before this, which is why their text is held here.
vim.api.nvim_create_autocmd(
  "VimLeavePre",
  { group = vim.api.nvim_create_augroup("kiwi.draft", {}), callback = save }
)

return M
