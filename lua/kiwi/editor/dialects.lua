-- All that is particular to a language server. Any other is taken at the protocol's word.
local M = {}

---@class kiwi.editor.Dialect
---@field names? string[] What it calls itself, since the user may call it anything.
---@field command? string A command by which it is known, if it gives no name.
---@field tsserver? boolean It passes requests on to tsserver, which can do more than it offers.
---@field pulls? boolean It answers a request for diagnostics without offering to.
---@field always_pushes? boolean It pushes for each new text, so it is worth waiting for.
---@field silent_ms? integer If it has neither pushed nor shown progress by then, its last word stands.
---@field recheck? "rebuild"|"reopen" What makes it look again at a file whose own text has not changed.
---@field loads_first? boolean It answers "nothing" while it loads the project.
---@field after_save? { name: string, progress: string } A slower check that reads the disk.
---@field includes_from_disk? boolean A file sees only the saved text of others.
---@field partial_index? boolean It may not know of references in files that are not open.
---@field editing_commands? string[] Commands that only propose an edit. Others may do anything.
---@field writing_kinds? string[] Kinds of action for which even those write to the disk.
---@field prompts? string[] Requests with which it follows an edit, to have the user type.

---@type kiwi.editor.Dialect[]
local DIALECTS = {
  {
    -- typescript-language-server and vtsls. They push nothing when clean stays clean.
    command = "typescript.tsserverRequest",
    tsserver = true,
    editing_commands = {
      "_typescript.applyCodeAction",
      "_typescript.applyRefactoring",
      "_typescript.applyWorkspaceEdit",
      "_typescript.organizeImports",
    },
    writing_kinds = { "refactor.move" },
    prompts = { "_typescript.rename" },
  },
  { names = { "gopls" }, pulls = true, editing_commands = { "gopls.apply_fix" } },
  {
    names = { "rust-analyzer" },
    loads_first = true,
    after_save = { name = "cargo check", progress = "flycheck" },
  },
  {
    names = { "clangd" },
    always_pushes = true,
    recheck = "rebuild",
    includes_from_disk = true,
    partial_index = true,
    editing_commands = { "clangd.applyFix", "clangd.applyRename", "clangd.applyTweak" },
  },
  {
    -- It starts 100 ms after a change, pushes only news, and shows progress once it has worked for 500 ms.
    names = { "sumneko.lua", "lua-language-server" },
    silent_ms = 600,
    recheck = "reopen",
    loads_first = true,
  },
  { command = "java.edit.organizeImports", editing_commands = { "java.apply.workspaceEdit" } },
}

---@param client vim.lsp.Client
---@return kiwi.editor.Dialect
function M.of(client)
  local name = vim.tbl_get(client, "server_info", "name")
  local commands = vim.tbl_get(client, "server_capabilities", "executeCommandProvider", "commands") or {}
  return vim.iter(DIALECTS):find(function(dialect)
    return vim.list_contains(dialect.names or {}, name) or vim.list_contains(commands, dialect.command)
  end) or {}
end

return M
