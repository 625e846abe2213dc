-- Kiwi's groups, taken from the user's colour scheme. Each is a default that the user may override.
local links = {
  KiwiAccent = "Special",
  KiwiMuted = "Comment",
  KiwiHeading = "Title",
  KiwiLiteral = "String",
  KiwiLink = "Underlined",
  KiwiKey = "Special",
  KiwiDone = "DiagnosticOk",
  KiwiRunning = "DiagnosticInfo",
  KiwiWaiting = "DiagnosticWarn",
  KiwiError = "DiagnosticError",
  KiwiAddedSign = "Added",
  KiwiRemovedSign = "Removed",
  KiwiBar = "Normal",
}

---@param name string
---@return vim.api.keyset.get_hl_info
local function group(name)
  return vim.api.nvim_get_hl(0, { name = name, link = false })
end

---The background, with some of a group's text colour mixed in.
---@param name string
---@param share number
---@return integer
local function tint(name, share)
  local back = group("Normal").bg or (vim.o.background == "dark" and 0x101010 or 0xffffff)
  local front, mixed = group(name).fg or 0x808080, 0
  for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
    local from, to = math.floor(back / unit) % 256, math.floor(front / unit) % 256
    mixed = mixed + math.floor(from + (to - from) * share) * unit
  end
  return mixed
end

---@param name string
---@return vim.api.keyset.highlight
local function badge(name)
  local colour = group(name)
  return { fg = colour.fg, bg = tint(name, 0.2), ctermfg = colour.ctermfg, bold = true }
end

local function define()
  local dark = vim.o.background == "dark"
  ---@type table<string, vim.api.keyset.highlight>
  local groups = {
    KiwiStrong = { bold = true },
    KiwiEmphasis = { italic = true },
    KiwiPrompt = { bg = tint("Special", 0.12), ctermbg = dark and 236 or 254 },
    KiwiCode = { bg = tint("Normal", 0.05), ctermbg = dark and 234 or 255 },
    KiwiRegion = { bg = tint("DiagnosticInfo", 0.08), ctermbg = dark and 234 or 255 },
    KiwiRequest = { bg = tint("DiagnosticWarn", 0.16), ctermbg = dark and 237 or 230 },
    KiwiAdded = { bg = tint("Added", 0.16), ctermbg = dark and 22 or 194 },
    KiwiRemoved = { bg = tint("Removed", 0.18), ctermbg = dark and 52 or 224 },
    KiwiAddedWord = { bg = tint("Added", 0.38), ctermbg = dark and 28 or 157 },
    KiwiRemovedWord = { bg = tint("Removed", 0.42), ctermbg = dark and 88 or 217 },
    KiwiModePlan = badge("DiagnosticInfo"),
    KiwiModeAsk = badge("DiagnosticOk"),
    KiwiModeAuto = badge("DiagnosticHint"),
    KiwiModeWork = badge("DiagnosticWarn"),
  }
  for name, target in pairs(links) do
    groups[name] = { link = target }
  end
  for name, definition in pairs(groups) do
    definition.default = true
    vim.api.nvim_set_hl(0, name, definition)
  end
end

define()
vim.api.nvim_create_autocmd("ColorScheme", {
  group = vim.api.nvim_create_augroup("kiwi.highlights", {}),
  callback = define,
})
