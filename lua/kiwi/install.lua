-- Where this copy of Kiwi is, and whether it can run.
local config = require("kiwi.config")

local M = {}

M.root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")

M.NODE_REMEDY = 'Install Node 20.19 or later, or name it: require("kiwi").setup({ node = "/path/to/node" }).'

---@return string
function M.node()
  return vim.fs.normalize(config.options.node)
end

---@param ... string
---@return string[]
function M.command(...)
  return { M.node(), vim.fs.joinpath(M.root, "bin/kiwi.js"), ... }
end

---@return string? cause
---@return string? remedy
function M.missing_node()
  if vim.fn.executable(M.node()) == 0 then
    return ("Node was not found: `%s` is not a program."):format(M.node()), M.NODE_REMEDY
  end
end

---@param path string Below the root.
---@return number? seconds
local function changed_at(path)
  local stat = vim.uv.fs_stat(vim.fs.joinpath(M.root, path))
  return stat and stat.mtime.sec + stat.mtime.nsec / 1e9
end

---@param built number
---@return boolean
local function is_stale(built)
  for name in vim.fs.dir(vim.fs.joinpath(M.root, "lib"), { depth = math.huge }) do
    if (changed_at("lib/" .. name) or 0) > built then
      return true
    end
  end
  return (changed_at("package-lock.json") or 0) > built
end

---@return "missing"|"stale"|nil
function M.build_fault()
  local built = changed_at("dist/kiwi.cjs")
  if not built then
    return "missing"
  end
  return M.can_build() and is_stale(built) and "stale" or nil
end

---A package from npm has no sources, and a read-only copy no room.
---@return boolean
function M.can_build()
  return changed_at("scripts/build.js") ~= nil and vim.uv.fs_access(M.root, "W") == true
end

M.BUILD_REMEDY = ("Run `npm run build` in %s."):format(M.root)

---@param on_output fun(output: string) Gets all that the build has said so far.
---@param on_end fun(ok: boolean, output: string)
function M.build(on_output, on_end)
  local output = ""
  ---@param text? string
  local function hear(_, text)
    output = output .. (text or "")
    vim.schedule(function()
      on_output(vim.trim(output))
    end)
  end
  local node = vim.fn.exepath(M.node())
  -- npm lies beside the Node that was named.
  local env = { PATH = vim.fs.dirname(node) .. ":" .. (vim.env.PATH or ""), NO_COLOR = "1" }
  local options = { cwd = M.root, env = env, stdout = hear, stderr = hear }
  vim.system({ node, "scripts/build.js" }, options, function(result)
    vim.schedule(function()
      on_end(result.code == 0 and result.signal == 0, vim.trim(output))
    end)
  end)
end

return M
