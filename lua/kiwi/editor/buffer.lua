local M = {}

--- The buffer of a file under any of its names, loaded or not. `bufnr()` would take the path as a pattern.
---@param path string
---@return integer?
function M.find(path)
  for _, name in ipairs({ path, vim.uv.fs_realpath(path) }) do
    if vim.fn.bufexists(name) == 1 then
      return vim.fn.bufadd(name)
    end
  end
end

---@param path string
---@return integer?
function M.loaded(path)
  local buf = M.find(path)
  return buf and vim.api.nvim_buf_is_loaded(buf) and buf or nil
end

--- Whether it stands for a file, unlike a terminal, a plugin's window or a URL.
---@param buf integer
---@return boolean
function M.is_file(buf)
  return vim.bo[buf].buftype == "" and vim.startswith(vim.api.nvim_buf_get_name(buf), "/")
end

---@return integer[]
function M.loaded_files()
  return vim.tbl_filter(function(buf)
    return vim.api.nvim_buf_is_loaded(buf) and M.is_file(buf)
  end, vim.api.nvim_list_bufs())
end

---@param buf integer
---@return boolean
function M.on_disk(buf)
  return vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf)) ~= nil
end

--- Runs an Ex command in the buffer. Messages, even those of the user's autocommands, could raise a hit-enter
--- prompt, so none is shown.
---@param buf integer
---@param command string
---@return string? error
function M.run(buf, command)
  local earlier = vim.v.errmsg
  vim.v.errmsg = ""
  local ok, thrown = pcall(vim.api.nvim_buf_call, buf, function()
    vim.cmd("silent! keepalt keepjumps " .. command)
  end)
  local message = ok and vim.v.errmsg or tostring(thrown)
  vim.v.errmsg = earlier
  return message ~= "" and message or nil
end

--- Calls `action` with Neovim's question about an existing swap file switched off.
---@param action function
function M.despite_swap(action)
  local shortmess = vim.o.shortmess
  vim.cmd("noautocmd set shortmess+=A")
  pcall(action)
  vim.cmd("noautocmd set shortmess=" .. shortmess)
end

--- Removes the buffer, but not the windows that show it.
---@param buf integer
function M.close(buf)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    local other = vim.api.nvim_win_call(win, function()
      return vim.fn.bufnr("#")
    end)
    if other == buf or not vim.api.nvim_buf_is_loaded(other) or not M.is_file(other) then
      other = vim.api.nvim_create_buf(false, false)
      vim.bo[other].bufhidden = "wipe"
    end
    vim.fn.win_execute(win, "silent! keepalt keepjumps buffer! " .. other, true)
  end
  vim.cmd("silent! bwipeout! " .. buf)
end

return M
