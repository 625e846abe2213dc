vim.opt.runtimepath:prepend(vim.env.KIWI_ROOT)
vim.g.mapleader = " "
vim.o.number = true
vim.o.signcolumn = "yes"
vim.o.showtabline = 2
vim.o.tabline =
  "%#WarningMsg# DEMO: the model is scripted.%#TabLineFill# The rest is real. Space k y approves, :qa! leaves."
vim.diagnostic.config({ virtual_text = true })
vim.lsp.config(
  "tsc",
  { cmd = { "tsc", "--lsp", "--stdio" }, filetypes = { "typescript" }, root_markers = { ".git" } }
)
vim.lsp.enable("tsc")
