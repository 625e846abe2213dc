-- Which function some lines lie in: by treesitter, else by a language server, else by indentation.
local buffer = require("kiwi.editor.buffer")
local context = require("kiwi.editor.context")
local servers = require("kiwi.editor.servers")

local M = {}

---@alias kiwi.editor.Lines { [1]: integer, [2]: integer } The first and the last, from 1.

---@param buf integer
---@param first integer
---@param last integer
---@return kiwi.editor.Lines?
local function by_treesitter(buf, first, last)
  local ok, parser = pcall(vim.treesitter.get_parser, buf)
  if not (ok and parser) then
    return nil
  end
  parser:parse()
  local column = (vim.api.nvim_buf_get_lines(buf, first - 1, first, false)[1] or ""):find("%S") or 1
  local node = vim.treesitter.get_node({ bufnr = buf, pos = { first - 1, column - 1 } })
  while node do
    local kind, from, _, to, end_column = node:type(), node:range()
    to = end_column == 0 and to or to + 1
    local is_part = kind:find("call") or kind:find("invocation") or kind:find("declarator")
    if (kind:find("function") or kind:find("method")) and not is_part and to >= last and to > from + 1 then
      return { from + 1, to }
    end
    node = node:parent()
  end
end

local KINDS = vim.lsp.protocol.SymbolKind
local FUNCTIONS = { [KINDS.Function] = true, [KINDS.Method] = true, [KINDS.Constructor] = true }

---@param symbols table[]
---@param first integer
---@param last integer
---@return kiwi.editor.Lines?
local function innermost(symbols, first, last)
  local found
  for _, symbol in ipairs(symbols) do
    local range = symbol.range or symbol.location.range
    local from, to = range.start.line + 1, range["end"].line + 1
    if from <= first and to >= last and not (found and from < found[1]) then
      found = innermost(symbol.children or {}, first, last)
        or (FUNCTIONS[symbol.kind] and { from, to })
        or found
    end
  end
  return found
end

---@param buf integer
---@param first integer
---@param last integer
---@return kiwi.editor.Lines?
local function by_server(buf, first, last)
  local client = vim.lsp.get_clients({ bufnr = buf, method = "textDocument/documentSymbol" })[1]
  if not client then
    return nil
  end
  local params = { textDocument = vim.lsp.util.make_text_document_params(buf) }
  local reply = servers.request(client.id, "textDocument/documentSymbol", params)
  return innermost(reply.result or {}, first, last)
end

local KEYWORDS = { "function", "def", "fn", "func", "fun", "sub" }

---The nearest block around the lines that a keyword for functions opens, or else the outermost.
---@param buf integer
---@param first integer
---@param last integer
---@return kiwi.editor.Lines?
local function by_indentation(buf, first, last)
  local lines = vim.api.nvim_buf_get_lines(buf, 0, -1, false)
  local found, depth = nil, math.huge
  for head = math.min(first, #lines), 1, -1 do
    local indent = lines[head]:match("^%s*()[^%s{})%]]")
    if indent and indent < depth then
      local tail = head
      for line = head + 1, #lines do
        local other, start = lines[line]:match("^%s*()(%S+)")
        if other and other <= indent and not (start:find("^[{})%]]") or start:find("^end%f[%W]")) then
          break
        end
        tail = other and other >= indent and line or tail
      end
      depth = indent
      if tail > head and tail >= last then
        found = { head, tail }
        if
          vim.iter(lines[head]:gmatch("%a+")):any(function(word)
            return vim.list_contains(KEYWORDS, word)
          end)
        then
          break
        end
      end
    end
  end
  return found
end

---@param region? kiwi.Selection The cursor's line, if left out.
---@return kiwi.Selection?
function M.enclosing(region)
  local cursor = type(region) ~= "table" and context.cursor()
  local at = cursor and { path = cursor.path, startLine = cursor.line, endLine = cursor.line } or region
  local buf = type(at) == "table" and buffer.loaded(at.path)
  if not (at and buf) then
    return nil
  end
  for _, find in ipairs({ by_treesitter, by_server, by_indentation }) do
    local found = find(buf, at.startLine, at.endLine)
    if found then
      local text = table.concat(vim.api.nvim_buf_get_lines(buf, found[1] - 1, found[2], false), "\n")
      return { path = at.path, startLine = found[1], endLine = found[2], text = text }
    end
  end
end

return M
