--- The output of `opt` or `llc` in a split, which runs again after each edit of its input.
local M = {}

local rpc = require("llvet.optimizer.client")
local views = require("llvet.optimizer.views")

local REFRESH_DELAY_MS = 300
local TOOLS = { opt = { filetype = "llvm", comment = "; " }, llc = { filetype = "asm", comment = "# " } }

---@class llvet.ToolOutput
---@field text string
---@field function string|vim.NIL
---@field messages string
---@field success boolean

---@param client vim.lsp.Client
---@param params table The parameters of `llvet/toolOutput`.
---@param source integer
---@param first llvet.ToolOutput
local function open_output(client, params, source, first)
  params["function"] = rpc.to_optional(first["function"])
  params.wholeModule = params["function"] == nil
  local tool = TOOLS[params.tool]
  local title = vim.trim(("%s %s %s"):format(params.tool, params.arguments, params["function"] or ""))
  local buffer = views.create_view(client, title, "", tool.filetype)
  local last_text = ""

  --- While the input is invalid, the last output stays below the error.
  ---@param output llvet.ToolOutput
  local function display(output)
    last_text = output.success and output.text or last_text
    local notice = not output.success and last_text ~= "" and "\nThe output below is out of date." or ""
    local comments = (output.messages .. notice):gsub("([^\r\n]*)[\r\n]*", function(line)
      return line == "" and "" or tool.comment .. line .. "\n"
    end)
    views.set_text(buffer, comments .. last_text)
  end
  display(first)
  vim.api.nvim_open_win(buffer, false, { split = "right" })

  local edit_count = 0
  local pending_request ---@type integer?
  local function cancel_refresh()
    edit_count = edit_count + 1
    if pending_request and client.requests[pending_request] then
      client:cancel_request(pending_request)
    end
  end

  ---@param expected_edit_count integer
  local function refresh(expected_edit_count)
    if edit_count ~= expected_edit_count then
      return
    end
    pending_request = select(
      2,
      client:request("llvet/toolOutput", params, function(failure, output)
        if edit_count == expected_edit_count then
          display(output or { messages = failure.message, success = false })
        end
      end, source)
    )
  end

  vim.api.nvim_create_autocmd("BufWipeout", { buffer = buffer, callback = cancel_refresh })
  local function schedule_refresh()
    if not vim.api.nvim_buf_is_valid(buffer) then
      -- Detaches this callback.
      return true
    end
    cancel_refresh()
    local expected_edit_count = edit_count
    vim.defer_fn(function()
      refresh(expected_edit_count)
    end, REFRESH_DELAY_MS)
  end
  vim.api.nvim_buf_attach(source, false, { on_lines = schedule_refresh, on_reload = schedule_refresh })
end

---@param tool "opt"|"llc"
---@param arguments string
---@param whole_module boolean
function M.show(tool, arguments, whole_module)
  local client, source = rpc.get_client(), vim.api.nvim_get_current_buf()
  if not client then
    return
  end
  local options = { tool = tool, arguments = arguments, wholeModule = whole_module }
  local params = vim.tbl_extend("force", rpc.get_cursor_params(client), options)
  rpc.send_request(client, "llvet/toolOutput", params, function(output)
    open_output(client, params, source, output)
  end)
end

return M
