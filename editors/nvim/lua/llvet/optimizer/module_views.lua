--- Comparing modules, extracting a function and hiding metadata.
local M = {}

local rpc = require("llvet.optimizer.client")
local views = require("llvet.optimizer.views")

---@param old_path string
---@param debug_info boolean
function M.compare(old_path, debug_info)
  local client = rpc.get_client()
  if not client then
    return
  end
  local titles = { vim.fs.basename(old_path), vim.fn.expand("%:t") }
  local old = { uri = vim.uri_from_fname(vim.fs.abspath(old_path)) }
  local params = { old = old, new = vim.lsp.util.make_text_document_params(0), debugInfo = debug_info }
  rpc.send_request(client, "llvet/compare", params, function(result)
    if result.before == result.after then
      return vim.notify("llvet: the two modules are equivalent")
    end
    views.show_diff(client, titles, { result.before, result.after })
  end)
end

--- Opens the module in an unsaved buffer.
---@param position lsp.Position? By default the cursor's.
function M.extract(position)
  local client = rpc.get_client()
  if not client then
    return
  end
  local params = vim.tbl_extend("force", rpc.get_cursor_params(client), { position = position })
  rpc.send_request(client, "llvet/extract", params, function(result)
    if not result then
      return rpc.warn("the cursor is in no function's definition")
    end
    vim.cmd.vnew()
    views.set_text(0, result.text)
    vim.bo.modifiable, vim.bo.modified, vim.bo.filetype = true, true, "llvm"
  end)
end

--- Shows `buffer` in the current window, with the cursor on `line` at the same screen position.
---@param buffer integer
---@param line integer From 0.
local function switch_buffer(buffer, line)
  local view = vim.fn.winsaveview()
  vim.cmd.buffer({ count = buffer, mods = { hide = true, keepalt = true, keepjumps = true } })
  local top_line = math.max(1, line + 1 - (view.lnum - view.topline))
  vim.fn.winrestview({ lnum = line + 1, col = view.col, curswant = view.curswant, topline = top_line })
end

function M.toggle_metadata()
  local stripped, line = vim.b.llvet_stripped, vim.fn.line(".") - 1
  if stripped then
    for _, run in ipairs(stripped.hidden_lines) do
      line = run[1] <= line and line + run[2] - run[1] or line
    end
    return switch_buffer(stripped.source, line)
  end
  local client, source = rpc.get_client(), vim.api.nvim_get_current_buf()
  if not client then
    return
  end
  local params = { textDocument = vim.lsp.util.make_text_document_params(source) }
  rpc.send_request(client, "llvet/withoutMetadata", params, function(result)
    local buffer = views.create_view(client, vim.fn.expand("%:t") .. " (no metadata)", result.text, "llvm")
    vim.b[buffer].llvet_stripped = { source = source, hidden_lines = result.hiddenLines }
    local view_line = line
    for _, run in ipairs(result.hiddenLines) do
      view_line = view_line - math.max(0, math.min(run[2], line) - run[1])
    end
    switch_buffer(buffer, view_line)
  end)
end

return M
