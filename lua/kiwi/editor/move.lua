-- Deleting and renaming files, and the buffers that show them.
local buffer = require("kiwi.editor.buffer")
local write = require("kiwi.editor.write")

local M = {}

---@param folder string
---@param undo function[]
local function make_folders(folder, undo)
  if not vim.uv.fs_stat(folder) then
    make_folders(vim.fs.dirname(folder), undo)
    vim.uv.fs_mkdir(folder, tonumber("777", 8))
    table.insert(undo, function()
      vim.uv.fs_rmdir(folder)
    end)
  end
end

--- Does all of it on disk or nothing: a file to delete is only put aside until the rest has worked.
---@param files kiwi.editor.FileChange[]
---@return string? error
function M.on_disk(files)
  local undo, aside = {}, {}
  for index, file in ipairs(files) do
    local to = file.to
    if file.delete then
      to = ("%s/.kiwi-%d-%d"):format(vim.fs.dirname(file.path), vim.uv.os_getpid(), index)
      table.insert(aside, to)
    end
    if to then
      make_folders(vim.fs.dirname(to), undo)
      local ok, failure = vim.uv.fs_rename(file.path, to)
      if not ok then
        for step = #undo, 1, -1 do
          undo[step]()
        end
        local cause = tostring(failure):match("^%u+: ([^:]+)") or failure
        return ("Cannot %s %s: %s."):format(file.delete and "delete" or "rename", file.path, cause)
      end
      table.insert(undo, function()
        vim.uv.fs_rename(to, file.path)
      end)
    end
  end
  for _, path in ipairs(aside) do
    vim.uv.fs_unlink(path)
  end
end

---@param name string
---@param buf integer
local function close_others_named(name, buf)
  for _, other in ipairs(vim.api.nvim_list_bufs()) do
    if other ~= buf and vim.api.nvim_buf_get_name(other) == name then
      buffer.close(other)
    end
  end
end

--- Gives a buffer a new name. It keeps its windows, marks and undo history.
---@param buf integer
---@param to string
---@param agree fun(): string? Makes the buffer and its new file agree.
---@return string? error
local function rename(buf, to, agree)
  local from = vim.api.nvim_buf_get_name(buf)
  local clients = package.loaded["vim.lsp"] and vim.lsp.get_clients({ bufnr = buf }) or {}
  for _, client in ipairs(clients) do
    vim.lsp.buf_detach_client(buf, client.id)
  end
  close_others_named(to, buf)
  buffer.despite_swap(function()
    -- Relative, as the user would have typed it. The status line shows the name as it is given.
    local name = vim.api.nvim_buf_call(buf, function()
      return vim.fn.fnamemodify(to, ":.")
    end)
    buffer.run(buf, "file " .. vim.fn.fnameescape((name:gsub("^~", "./~"))))
  end)
  -- `:file` leaves a buffer with the old name behind.
  close_others_named(from, buf)
  local failure = agree()

  local filetype = vim.filetype.match({ buf = buf })
  if filetype and filetype ~= vim.filetype.match({ buf = buf, filename = from }) then
    buffer.run(buf, "setlocal filetype=" .. filetype)
  else
    for _, client in ipairs(clients) do
      vim.lsp.buf_attach_client(buf, client.id)
    end
  end
  return failure
end

--- For the buffer of a file that has moved.
---@param buf integer
---@param to string
---@return string? error Why it could not be written there.
function M.follow(buf, to)
  return rename(buf, to, function()
    -- Until it is written once, Neovim takes the file for someone else's (E13).
    local fixendofline = vim.bo[buf].fixendofline
    vim.bo[buf].fixendofline = false
    local failure = write.whole_or_not_at_all(buf, "noautocmd write!")
    vim.bo[buf].fixendofline = fixendofline
    return failure
  end)
end

--- For a hidden Neovim, which writes nothing, once files have been moved or deleted behind it.
---@param files { buf: integer, to?: string, delete?: boolean }[]
function M.catch_up(files)
  for _, file in ipairs(files) do
    if file.delete then
      buffer.close(file.buf)
    elseif file.to then
      rename(file.buf, file.to, function()
        return buffer.run(file.buf, "edit!")
      end)
    end
  end
end

return M
