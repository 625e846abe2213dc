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

---@return string? cause
---@return string? remedy
function M.missing_build()
  if not vim.uv.fs_stat(vim.fs.joinpath(M.root, "dist/kiwi.cjs")) then
    return "This copy of Kiwi is not built.", ("Run `npm run build` in %s."):format(M.root)
  end
end

return M
