-- Measures $MEASURE at $SIZE, each update with its redraw.
vim.opt.runtimepath:prepend(vim.env.KIWI_ROOT)

local function show(lines)
  local events = require("kiwi.events")
  require("kiwi.ui.layout").open()
  local items = {}
  for id = 1, lines / 10 do
    local body = ("Some **bold** words and `code` in a line.\n"):rep(9)
    items[id] = { id = id, kind = id % 2 == 0 and "text" or "user", title = "", state = "done", body = body }
  end
  local status =
    { state = "working", mode = "ask", model = "model", meters = { "ctx 1%" }, cwd = "/", project = "/" }
  local id = #items + 1
  events.handle({
    { type = "snapshot", version = 1, items = items, status = status, todos = {} },
    { type = "item", item = { id = id, kind = "text", title = "", state = "running", body = "" } },
  })
  return function(text)
    events.handle({ { type = "append", id = id, text = text } })
    vim.cmd.redraw()
  end
end

local function cpu(work)
  local start = os.clock()
  work()
  return { (os.clock() - start) * 1000 }
end

local measures = {}

function measures.updates(lines)
  local append, durations = show(lines), {}
  for update = 1, 2000 do
    local start = vim.uv.hrtime()
    append(update % 12 == 0 and "\n" or " `word`")
    durations[update] = (vim.uv.hrtime() - start) / 1e6
  end
  return durations
end

function measures.paragraph(bytes)
  local append = show(100)
  -- So that both sizes have as much to draw from the start.
  append(("a few `more` words, "):rep(200))
  return cpu(function()
    for _ = 1, bytes / 20 do
      append("a few `more` words, ")
    end
  end)
end

-- In parts of 4 KB, as a terminal sends it.
function measures.paste(bytes)
  show(100)
  require("kiwi.ui.chat")
  vim.api.nvim_set_current_win(require("kiwi.ui.layout").wins.input)
  local result
  vim.keymap.set("i", "<F2>", function()
    result = cpu(function()
      for part = 1, bytes / 4000 do
        vim.api.nvim_paste(("word "):rep(800), true, part == 1 and 1 or 2)
        vim.cmd.redraw()
      end
      vim.api.nvim_paste("", true, 3)
      vim.api.nvim_exec_autocmds("TextChangedI", { buffer = 0 })
      vim.cmd.redraw()
    end)
  end)
  vim.api.nvim_feedkeys(vim.keycode("i<F2><Esc>"), "x", false)
  return result
end

local function measure()
  local durations = measures[vim.env.MEASURE](tonumber(vim.env.SIZE))
  vim.fn.writefile({ vim.json.encode(durations) }, "durations.json")
end

vim.api.nvim_create_autocmd("VimEnter", {
  callback = vim.schedule_wrap(function()
    local ok = pcall(measure)
    vim.cmd(ok and "qall!" or "cquit")
  end),
})
