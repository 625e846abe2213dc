-- Run by the core with `loadfile`. Each connection gets its own copy of these modules, so that Kiwis of
-- different versions can share a Neovim, and neither needs to be on the runtimepath.

---@type string, integer
local folder, channel = ...

local modules = {}
local environment = setmetatable({}, { __index = _G })

---@param name string
---@return any
function environment.require(name)
  local file = name:match("^kiwi%.editor%.(.+)$")
  if not file then
    return require(name)
  end
  modules[file] = modules[file]
    or setfenv(assert(loadfile(("%s/%s.lua"):format(folder, file))), environment)()
  return modules[file]
end

environment.require("kiwi.editor.calls").serve(channel)
