local M = {}

local SCANNED_LINES = 200
--- Lines that flex has and LLVM IR cannot have.
local FLEX_LINES = { "^%%%%%s*$", "^%%{", "^%%top{", "^%%option%s+%a" }

local SCANNED_LOG_LINES = 5000
local MAX_LINES_BEFORE_IR = 4
local DUMP_HEADINGS = { "*** IR Dump ", "*** Dump of ", "*** Final LLVM Code " }
local DUMP_BODIES = { "define ", "; ModuleID = ", "; Loop:", "# Machine code for " }

---@param text string
---@param needles string[]
---@return boolean
local function contains_any(text, needles)
  return vim.iter(needles):any(function(needle)
    return text:find(needle, 1, true) ~= nil
  end)
end

--- Neovim's own guess takes a new `.ll` file for LifeLines, and a `%name` line for flex.
---@param _ string
---@param buffer integer?
---@return string
function M.detect(_, buffer)
  local lines = buffer and buffer > 0 and vim.api.nvim_buf_get_lines(buffer, 0, SCANNED_LINES, false) or {}
  for _, line in ipairs(lines) do
    for _, pattern in ipairs(FLEX_LINES) do
      if line:find(pattern) then
        return "lex"
      end
    end
  end
  return "llvm"
end

--- `nil` leaves a log that is not a pass dump to Neovim's own detection.
---@param _ string
---@param buffer integer?
---@return string?
function M.detect_dump(_, buffer)
  local lines = buffer and buffer > 0 and vim.api.nvim_buf_get_lines(buffer, 0, SCANNED_LOG_LINES, false) or {}
  for index, line in ipairs(lines) do
    if contains_any(line, DUMP_HEADINGS) then
      local text = table.concat(lines, "\n", index, math.min(index + MAX_LINES_BEFORE_IR, #lines))
      if contains_any(text, DUMP_BODIES) then
        return "llvm"
      end
    end
  end
end

return M
