if vim.g.loaded_kiwi then
  return
end
vim.g.loaded_kiwi = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.cmd([[command! -nargs=* -range Kiwi echohl ErrorMsg
    \ | echomsg "Kiwi needs Neovim 0.11 or later. Install a newer one from neovim.io." | echohl None]])
  return
end

vim.api.nvim_create_user_command("Kiwi", function(call)
  require("kiwi.command").run(call)
end, {
  nargs = "*",
  range = true,
  desc = "Toggle Kiwi's chat, or send it a prompt",
  complete = function(lead, line, position)
    return require("kiwi.command").complete(lead, line:sub(1, position))
  end,
})

vim.api.nvim_create_user_command("KiwiEdit", function(call)
  require("kiwi").edit(call.args, { range = call.range > 0 and { call.line1, call.line2 } or nil })
end, { nargs = "*", range = true, desc = "Edit lines in place with Kiwi" })

-- Completion must answer at once, so the core is asked while the user is still typing.
vim.api.nvim_create_autocmd("CmdlineChanged", {
  group = vim.api.nvim_create_augroup("kiwi", {}),
  pattern = ":",
  callback = function()
    local line = vim.fn.getcmdline():sub(1, vim.fn.getcmdpos() - 1)
    if line:find("^%A*Kiwi%s.*[/@]") then
      require("kiwi.command").prefetch(line)
    end
  end,
})

local actions = [[
  toggle focus type close help fix why changes interrupt background mode chats
  send newline complete older newer fold put open-file next-prompt previous-prompt
  yes no all always reason send-back edit diff choose mark
  review next-hunk previous-hunk accept reject accept-rest reject-rest again side-by-side
  comment send-comments to-chat
]]
for name in actions:gmatch("%S+") do
  local run = "<Cmd>lua require('kiwi.actions')['" .. name .. "']()<CR>"
  vim.api.nvim_set_keymap("n", "<Plug>(kiwi-" .. name .. ")", run, { noremap = true })
  local other = (name == "comment" or name == "put") and "x" or "i"
  vim.api.nvim_set_keymap(other, "<Plug>(kiwi-" .. name .. ")", run, { noremap = true })
end
for _, mode in ipairs({ "n", "x" }) do
  for name, module in pairs({ ask = "kiwi.context", edit = "kiwi.inline.actions" }) do
    local run = "v:lua.require'" .. module .. "'.operator()"
    vim.api.nvim_set_keymap(mode, "<Plug>(kiwi-" .. name .. ")", run, { noremap = true, expr = true })
  end
end

local config = package.loaded["kiwi.config"]
if config and not config.options.leader_keys then
  return
end
for _, key in ipairs({
  { "n", "k", "toggle", "toggle the chat" },
  { "n", "i", "focus", "go to the input, or to what is waiting" },
  { "n", "y", "yes", "yes" },
  { "n", "n", "no", "no" },
  { "n", "r", "review", "review in the code" },
  { "n", "c", "interrupt", "interrupt" },
  { "n", "l", "chats", "list the conversations" },
  { "n", "f", "fix", "fix the diagnostic" },
  { "n", "w", "why", "why is this line here" },
  { "n", "d", "changes", "review the last turn's changes" },
  { "n", "o", "ask", "ask about a motion" },
  { "x", "o", "ask", "ask about the selection" },
  { "n", "e", "edit", "edit a motion in place" },
  { "x", "e", "edit", "edit the selection in place" },
  { "n", "t", "to-chat", "move the inline edit to the chat" },
  { "n", "m", "comment", "comment on this line or hunk" },
  { "x", "m", "comment", "comment on the selection" },
  { "n", "p", "put", "put the reply's code block here" },
  { "x", "p", "put", "replace the selection with the reply's code block" },
  { "n", "M", "send-comments", "send the comments" },
}) do
  local mode, lhs = key[1], "<Leader>k" .. key[2]
  -- A map of <Leader>k itself would have to wait for these.
  if vim.fn.maparg(lhs, mode) == "" and vim.fn.maparg("<Leader>k", mode) == "" then
    vim.api.nvim_set_keymap(mode, lhs, "<Plug>(kiwi-" .. key[3] .. ")", { desc = "Kiwi: " .. key[4] })
  end
end
