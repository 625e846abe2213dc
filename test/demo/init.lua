vim.opt.runtimepath:prepend(vim.env.KIWI_ROOT)
vim.g.mapleader = " "
vim.o.number = true
vim.o.signcolumn = "yes"
vim.o.showtabline = 2
vim.diagnostic.config({ virtual_text = true })
vim.lsp.config(
  "tsc",
  { cmd = { "tsc", "--lsp", "--stdio" }, filetypes = { "typescript" }, root_markers = { ".git" } }
)
vim.lsp.enable("tsc")

local function guide(text)
  vim.o.tabline = "%#WarningMsg# Scripted model. %#TabLineFill#%<" .. text
end

---@param pattern string
---@param next_step fun()
local function after(pattern, next_step)
  vim.api.nvim_create_autocmd("User", { pattern = pattern, once = true, callback = next_step })
end

guide("1/3  A checked proposal: Space k i, then f sends its error back. Space k y approves the rest.")
after("KiwiTurnEnd", function()
  guide("2/3  An inline edit: in the code, type  :3,7KiwiEdit add a comment  and then Space k y.")
  after("KiwiEdited", function()
    guide("3/3  :Kiwi /rewind  takes the first turn back, and keeps the comment that came after it.")
    after("KiwiEdited", function()
      guide("That was all. :help kiwi has the rest, and :qa! leaves.")
    end)
  end)
end)
