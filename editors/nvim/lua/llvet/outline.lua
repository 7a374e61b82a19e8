--- A control-flow graph as lines of text.
local M = {}

---@class llvet.Block
---@field id integer
---@field name string
---@field range lsp.Range
---@field lines string[]
---@field hasError boolean

---@class llvet.Edge
---@field from integer
---@field to integer
---@field label string?
---@field back boolean

---@class llvet.Graph
---@field function string
---@field demangled string?
---@field pass string?
---@field dot string
---@field blocks llvet.Block[]
---@field edges llvet.Edge[]

---@class llvet.Row
---@field text string
---@field highlight string
---@field target llvet.Block
---@field is_heading boolean?

---@param graph llvet.Graph
---@return string
function M.format_title(graph)
  local name = type(graph.demangled) == "string" and graph.demangled or graph["function"]
  return type(graph.pass) == "string" and ("%s: %s"):format(graph.pass, name) or name
end

---@param graph llvet.Graph
---@return llvet.Row[]
function M.rows(graph)
  local blocks = {} ---@type table<integer, llvet.Block>
  local outgoing = vim.defaulttable() ---@type table<integer, llvet.Edge[]>
  for _, block in ipairs(graph.blocks) do
    blocks[block.id] = block
  end
  for _, edge in ipairs(graph.edges) do
    table.insert(outgoing[edge.from], edge)
  end

  local rows = {} ---@type llvet.Row[]
  for _, block in ipairs(graph.blocks) do
    table.insert(rows, {
      text = block.name .. (block.hasError and "  (error)" or ""),
      highlight = block.hasError and "DiagnosticError" or "Title",
      target = block,
      is_heading = true,
    })
    for index, edge in ipairs(outgoing[block.id]) do
      local branch = index == #outgoing[block.id] and "└" or "├"
      local label = type(edge.label) == "string" and edge.label ~= "" and (" %s "):format(edge.label) or ""
      table.insert(rows, {
        text = ("  %s─%s→ %s%s"):format(branch, label, blocks[edge.to].name, edge.back and "  (back)" or ""),
        highlight = edge.back and "Special" or "Identifier",
        target = blocks[edge.to],
      })
    end
  end
  return rows
end

return M
