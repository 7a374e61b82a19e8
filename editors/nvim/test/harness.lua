--- What the test files share.
local M = {}

local failure_count = 0

---@param name string
---@param body fun()
function M.test(name, body)
  local passed, reason = xpcall(body, debug.traceback)
  io.write(passed and "ok    " or "FAIL  ", name, "\n", passed and "" or reason .. "\n")
  failure_count = failure_count + (passed and 0 or 1)
end

---@param actual any
---@param expected any
function M.expect(actual, expected)
  assert(vim.deep_equal(actual, expected), ("%s, expected %s"):format(vim.inspect(actual), vim.inspect(expected)))
end

---@param description string
---@param condition fun(): boolean
function M.await(description, condition)
  assert(vim.wait(30000, condition, 10), "timed out waiting for " .. description)
end

---@param buffer integer
---@param part string
function M.expect_text(buffer, part)
  local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
  assert(text:find(part, 1, true), ("no %q in:\n%s"):format(part, text))
end

function M.exit()
  vim.cmd.cquit({ count = failure_count, bang = true })
end

return M
