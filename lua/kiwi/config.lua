local M = {}

---@class kiwi.Options
---@field node? string The Node program.
---@field args? string[] Flags for the core, such as `{ "--mode", "work" }`.
---@field side? "left"|"right"
---@field width? number Columns, or a share of the screen when below 1.
---@field leader_keys? boolean
---@field buffer_keys? boolean

---@param name type
---@return fun(value: any): boolean
local function is(name)
  return function(value)
    return type(value) == name
  end
end

---@type table<string, { default: any, wanted: string, valid: fun(value: any): boolean }>
local schema = {
  node = { default = "node", wanted = "a program's name or path", valid = is("string") },
  args = {
    default = {},
    wanted = 'a list of strings, such as { "--mode", "work" }',
    valid = function(value)
      return vim.islist(value) and vim.iter(value):all(is("string"))
    end,
  },
  side = {
    default = "right",
    wanted = '"left" or "right"',
    valid = function(value)
      return value == "left" or value == "right"
    end,
  },
  width = {
    default = 0.42,
    wanted = "a number of columns, or a share of the screen below 1",
    valid = function(value)
      return type(value) == "number" and value > 0
    end,
  },
  leader_keys = { default = true, wanted = "true or false", valid = is("boolean") },
  buffer_keys = { default = true, wanted = "true or false", valid = is("boolean") },
}

---@type kiwi.Options
M.options = vim.tbl_map(function(option)
  return option.default
end, schema)

---What was wrong in the last `setup()`, for :checkhealth.
---@type string[]
M.problems = {}

local function remove_leader_keys()
  for _, mode in ipairs({ "n", "x" }) do
    for _, map in ipairs(vim.api.nvim_get_keymap(mode)) do
      if vim.startswith(map.desc or "", "Kiwi: ") and vim.startswith(map.rhs or "", "<Plug>(kiwi-") then
        vim.api.nvim_del_keymap(mode, map.lhs)
      end
    end
  end
end

---A wrong option keeps its default, so that a slip does not stop the rest of the user's configuration.
---@param options kiwi.Options
function M.set(options)
  M.problems = {}
  for name, value in pairs(options) do
    if not schema[name] then
      table.insert(M.problems, ("setup() has no option `%s`"):format(name))
    elseif not schema[name].valid(value) then
      table.insert(M.problems, ("`%s` in setup() must be %s"):format(name, schema[name].wanted))
    else
      M.options[name] = value
    end
  end
  if not M.options.leader_keys then
    remove_leader_keys()
  end
  if #M.problems > 0 then
    vim.schedule(function()
      require("kiwi.ui.toast").say(table.concat(M.problems, "\n") .. "\nSee :help kiwi-options.")
    end)
  end
end

return M
