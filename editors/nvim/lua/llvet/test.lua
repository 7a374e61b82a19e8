--- Runs and updates lit tests through the server.
local M = {}

---@class llvet.TestFailure
---@field range lsp.Range
---@field message string
---@field outputLine integer?

---@class llvet.TestResult
---@field status "PASS"|"XFAIL"|"UNSUPPORTED"|"FAIL"|"XPASS"|"UNRESOLVED"
---@field failures llvet.TestFailure[]
---@field notes string[]
---@field log string
---@field actualOutput string?

--- The last result, by buffer.
---@type table<integer, llvet.TestResult>
local results = {}
--- What cancels the pending request, by buffer.
---@type table<integer, fun()>
local cancellers = {}

---@param buffer integer
---@return string
local function get_name(buffer)
  return vim.fs.basename(vim.api.nvim_buf_get_name(buffer))
end

--- Sets `b:llvet_test_status`.
---@param buffer integer
---@param status string?
local function set_status(buffer, status)
  vim.b[buffer].llvet_test_status = status
  vim.cmd.redrawstatus({ bang = true })
end

--- Stops the buffer's run or update, with all its processes.
---@param buffer integer
function M.cancel(buffer)
  local cancel = cancellers[buffer]
  cancellers[buffer] = nil
  if cancel then
    cancel()
    set_status(buffer, nil)
    vim.notify("Cancelled " .. get_name(buffer))
  end
end

---@param buffer integer
---@param method string
---@param line integer?
---@param on_result fun(result: any, client: vim.lsp.Client)
local function send_request(buffer, method, line, on_result)
  local client = vim.lsp.get_clients({ name = "llvet", bufnr = buffer })[1]
  if not client then
    return vim.notify("llvet is not attached to this buffer", vim.log.levels.ERROR)
  end
  M.cancel(buffer)
  local id ---@type integer?
  local function cancel()
    client:cancel_request(assert(id, "the request was not sent"))
  end
  local params = { textDocument = vim.lsp.util.make_text_document_params(buffer), line = line }
  id = select(
    2,
    client:request(method, params, function(failure, result)
      if cancellers[buffer] ~= cancel or not vim.api.nvim_buf_is_valid(buffer) then
        return
      end
      cancellers[buffer] = nil
      set_status(buffer, nil)
      if failure then
        return vim.notify(failure.message, vim.log.levels.WARN)
      end
      on_result(result, client)
    end, buffer)
  )
  cancellers[buffer] = cancel
  set_status(buffer, "RUNNING")
  vim.notify(("Running %s; :LlvetTest cancel stops it"):format(get_name(buffer)))
end

--- Runs the test, or only the RUN command that starts on `line`, which counts from 0.
---@param buffer integer
---@param line integer?
function M.run(buffer, line)
  ---@param result llvet.TestResult
  send_request(buffer, "llvet/runTest", line, function(result)
    results[buffer] = result
    set_status(buffer, result.status)
    local message, failure = ("%s: %s"):format(result.status, get_name(buffer)), result.failures[1]
    if failure then
      message = ("%s:%d: %s"):format(message, failure.range.start.line + 1, failure.message:match("[^\n]*"))
    elseif #result.notes > 0 then
      message = ("%s (%s)"):format(message, table.concat(result.notes, "; "))
    end
    vim.cmd.redraw()
    vim.notify(message, failure and vim.log.levels.WARN or vim.log.levels.INFO)
  end)
end

--- Regenerates the checks, as one change that `u` undoes.
---@param buffer integer
function M.update(buffer)
  local tick = vim.b[buffer].changedtick
  ---@param result { edit: lsp.WorkspaceEdit?, warnings: string[] }
  send_request(buffer, "llvet/updateChecks", nil, function(result, client)
    if vim.b[buffer].changedtick ~= tick then
      return vim.notify("the buffer changed while the script ran", vim.log.levels.WARN)
    end
    local has_edit = type(result.edit) == "table"
    if has_edit then
      -- Setting 'undolevels' ends the previous undo block.
      vim.bo[buffer].undolevels = vim.bo[buffer].undolevels
      vim.lsp.util.apply_workspace_edit(result.edit, client.offset_encoding)
    end
    vim.cmd.redraw()
    vim.notify(
      table.concat({ has_edit and "Updated the checks" or "The checks are up to date", unpack(result.warnings) }, "\n")
    )
  end)
end

--- Shows `text` in a read-only split, reusing the one of the same `name`.
---@param name string
---@param text string
---@param line integer
local function show_text(name, text, line)
  local buffer = vim.fn.bufadd(name)
  vim.bo[buffer].buftype, vim.bo[buffer].bufhidden, vim.bo[buffer].swapfile = "nofile", "wipe", false
  vim.fn.bufload(buffer)
  local lines = vim.split(text:gsub("\n$", ""), "\n")
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, desc = "Close the test's output" })
  local window = vim.fn.win_findbuf(buffer)[1] or vim.api.nvim_open_win(buffer, false, { split = "right" })
  if text:find("\ndefine ") then
    vim.api.nvim_win_call(window, require("llvet.parser").attach)
  end
  vim.wo[window][0].cursorline = true
  vim.api.nvim_win_set_cursor(window, { math.min(line + 1, #lines), 0 })
end

--- Opens what FileCheck read beside the test, at `line` or else at the first failure.
---@param buffer integer
---@param line integer?
function M.show_output(buffer, line)
  local result = results[buffer]
  if not result or type(result.actualOutput) ~= "string" then
    return vim.notify("the last run of this test had no failed check", vim.log.levels.WARN)
  end
  local failure = vim.iter(result.failures):find(function(it)
    return type(it.outputLine) == "number"
  end)
  show_text(
    ("llvet-output://%d/%s.output"):format(buffer, get_name(buffer)),
    result.actualOutput,
    line or failure.outputLine
  )
end

---@param buffer integer
local function show_log(buffer)
  local result = results[buffer]
  if not result then
    return vim.notify("this test has not run yet", vim.log.levels.WARN)
  end
  local text = table.concat({ result.log, unpack(result.notes) }, "\n")
  show_text(("llvet-output://%d/%s.log"):format(buffer, get_name(buffer)), text, 0)
end

--- Runs the RUN command at the cursor.
---@param buffer integer
local function run_line(buffer)
  local line = vim.fn.line(".")
  while vim.fn.getline(line - 1):find("RUN:.*\\%s*$") do
    line = line - 1
  end
  M.run(buffer, line - 1)
end

--- The arguments of `:LlvetTest`.
---@type table<string, fun(buffer: integer)>
M.actions =
  { run = M.run, line = run_line, update = M.update, output = M.show_output, log = show_log, cancel = M.cancel }

---@param name string?
function M.execute(name)
  local action = M.actions[name or "run"]
  if not action then
    local expected = table.concat(vim.fn.sort(vim.tbl_keys(M.actions)), ", ")
    return vim.notify(("unknown argument '%s', expected one of: %s"):format(name, expected), vim.log.levels.ERROR)
  end
  action(vim.api.nvim_get_current_buf())
end

--- The commands of the server's code lenses and code actions.
---@return table<string, fun(command: lsp.Command)>
function M.create_lsp_commands()
  return vim.tbl_map(function(action)
    return function(command)
      action(vim.uri_to_bufnr(command.arguments[1]), command.arguments[2])
    end
  end, { ["llvet.runTest"] = M.run, ["llvet.updateChecks"] = M.update, ["llvet.showTestOutput"] = M.show_output })
end

return M
