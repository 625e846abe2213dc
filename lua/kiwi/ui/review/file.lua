-- One file under review: its hunks' fates, and its texts as lines.
local M = {}

---@alias kiwi.Fate "accepted"|"rejected"

---@class kiwi.ReviewedFile
---@field proposal kiwi.Proposal
---@field applied boolean Whether the file already holds the change.
---@field shows_after? boolean Whether `buf` holds the text after the change.
---@field hunks kiwi.Hunk[] A change with no lines, such as a rename, has an empty one to decide on.
---@field first integer How many hunks the files before it have.
---@field total integer How many hunks all the files have.
---@field fates table<integer, kiwi.Fate>
---@field buf? integer Where its hunks are drawn.
---@field marks integer[] An extmark for each hunk.
---@field extmarks integer[] All that draw it.
---@field blocks table<integer, kiwi.Code> Each hunk's virtual lines, coloured once.
---@field problems? kiwi.Problem[] What the language servers find in the proposal.
---@field draft? { buf: integer, seed: string[] } The proposal as the user may rewrite it.

---@param text string
---@return string
local function line_end(text)
  local only_crlf = text:find("\r\n", 1, true) and not ("." .. text):find("[^\r]\n")
  return only_crlf and "\r\n" or "\n"
end

---The lines as Neovim would show them: with mixed line ends, the carriage returns stay.
---@param text string
---@return string[]
function M.lines(text)
  local lines = vim.split(text, line_end(text), { plain = true })
  if lines[#lines] == "" then
    table.remove(lines)
  end
  return lines
end

---The proposal without its rejected hunks.
---@param file kiwi.ReviewedFile
---@return string[]
function M.kept_lines(file)
  local before, after = M.lines(file.proposal.before), M.lines(file.proposal.after)
  local lines, next_line = {}, 1
  for index, hunk in ipairs(file.hunks) do
    if file.fates[index] == "rejected" then
      vim.list_extend(lines, after, next_line, hunk.newStart - 1)
      vim.list_extend(lines, before, hunk.oldStart, hunk.oldStart + #hunk.removed - 1)
      next_line = hunk.newStart + #hunk.added
    end
  end
  return vim.list_extend(lines, after, next_line)
end

---@param file kiwi.ReviewedFile
---@return string? text The proposal, if the user has changed it.
function M.rewritten(file)
  if not (file.draft and vim.api.nvim_buf_is_loaded(file.draft.buf)) then
    return nil
  end
  local lines, after = vim.api.nvim_buf_get_lines(file.draft.buf, 0, -1, false), file.proposal.after
  if vim.deep_equal(lines, file.draft.seed) then
    return nil
  end
  local text = table.concat(lines, line_end(after))
  local ends_line = text ~= "" and (after == "" or vim.endswith(after, "\n"))
  return ends_line and text .. line_end(after) or text
end

---@param file kiwi.ReviewedFile
---@return boolean
function M.drawn(file)
  return file.buf ~= nil and vim.api.nvim_buf_is_loaded(file.buf)
end

---@param file kiwi.ReviewedFile
---@param rest? kiwi.Fate The fate of the hunks that are open.
---@return kiwi.Verdict? verdict None for a file that is taken whole.
function M.verdict(file, rest)
  local text, rejected = M.rewritten(file), {}
  if text then
    return { path = file.proposal.path, text = text }
  end
  for index in ipairs(file.hunks) do
    rejected[#rejected + 1] = (file.fates[index] or rest) == "rejected" and index - 1 or nil
  end
  return #rejected > 0 and { path = file.proposal.path, rejected = rejected } or nil
end

---@param proposals kiwi.Proposal[]
---@param applied boolean
---@return kiwi.ReviewedFile[]
function M.all(proposals, applied)
  local files, count = {}, 0
  for index, proposal in ipairs(proposals) do
    local whole = { oldStart = 1, newStart = 1, removed = {}, added = {}, above = {}, below = {} }
    local hunks = #proposal.hunks > 0 and proposal.hunks or { whole }
    files[index] = {
      proposal = proposal,
      applied = applied,
      hunks = hunks,
      first = count,
      fates = {},
      marks = {},
      extmarks = {},
      blocks = {},
    }
    count = count + #hunks
  end
  for _, file in ipairs(files) do
    file.total = count
  end
  return files
end

return M
