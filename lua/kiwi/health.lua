local config = require("kiwi.config")
local install = require("kiwi.install")

local M = {}

local TIMEOUT_MS = 60000

---@param command string[]
---@return vim.SystemCompleted
local function run(command)
  return vim.system(command, { text = true }):wait(TIMEOUT_MS)
end

---@return boolean
local function check_neovim()
  if vim.fn.has("nvim-0.11") == 0 then
    vim.health.error("Kiwi needs Neovim 0.11 or later.", "Install a newer one from neovim.io.")
    return false
  end
  local version = vim.version()
  vim.health.ok(("Neovim %d.%d.%d"):format(version.major, version.minor, version.patch))
  return true
end

---@return boolean
local function check_node()
  local cause, remedy = install.missing_node()
  if cause then
    vim.health.error(cause, remedy)
    return false
  end
  local said = vim.trim(run({ install.node(), "--version" }).stdout or "")
  local version, path = vim.version.parse(said), vim.fn.exepath(install.node())
  if not version or vim.version.lt(version, { 20, 19, 0 }) then
    vim.health.error(("%s is not a recent Node: its version is %q."):format(path, said), install.NODE_REMEDY)
    return false
  end
  vim.health.ok(("Node %s (%s)"):format(said, path))
  return true
end

---@return boolean
local function check_build()
  local fault = install.build_fault()
  local remedy = install.can_build() and ":Kiwi builds it." or install.BUILD_REMEDY
  if fault == "missing" then
    vim.health.error("This copy of Kiwi is not built.", remedy)
  elseif fault == "stale" then
    vim.health.warn("The build is older than the sources.", remedy)
  else
    vim.health.ok("Built in " .. install.root)
  end
  return fault ~= "missing"
end

local function check_core()
  vim.health.start("kiwi doctor")
  local result = run(install.command("doctor", "--json"))
  local ok, report = pcall(vim.json.decode, result.stdout or "", { luanil = { object = true } })
  if not ok or type(report) ~= "table" or not report.checks then
    return vim.health.error(
      ("It gave no report (exit code %d). %s"):format(result.code, vim.trim(result.stderr or "")),
      ("Run `%s` in a terminal."):format(table.concat(install.command("doctor"), " "))
    )
  end
  for _, check in ipairs(report.checks) do
    local text = ("%s: %s"):format(check.name, check.detail)
    if check.status == "ok" then
      vim.health.ok(text)
    else
      vim.health[check.status](text, check.remedy)
    end
  end
end

function M.check()
  vim.health.start("The plugin")
  if not check_neovim() then
    return
  end
  for _, problem in ipairs(config.problems) do
    vim.health.warn(problem, "See :help kiwi-options.")
  end
  local node, build = check_node(), check_build()
  if node and build then
    check_core()
  end
end

return M
