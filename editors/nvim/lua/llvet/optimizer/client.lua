--- Requests to the server from the commands of this directory.
local M = {}

---@param message string
function M.warn(message)
  vim.notify("llvet: " .. message, vim.log.levels.WARN)
end

--- The client of the current buffer. Warns if there is none.
---@return vim.lsp.Client?
function M.get_client()
  local client = vim.lsp.get_clients({ name = "llvet", bufnr = 0 })[1]
  if not client then
    M.warn("the server is not attached to this buffer; see :checkhealth llvet")
  end
  return client
end

---@param client vim.lsp.Client
---@return lsp.TextDocumentPositionParams
function M.get_cursor_params(client)
  return vim.lsp.util.make_position_params(0, client.offset_encoding)
end

--- Calls `on_result` unless the request fails, which is reported. A JSON null becomes `nil`.
---@param client vim.lsp.Client
---@param method string
---@param params table
---@param on_result fun(result: any)
function M.send_request(client, method, params, on_result)
  client:request(method, params, function(failure, result)
    if failure then
      return M.warn(failure.message)
    end
    on_result(result)
  end)
end

--- `value`, or `nil` for a JSON null.
---@generic T
---@param value T
---@return T?
function M.to_optional(value)
  if value ~= vim.NIL then
    return value
  end
end

return M
