-- Colours a piece of code: by treesitter where the user has the parser, else by Vim's syntax files.
local M = {}

---@class kiwi.Code
---@field lines string[]
---@field language? string A filetype, or an extension such as `ts`.
---@field path? string Gives the filetype when there is no language.
---@field growing? boolean Still streaming, so not yet worth colouring.
---@field spans? kiwi.Span[][] By line, once coloured.
---@field words? table<integer, kiwi.Span[]> By line, the words that a change touched.

-- Colouring holds up the editor, so larger blocks stay plain.
local MOST_BYTES = { treesitter = 60000, syntax = 6000 }

---@param block kiwi.Code
---@return string?
local function filetype_of(block)
  local name = block.path or (block.language and "code." .. block.language)
  local filetype = name and vim.filetype.match({ filename = name, contents = block.lines }) or block.language
  return filetype and filetype:match("^[%w_]+$")
end

---@param source string
---@param language string
---@param spans kiwi.Span[][]
---@param lines string[]
local function by_treesitter(source, language, spans, lines)
  local query = assert(vim.treesitter.query.get(language, "highlights"))
  local tree = vim.treesitter.get_string_parser(source, language):parse()[1]
  for id, node in query:iter_captures(tree:root(), source) do
    local name = query.captures[id]
    local first, from, last, to = node:range()
    if not (name:find("^_") or name:find("spell$")) then
      for line = first + 1, math.min(last + 1, #lines) do
        local span = { line == first + 1 and from or 0, line == last + 1 and to or #lines[line] }
        table.insert(spans[line], { span[1], span[2], ("@%s.%s"):format(name, language) })
      end
    end
  end
end

---A background would cut holes in a diff's colour, and in a fragment it mostly marks a false error.
---@param id integer
---@return boolean
local function colours_text(id)
  local shown = vim.fn.synIDtrans(id)
  return vim.fn.synIDattr(shown, "bg") == "" and vim.fn.synIDattr(shown, "name") ~= "Ignore"
end

---One for each filetype, as loading a syntax file is the slow part.
---@type table<string, integer>
local scratch = {}

---@param filetype string
---@param spans kiwi.Span[][]
---@param lines string[]
local function by_syntax(filetype, spans, lines)
  if not (scratch[filetype] and vim.api.nvim_buf_is_loaded(scratch[filetype])) then
    scratch[filetype] = vim.api.nvim_create_buf(false, true)
    vim.bo[scratch[filetype]].undolevels = -1
    vim.bo[scratch[filetype]].syntax = filetype
  end
  vim.api.nvim_buf_set_lines(scratch[filetype], 0, -1, false, lines)
  vim.api.nvim_buf_call(scratch[filetype], function()
    for number, line in ipairs(lines) do
      -- A word has one colour, so one question for each is enough.
      local from = line:find("%S")
      while from do
        local to = select(2, line:find("^[%w_\128-\255]+", from)) or from
        local id = vim.fn.synID(number, from, 1)
        if id ~= 0 and colours_text(id) then
          table.insert(spans[number], { from - 1, to, vim.fn.synIDattr(id, "name") })
        end
        from = line:find("%S", to + 1)
      end
    end
  end)
  -- Or completion from other buffers would offer these words.
  vim.api.nvim_buf_set_lines(scratch[filetype], 0, -1, false, {})
end

---Fills in `block.spans`.
---@param block kiwi.Code
function M.colour(block)
  block.spans = vim.tbl_map(function()
    return {}
  end, block.lines)
  local source = table.concat(block.lines, "\n")
  local filetype = #source <= MOST_BYTES.treesitter and filetype_of(block)
  if not filetype then
    return
  end
  local language = vim.treesitter.language.get_lang(filetype) or filetype
  local parsed = pcall(by_treesitter, source, language, block.spans, block.lines)
  if not parsed and #source <= MOST_BYTES.syntax then
    -- A user's broken syntax file costs the colours and nothing else.
    pcall(by_syntax, filetype, block.spans, block.lines)
  end
end

return M
