-- Times each streamed update, with its redraw, in a transcript of $LINES_SHOWN lines.
vim.opt.runtimepath:prepend(vim.env.KIWI_ROOT)

local function measure()
  local events = require("kiwi.events")
  require("kiwi.ui.layout").open()
  local items = {}
  for id = 1, tonumber(vim.env.LINES_SHOWN) / 10 do
    local body = ("Some **bold** words and `code` in a line.\n"):rep(9)
    items[id] = { id = id, kind = id % 2 == 0 and "text" or "user", title = "", state = "done", body = body }
  end
  local status =
    { state = "working", mode = "ask", model = "model", meters = { "ctx 1%" }, cwd = "/", project = "/" }
  events.handle({
    { type = "snapshot", version = 1, items = items, status = status, todos = {} },
    { type = "item", item = { id = #items + 1, kind = "text", title = "", state = "running", body = "" } },
  })
  local durations = {}
  for update = 1, 2000 do
    local start = vim.uv.hrtime()
    events.handle({ { type = "append", id = #items + 1, text = update % 12 == 0 and "\n" or " `word`" } })
    vim.cmd.redraw()
    durations[update] = (vim.uv.hrtime() - start) / 1e6
  end
  vim.fn.writefile({ vim.json.encode(durations) }, "durations.json")
end

vim.api.nvim_create_autocmd("VimEnter", {
  callback = vim.schedule_wrap(function()
    local ok = pcall(measure)
    vim.cmd(ok and "qall!" or "cquit")
  end),
})
