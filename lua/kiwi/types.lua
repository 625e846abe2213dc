---@meta
-- The protocol as Lua sees it. lib/protocol/messages.ts says what each field means.

---@class kiwi.Hunk
---@field oldStart integer
---@field newStart integer
---@field removed string[]
---@field added string[]
---@field above string[]
---@field below string[]

---@class kiwi.FileDiff
---@field kind "create"|"edit"|"delete"|"rename"
---@field path string
---@field label string
---@field hunks kiwi.Hunk[]

---@class kiwi.Proposal: kiwi.FileDiff
---@field before string
---@field after string

---@class kiwi.Item
---@field id integer
---@field kind "user"|"text"|"thinking"|"tool"|"notice"|"error"
---@field title string
---@field summary? string
---@field state "running"|"waiting"|"done"|"failed"|"refused"
---@field body string
---@field diff? kiwi.FileDiff[]
---@field isReceipt? boolean

---@class kiwi.Status
---@field state "idle"|"working"|"waiting"
---@field conversation string
---@field project string
---@field cwd string
---@field mode "plan"|"ask"|"auto"|"work"
---@field model string
---@field agent? string
---@field meters string[]
---@field activity? string
---@field canBackground boolean

---@class kiwi.OtherConversation
---@field id string
---@field title string
---@field state "idle"|"working"|"waiting"

---@class kiwi.Todo
---@field text string
---@field status "pending"|"in_progress"|"done"

---@class kiwi.Problem
---@field path string
---@field label string
---@field line integer
---@field severity "error"|"warning"
---@field message string

---@class kiwi.Check
---@field state "running"|"passed"|"failed"|"unchecked"
---@field line string
---@field problems kiwi.Problem[]

---@class kiwi.Request
---@field id integer
---@field kind "approve"|"review"|"pick"|"input"
---@field title string
---@field reason? string
---@field agent? string
---@field body? string
---@field language? string
---@field files? kiwi.Proposal[]
---@field notes? string[]
---@field check? kiwi.Check
---@field editable? string
---@field canAlways? boolean
---@field yesOrNo? boolean
---@field diffTool? string[]
---@field options? { label: string, detail?: string }[]
---@field multiple? boolean
---@field custom? boolean
---@field value? string
---@field secret? boolean
---@field filetype? string

---@alias kiwi.Choice "yes"|"no"|"all"|"always"|"reason"

---@class kiwi.Verdict
---@field path string
---@field rejected? integer[]
---@field text? string

---@class kiwi.Answer
---@field choice kiwi.Choice
---@field text? string
---@field sendBack? boolean
---@field picked? integer[]
---@field files? kiwi.Verdict[]

---@class kiwi.Selection
---@field path string
---@field startLine integer
---@field endLine integer
---@field text string

---@class kiwi.Completions
---@field id integer
---@field word string
---@field items { text: string, detail?: string }[]

---@alias kiwi.Command { type: string, [string]: any }
---@alias kiwi.Event { type: string, [string]: any }
