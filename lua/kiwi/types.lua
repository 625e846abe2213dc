---@meta
-- Written by scripts/lua-types.js from lib/protocol/messages.ts, which says what each field means.

---@class kiwi.Command
---@field type "edit"|"edit_answer"|"edit_end"|"submit"|"take_back"|"answer"|"interrupt"|"background"|"complete"
---@field id? integer
---@field text? string
---@field selection? kiwi.Selection
---@field request? integer
---@field answer? kiwi.Answer
---@field toChat? boolean
---@field piped? string
---@field about? string
---@field shell? boolean

---@class kiwi.Event
---@field type "edit"|"snapshot"|"item"|"append"|"remove"|"status"|"todos"|"request"|"checked"|"settled"|"completions"|"turn_start"|"turn_end"|"edited"|"draft"|"copy"|"accepted"|"error"|"switch"|"others"|"news"|"exit"
---@field id integer
---@field state "working"|"waiting"|"done"|"failed"
---@field note string
---@field request kiwi.Request
---@field changed? boolean
---@field version integer
---@field items kiwi.Item[]|{ text: string, detail?: string }[]
---@field status kiwi.Status
---@field todos kiwi.Todo[]
---@field item kiwi.Item
---@field text string
---@field check kiwi.Check
---@field word string
---@field outcome kiwi.Outcome
---@field answer? string
---@field receipt? kiwi.Receipt
---@field paths string[]
---@field selection? kiwi.Selection
---@field what string
---@field message string
---@field conversation string
---@field conversations kiwi.OtherConversation[]
---@field escape string

---@class kiwi.Selection
---@field path string
---@field startLine integer
---@field endLine integer
---@field text string

---@class kiwi.Answer
---@field choice kiwi.Choice
---@field sendBack? boolean
---@field text? string
---@field picked? integer[]
---@field files? kiwi.Verdict[]

---@class kiwi.Request
---@field kind "approve"|"review"|"pick"|"input"
---@field title string
---@field reason? string
---@field agent? string
---@field body? string
---@field language? string
---@field brief? { title: string, reason: string }
---@field commit? { message: string, files: kiwi.FileDiff[] }
---@field files? kiwi.Proposal[]
---@field notes? string[]
---@field check? kiwi.Check
---@field editable? string
---@field canAlways? boolean
---@field yesOrNo? boolean
---@field diffTool? string[]
---@field id integer
---@field options? { label: string, detail?: string }[]
---@field multiple? boolean
---@field custom? boolean
---@field value? string
---@field secret? boolean
---@field filetype? string

---@class kiwi.Item
---@field id integer
---@field kind "user"|"text"|"thinking"|"tool"|"notice"|"error"
---@field title string
---@field summary? string
---@field state "running"|"waiting"|"done"|"failed"|"refused"
---@field body string
---@field diff? kiwi.FileDiff[]
---@field places? kiwi.Place[]
---@field isReceipt? boolean
---@field isCommand? boolean
---@field unfolded? boolean
---@field isQueued? boolean

---@class kiwi.Status
---@field state "idle"|"working"|"waiting"
---@field conversation string
---@field project string
---@field cwd string
---@field mode kiwi.Mode
---@field model string
---@field agent? string
---@field usage kiwi.Usage
---@field context { used: integer, window: integer }
---@field meters string[]
---@field editor? string
---@field activity? string
---@field canBackground boolean

---@class kiwi.Todo
---@field text string
---@field status "pending"|"in_progress"|"done"

---@class kiwi.Check
---@field state "running"|"passed"|"failed"|"unchecked"
---@field line string
---@field problems kiwi.Problem[]

---@alias kiwi.Outcome "done"|"failed"|"interrupted"

---@class kiwi.Receipt
---@field files { path: string, label: string, kind: "create"|"edit"|"delete"|"rename", added: integer, removed: integer }[]
---@field unrecorded string[]
---@field command? kiwi.CommandEnd
---@field failed? kiwi.CommandEnd
---@field diagnostics { path: string, line: integer, severity: "error"|"warning"|"info"|"hint", message: string }[]
---@field todos string[]

---@class kiwi.OtherConversation
---@field id string
---@field title string
---@field state "idle"|"working"|"waiting"

---@alias kiwi.Choice "yes"|"no"|"all"|"always"|"reason"

---@class kiwi.Verdict
---@field path string
---@field rejected? integer[]
---@field text? string

---@class kiwi.FileDiff
---@field kind "create"|"edit"|"delete"|"rename"
---@field path string
---@field label string
---@field hunks kiwi.Hunk[]

---@class kiwi.Proposal: kiwi.FileDiff
---@field before string
---@field after string

---@class kiwi.Place
---@field path string
---@field line integer
---@field text string

---@alias kiwi.Mode "plan"|"ask"|"auto"|"work"

---@class kiwi.Usage
---@field input integer
---@field output integer
---@field cacheRead integer
---@field cacheWrite integer
---@field cost? integer

---@class kiwi.Problem
---@field path string
---@field label string
---@field line integer
---@field severity "error"|"warning"
---@field message string

---@class kiwi.CommandEnd
---@field title string
---@field ended string
---@field ok boolean
---@field outdated boolean

---@class kiwi.Hunk
---@field oldStart integer
---@field newStart integer
---@field removed string[]
---@field added string[]
---@field above string[]
---@field below string[]
