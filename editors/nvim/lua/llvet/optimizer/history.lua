--- The pass history of a dump or a pipeline: a picker, diffs, and stepping through them.
local M = {}

local rpc = require("llvet.optimizer.client")
local views = require("llvet.optimizer.views")

---@class llvet.Change
---@field pass string
---@field remark string
---@field instructions string

---@class llvet.FunctionHistory
---@field name string
---@field demangled string|vim.NIL
---@field changes llvet.Change[]

---@class llvet.History
---@field historyId integer|vim.NIL
---@field functions llvet.FunctionHistory[]
---@field warning string|vim.NIL

--- Only passes whose name contains it are listed and stepped through.
local filter = ""

---@param text string
function M.set_filter(text)
  filter = text
end

---@param client vim.lsp.Client
---@param params table The parameters of `llvet/passChange`.
local function show_change(client, params)
  rpc.send_request(
    client,
    "llvet/passChange",
    vim.tbl_extend("force", params, { includesTexts = true }),
    function(result)
      if not result then
        return rpc.warn(("no %s change"):format(params.direction or "earlier"))
      end
      local titles = { ("%s before"):format(result.name), ("%s after %s"):format(result.name, result.pass) }
      for _, buffer in ipairs(views.show_diff(client, titles, { result.before, result.after })) do
        vim.b[buffer].llvet_change = {
          client_id = client.id,
          params = {
            textDocument = params.textDocument,
            historyId = params.historyId,
            ["function"] = result["function"],
            change = result.change,
          },
        }
        vim.keymap.set("n", "<Tab>", "<Cmd>LlvetNextChange<CR>", { buffer = buffer, desc = "Show the next pass" })
        vim.keymap.set(
          "n",
          "<S-Tab>",
          "<Cmd>LlvetPreviousChange<CR>",
          { buffer = buffer, desc = "Show the previous pass" }
        )
      end
    end
  )
end

--- The indices of the changes that match the filter.
---@param history llvet.FunctionHistory
---@return integer[]
local function list_matching_changes(history)
  return vim.tbl_filter(function(index)
    return history.changes[index].pass:lower():find(filter:lower(), 1, true) ~= nil
  end, vim.fn.range(1, #history.changes))
end

---@param client vim.lsp.Client
---@param document lsp.TextDocumentIdentifier
---@param history llvet.History
local function pick_change(client, document, history)
  ---@param function_index integer?
  local function pick_pass(function_index)
    local selected = history.functions[function_index]
    if not selected then
      return
    end
    vim.ui.select(list_matching_changes(selected), {
      prompt = "Passes that changed " .. selected.name,
      format_item = function(index)
        local change = selected.changes[index]
        return vim.trim(("%-36s %12s  %s"):format(change.pass, change.instructions, change.remark))
      end,
    }, function(index)
      if index then
        show_change(client, {
          textDocument = document,
          historyId = rpc.to_optional(history.historyId),
          ["function"] = function_index - 1,
          change = index - 1,
        })
      end
    end)
  end

  if rpc.to_optional(history.warning) then
    rpc.warn(history.warning)
  end
  local indices = vim.tbl_filter(function(index)
    return #list_matching_changes(history.functions[index]) > 0
  end, vim.fn.range(1, #history.functions))
  if #indices == 0 then
    return rpc.warn(filter == "" and "the dump shows no function" or ("no pass matches '%s'"):format(filter))
  elseif #indices == 1 then
    return pick_pass(indices[1])
  end
  vim.ui.select(indices, {
    prompt = "Functions",
    format_item = function(index)
      local item = history.functions[index]
      return ("%s (%d)"):format(rpc.to_optional(item.demangled) or item.name, #list_matching_changes(item))
    end,
  }, pick_pass)
end

---@param method string
---@param extra_params table
local function request_history(method, extra_params)
  local client = rpc.get_client()
  if not client then
    return
  end
  local params = vim.tbl_extend("force", rpc.get_cursor_params(client), extra_params)
  rpc.send_request(client, method, params, function(history)
    pick_change(client, params.textDocument, history)
  end)
end

function M.show_dump()
  request_history("llvet/passHistory", {})
end

---@param arguments string
---@param whole_module boolean
function M.show_pipeline(arguments, whole_module)
  request_history("llvet/pipelineHistory", { arguments = arguments, wholeModule = whole_module })
end

function M.compare_with_previous()
  local client = rpc.get_client()
  if client then
    show_change(client, rpc.get_cursor_params(client))
  end
end

--- In a diff, shows the adjacent one. In a dump, moves the cursor.
---@param direction "next"|"previous"
function M.step(direction)
  local shown, step = vim.b.llvet_change, { direction = direction, filter = filter }
  local client = shown and vim.lsp.get_client_by_id(shown.client_id) or rpc.get_client()
  if not client then
    return
  elseif shown then
    return show_change(client, vim.tbl_extend("force", shown.params, step))
  end
  local params = vim.tbl_extend("force", rpc.get_cursor_params(client), step)
  rpc.send_request(client, "llvet/passChange", params, function(result)
    if not result then
      return rpc.warn(("no %s change"):format(direction))
    end
    local range = { start = result.position, ["end"] = result.position }
    vim.lsp.util.show_document({ uri = params.textDocument.uri, range = range }, client.offset_encoding)
    vim.api.nvim_echo({ { ("%s changed %s"):format(result.pass, result.name) } }, false, {})
  end)
end

return M
