--- `:LlvetGraph`
local M = {}

local namespace = vim.api.nvim_create_namespace("llvet.graph")

---@param message string
local function complain(message)
  vim.notify("llvet: " .. message, vim.log.levels.WARN)
end

---@param lines string[]
---@param filetype string
---@return integer buffer
local function open_split(lines, filetype)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.api.nvim_open_win(buffer, true, { split = "right", width = math.floor(vim.o.columns / 3) })
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].filetype = filetype
  vim.keymap.set("n", "q", "<C-w>c", { buffer = buffer, desc = "Close the graph" })
  return buffer
end

---@type table<string, fun(graph: llvet.Graph, jump: fun(block: llvet.Block), line: integer)>
local views = {}

function views.text(graph, jump, line)
  local rows = require("llvet.outline").rows(graph)
  -- A quoted name may hold a line break.
  local lines = vim.tbl_map(function(row)
    return vim.fn.strtrans(row.text)
  end, rows)
  local buffer = open_split(lines, "llvet-graph")
  -- 'winbar' evaluates `%` items, so the title is read from a variable.
  vim.b[buffer].llvet_graph_title = vim.fn.strtrans(require("llvet.outline").format_title(graph))
  vim.wo[0][0].winbar = "%{b:llvet_graph_title}%<"
  for index, row in ipairs(rows) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, index - 1, 0, { end_col = #lines[index], hl_group = row.highlight })
  end
  for index, row in ipairs(rows) do
    if row.is_heading and row.target.range.start.line <= line then
      vim.api.nvim_win_set_cursor(0, { index, 0 })
    end
  end
  vim.keymap.set("n", "<CR>", function()
    jump(rows[vim.fn.line(".")].target)
  end, { buffer = buffer, desc = "Jump to the block" })
end

function views.dot(graph)
  open_split(vim.split(graph.dot, "\n", { trimempty = true }), "dot")
end

function views.svg(graph)
  if vim.fn.executable("dot") == 0 then
    return complain("a picture needs Graphviz's `dot` on PATH")
  end
  local path = vim.fn.tempname() .. ".svg"
  vim.system(
    { "dot", "-Tsvg", "-o", path },
    { stdin = graph.dot },
    vim.schedule_wrap(function(result)
      local failure = result.code ~= 0 and result.stderr or select(2, vim.ui.open(path))
      if failure then
        complain(failure)
      end
    end)
  )
end

---@return string[]
function M.formats()
  return vim.fn.sort(vim.tbl_keys(views))
end

---@param format string
function M.show(format)
  if not views[format] then
    return complain("the graph's format is one of " .. table.concat(M.formats(), ", "))
  end
  local client = vim.lsp.get_clients({ name = "llvet", bufnr = 0 })[1]
  if not client then
    return complain("the server is not attached to this buffer; see :checkhealth llvet")
  end
  local window = vim.api.nvim_get_current_win()
  local params = vim.lsp.util.make_position_params(window, client.offset_encoding)

  ---@param block llvet.Block
  local function jump(block)
    if vim.api.nvim_win_is_valid(window) then
      vim.api.nvim_set_current_win(window)
    end
    vim.lsp.util.show_document({ uri = params.textDocument.uri, range = block.range }, client.offset_encoding)
  end

  client:request("llvet/cfg", params, function(failure, graph)
    if not graph or #graph.blocks == 0 then
      return complain(failure and failure.message or "the cursor is in no function's body")
    end
    views[format](graph, jump, params.position.line)
  end)
end

return M
