--- Neovim 0.11 and 0.12 copy the whole buffer for each response with diagnostics, semantic tokens
--- or inlay hints, and then index a few lines. While they handle one from llvet, this module gives
--- them a list that reads each line of a large buffer on demand.
local M = {}

--- A smaller buffer is copied in about a millisecond.
local MIN_LINE_COUNT = 10000
--- The modules of Neovim's runtime that only index the list and take its length.
local CALLERS = { "diagnostic", "lsp/diagnostic", "lsp/inlay_hint", "lsp/semantic_tokens" }
local METHODS = { "textDocument/diagnostic", "textDocument/inlayHint", "textDocument/semanticTokens/range" }

---@param get_lines fun(buffer: integer, first: integer, last: integer, is_strict: boolean): string[]
---@param buffer integer
---@return userdata
local function create_lazy_list(get_lines, buffer)
  -- LuaJIT calls `__len` only for userdata.
  local list = newproxy(true)
  getmetatable(list).__len = function()
    return vim.api.nvim_buf_line_count(buffer)
  end
  getmetatable(list).__index = function(_, line_number)
    return get_lines(buffer, line_number - 1, line_number, false)[1]
  end
  return list
end

--- Runs `handler`. Other callers, such as autocommands, still get a table.
---@param handler function
---@param ... any
local function run_with_lazy_lines(handler, ...)
  -- The code of a later version may use the list in other ways.
  if vim.fn.has("nvim-0.13") == 1 then
    return handler(...)
  end
  local get_lines = vim.api.nvim_buf_get_lines
  vim.api.nvim_buf_get_lines = function(buffer, first, last, is_strict)
    if first == 0 and last == -1 and vim.api.nvim_buf_line_count(buffer) >= MIN_LINE_COUNT then
      local caller = debug.getinfo(2, "S").source:gsub("\\", "/"):match("/lua/vim/(.*)%.lua$")
      if vim.list_contains(CALLERS, caller) then
        return create_lazy_list(get_lines, buffer)
      end
    end
    return get_lines(buffer, first, last, is_strict)
  end
  local succeeded, reason = xpcall(handler, debug.traceback, ...)
  vim.api.nvim_buf_get_lines = get_lines
  assert(succeeded, reason)
end

---@param client vim.lsp.Client
function M.wrap_handlers(client)
  local request = client.rpc.request
  client.rpc.request = function(method, params, callback, ...)
    local function run_callback(...)
      run_with_lazy_lines(callback, ...)
    end
    return request(method, params, vim.list_contains(METHODS, method) and run_callback or callback, ...)
  end

  local method = "textDocument/publishDiagnostics"
  local configured = client.handlers[method]
  client.handlers = vim.tbl_extend("force", client.handlers, {
    [method] = function(...)
      run_with_lazy_lines(configured or vim.lsp.handlers[method], ...)
    end,
  })
end

return M
