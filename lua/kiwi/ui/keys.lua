-- The default keys of Kiwi's buffers. Hints and key help read the live maps, so they show the user's own.
local config = require("kiwi.config")
local row = require("kiwi.ui.draw.row")

local M = {}

---@class kiwi.Key
---@field [1] string The action, as in <Plug>(kiwi-ACTION).
---@field [2] string What it does.
---@field [3] string[] Its keys.
---@field modes? string[] Normal mode, if left out.

local BOTH, INSERT = { "n", "i" }, { "i" }

---@type kiwi.Key[]
M.transcript = {
  { "type", "type a prompt or an answer", { "i", "I", "o" } },
  { "fold", "unfold or fold a tool call", { "<Tab>", "za" } },
  { "open-file", "open the file:line", { "gf", "gF" } },
  { "next-prompt", "next prompt", { "]]" } },
  { "previous-prompt", "previous prompt", { "[[" } },
  { "interrupt", "interrupt", { "<C-C>" } },
  { "background", "move the command to the background", { "<C-B>" } },
  { "changes", "review the last turn's changes", { "<C-S>" } },
  { "mode", "next mode", { "<S-Tab>" } },
  { "help", "these keys", { "g?" } },
  { "close", "close the chat", { "q" } },
}

---@type kiwi.Key[]
M.input = {
  { "send", "send", { "<CR>" }, modes = BOTH },
  { "newline", "new line", { "<C-J>", "<S-CR>", "<M-CR>" }, modes = INSERT },
  { "complete", "complete a /command or @mention", { "<Tab>" }, modes = INSERT },
  { "older", "older prompt, or take back a queued one", { "<Up>" }, modes = BOTH },
  { "newer", "newer prompt", { "<Down>" }, modes = BOTH },
  { "interrupt", "interrupt", { "<C-C>" }, modes = BOTH },
  { "background", "move the command to the background", { "<C-B>" }, modes = BOTH },
  { "changes", "review the last turn's changes", { "<C-S>" }, modes = BOTH },
  { "mode", "next mode", { "<S-Tab>" }, modes = BOTH },
  { "help", "these keys", { "g?" } },
  { "close", "close the chat", { "q" } },
}

---@type kiwi.Key[]
M.approval = {
  { "yes", "yes", { "y", "s" } },
  { "no", "no", { "n", "<CR>", "<Esc>" } },
  { "send-back", "send the errors back", { "f" } },
  { "all", "all this turn", { "a" } },
  { "always", "always", { "A" } },
  { "reason", "no, with a reason", { "r" } },
  { "edit", "edit", { "e" } },
  { "diff", "full diff", { "d" } },
  { "review", "review in the code", { "R" } },
}

---@type kiwi.Key[]
M.pick = {
  { "choose", "choose", { "<CR>" } },
  { "mark", "mark", { "x" } },
  { "no", "cancel", { "<Esc>" } },
}

---@type kiwi.Key[]
M.question = {
  { "type", "answer", { "<CR>" } },
  { "no", "cancel", { "<Esc>" } },
}

---None is a bare key, as these are set in the user's own code.
---@type kiwi.Key[]
M.review = {
  { "accept", "accept", { "<Leader>ka" } },
  { "reject", "reject", { "<Leader>kx" } },
  { "next-hunk", "next", { "]h" } },
  { "side-by-side", "side by side", { "<Leader>ks" } },
  { "previous-hunk", "previous", { "[h" } },
  { "accept-rest", "accept the rest", { "<Leader>kA" } },
  { "reject-rest", "reject the rest", { "<Leader>kX" } },
}

---Set only between one decision on a hunk and the next.
---@type kiwi.Key[]
M.again = { { "again", "the same for this hunk", { "." } } }

---@param action string
---@return string
local function plug(action)
  return ("<Plug>(kiwi-%s)"):format(action)
end

---@param buf integer
---@param list kiwi.Key[]
local function set(buf, list)
  for _, key in ipairs(config.options.buffer_keys and list or {}) do
    for _, lhs in ipairs(key[3]) do
      vim.keymap.set(key.modes or "n", lhs, plug(key[1]), { buffer = buf, nowait = true, desc = key[2] })
    end
  end
end

---Names one of Kiwi's buffers and gives it its keys. The filetype comes last, so the user's maps win.
---@param buf integer
---@param name string
---@param filetype string
---@param list kiwi.Key[]
function M.adopt(buf, name, filetype, list)
  -- :bdelete and sessions leave a buffer behind that holds the name.
  for _, other in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_get_name(other) == name then
      vim.api.nvim_buf_delete(other, { force = true })
    end
  end
  vim.api.nvim_buf_set_name(buf, name)
  set(buf, list)
  vim.bo[buf].filetype = filetype
end

---@param buf integer
---@return table<string, table> maps By their keys.
local function normal_maps(buf)
  local maps = {}
  for _, map in ipairs(vim.api.nvim_buf_get_keymap(buf, "n")) do
    maps[map.lhs] = map
  end
  return maps
end

---Sets Normal-mode keys for a while.
---@param buf integer
---@param list kiwi.Key[]
---@return fun() restore Brings back the maps that they hid.
function M.overlay(buf, list)
  local before = normal_maps(buf)
  set(buf, list)
  local during = normal_maps(buf)
  return function()
    for lhs, map in pairs(vim.api.nvim_buf_is_valid(buf) and normal_maps(buf) or {}) do
      local ours = vim.startswith(map.rhs or "", "<Plug>(kiwi-") and vim.deep_equal(map, during[lhs])
      if ours and not vim.deep_equal(map, before[lhs]) then
        vim.api.nvim_buf_del_keymap(buf, "n", lhs)
        if before[lhs] then
          vim.api.nvim_buf_call(buf, function()
            vim.fn.mapset(before[lhs])
          end)
        end
      end
    end
  end
end

-- Of several keys for an action one of these is shown, or else the shortest.
local PREFERRED = { y = true, i = true, gf = true, ["<Tab>"] = true }
local NAMES = { ["<CR>"] = "Enter", ["<NL>"] = "C-j", ["<lt>"] = "<", ["<Bslash>"] = "\\" }

---@param lhs string
---@return string
local function spell(lhs)
  local text = lhs:gsub("^ ", "<Space>"):gsub("<C%-(%u)>", function(letter)
    return "C-" .. letter:lower()
  end)
  return NAMES[text] or text:match("^<([^<>]+)>$") or text
end

---The key that runs an action: in `buf` if given, else everywhere.
---@param action string
---@param buf? integer
---@param mode? string
---@return string?
function M.label(action, buf, mode)
  local maps = buf and vim.api.nvim_buf_get_keymap(buf, mode or "n") or vim.api.nvim_get_keymap(mode or "n")
  local best, best_rank
  for _, map in ipairs(maps) do
    if map.rhs == plug(action) then
      local rank = PREFERRED[map.lhs] and 0 or #map.lhs
      if not best or rank < best_rank then
        best, best_rank = map.lhs, rank
      end
    end
  end
  return best and spell(best)
end

---"y yes  n no", leaving out what has no key.
---@param list { [1]: string, [2]: string }[] Actions and what to call them.
---@param buf? integer
---@param mode? string
---@return kiwi.Chunk[]
function M.hints(list, buf, mode)
  local chunks = {}
  for _, hint in ipairs(list) do
    local label = M.label(hint[1], buf, mode) or (buf and not mode and M.label(hint[1]))
    if label then
      local gap = #chunks > 0 and "  " or ""
      vim.list_extend(chunks, { { gap .. row.visible(label), "KiwiKey" }, { " " .. hint[2], "KiwiMuted" } })
    end
  end
  return chunks
end

---Does what a key does without any map.
---@param key string
function M.press(key)
  vim.api.nvim_feedkeys(vim.keycode(key), "in", false)
end

return M
