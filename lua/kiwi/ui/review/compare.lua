-- A file side by side in diff mode, in a tab page of its own. The right side is the proposal, to edit.
local draft = require("kiwi.ui.draft")
local history = require("kiwi.ui.history")
local keys = require("kiwi.ui.keys")
local marks = require("kiwi.ui.review.marks")
local reviewed = require("kiwi.ui.review.file")
local visit = require("kiwi.ui.review.visit")
local windows = require("kiwi.ui.windows")

local M = {}

---@type { file: kiwi.ReviewedFile, tab: integer, from: integer, left: integer, right: integer }?
local shown

---@return kiwi.ReviewedFile? file The one that is being compared in this tab page.
function M.current()
  return shown and shown.tab == vim.api.nvim_get_current_tabpage() and shown.file or nil
end

function M.close()
  local closing, here = shown, M.current()
  if not closing then
    return
  end
  shown = nil
  if here then
    vim.cmd.stopinsert()
  end
  windows.close(closing.left)
  windows.close(closing.right)
  if here and vim.api.nvim_win_is_valid(closing.from) then
    vim.api.nvim_set_current_win(closing.from)
  end
  marks.draw(closing.file)
end

---@param file kiwi.ReviewedFile
function M.discard(file)
  if shown and shown.file == file then
    M.close()
  end
  windows.wipe(file.draft and file.draft.buf)
  file.draft = nil
end

---@param file kiwi.ReviewedFile
---@return integer buf
local function proposal_buffer(file)
  if not reviewed.rewritten(file) then
    M.discard(file)
    local buf = visit.scratch(file.proposal.path, "proposal", reviewed.kept_lines(file))
    file.draft = { buf = buf, seed = vim.api.nvim_buf_get_lines(buf, 0, -1, false) }
    for _, option in ipairs(file.buf and { "expandtab", "shiftwidth", "softtabstop", "tabstop" } or {}) do
      vim.bo[buf][option] = vim.bo[file.buf][option]
    end
    keys.overlay(buf, keys.review)
    draft.watch(buf, function()
      return reviewed.rewritten(file)
    end)
  end
  return file.draft.buf
end

---@param file kiwi.ReviewedFile
---@param text? string What the user had made of the proposal.
function M.restore(file, text)
  if text then
    vim.api.nvim_buf_set_lines(proposal_buffer(file), 0, -1, false, reviewed.lines(text))
  end
end

---Decides the whole file, as it is shown.
---@param file kiwi.ReviewedFile
---@param fate kiwi.Fate
function M.decide(file, fate)
  for index in ipairs(file.hunks) do
    file.fates[index] = fate == "accepted" and file.fates[index] or fate
  end
  local rewritten = fate == "rejected" and reviewed.rewritten(file)
  if rewritten then
    history.add(rewritten)
    file.draft.seed = vim.api.nvim_buf_get_lines(file.draft.buf, 0, -1, false)
  end
end

---@param file kiwi.ReviewedFile
function M.open(file)
  M.close()
  local from, proposal = vim.api.nvim_get_current_win(), proposal_buffer(file)
  local before = visit.scratch(file.proposal.path, "before", reviewed.lines(file.proposal.before))
  vim.bo[before].modifiable, vim.bo[before].bufhidden = false, "wipe"
  keys.overlay(before, keys.review)
  vim.cmd(("tab sbuffer %d"):format(before))
  local left = vim.api.nvim_get_current_win()
  local right = vim.api.nvim_open_win(proposal, true, { split = "right", win = left })
  local opened =
    { file = file, tab = vim.api.nvim_get_current_tabpage(), from = from, left = left, right = right }
  shown = opened
  local hints =
    keys.hints({ { "accept", "accept" }, { "reject", "reject" }, { "side-by-side", "back" } }, proposal)
  for win, bar in pairs({
    [left] = { { " " .. file.proposal.label, "KiwiStrong" }, { "  before", "KiwiMuted" } },
    [right] = { { " Proposal, yours to edit  ", "KiwiWaiting" }, unpack(hints) },
  }) do
    windows.set(win, { winbar = windows.bar(bar) .. "%<" })
    vim.api.nvim_win_call(win, vim.cmd.diffthis)
    vim.api.nvim_create_autocmd("WinClosed", {
      pattern = tostring(win),
      once = true,
      callback = vim.schedule_wrap(function()
        if shown == opened then
          M.close()
        end
      end),
    })
  end
  vim.fn.cursor(math.min(file.hunks[1].newStart, vim.fn.line("$")), 1)
end

return M
