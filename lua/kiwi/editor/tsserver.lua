-- Requests of the protocol that tsserver can answer, though the servers in front of it do not offer them.
local M = {}

local SEVERITIES = { error = 1, warning = 2, message = 3, suggestion = 4 }

---@alias kiwi.editor.Reply fun(failure: lsp.ResponseError?, result: any)
---@alias kiwi.editor.Ask fun(command: string, arguments: table, take: fun(body: table[]))

---@param span table
---@return lsp.Range
local function range_of(span)
  local function position(place)
    return { line = place.line - 1, character = place.offset - 1 }
  end
  return { start = position(span.start), ["end"] = position(span["end"]) }
end

--- Each asks its questions, and returns the result that their answers fill.
---@type table<string, fun(ask: kiwi.editor.Ask, params: table): table>
M.METHODS = {
  ["textDocument/diagnostic"] = function(ask, params)
    local items, file = {}, vim.uri_to_fname(params.textDocument.uri)
    for _, kind in ipairs({ "syntactic", "semantic", "suggestion" }) do
      ask(kind .. "DiagnosticsSync", { file = file }, function(body)
        for _, found in ipairs(body) do
          table.insert(items, {
            range = range_of(found),
            severity = SEVERITIES[found.category],
            message = found.text,
            code = found.code,
            source = found.source or "typescript",
          })
        end
      end)
    end
    return { kind = "full", items = items }
  end,

  ["workspace/willRenameFiles"] = function(ask, params)
    local changes = vim.empty_dict()
    for _, file in ipairs(params.files) do
      local move =
        { oldFilePath = vim.uri_to_fname(file.oldUri), newFilePath = vim.uri_to_fname(file.newUri) }
      ask("getEditsForFileRename", move, function(body)
        for _, edited in ipairs(body) do
          changes[vim.uri_from_fname(edited.fileName)] = vim.tbl_map(function(change)
            return { range = range_of(change), newText = change.newText }
          end, edited.textChanges)
        end
      end)
    end
    return { changes = changes }
  end,
}

---@param rpc kiwi.editor.Rpc
---@param method string One of `METHODS`.
---@param params table
---@param reply kiwi.editor.Reply
function M.request(rpc, method, params, reply)
  local open, result, first_failure = 0, nil, nil
  result = M.METHODS[method](function(command, arguments, take)
    open = open + 1
    local request = { command = "typescript.tsserverRequest", arguments = { command, arguments } }
    rpc.request("workspace/executeCommand", request, function(failure, response)
      if type(response) == "table" and type(response.body) == "table" then
        take(response.body)
      else
        first_failure = first_failure or failure or { code = 0, message = command .. " gave no answer" }
      end
      open = open - 1
      if open == 0 then
        reply(first_failure, not first_failure and result or nil)
      end
    end)
  end, params)
end

return M
