--- 'indentexpr': the layout of LLVM's printer. It reads only nearby lines, and needs no parser.
local M = {}

--- How much deeper than its instruction a continuation line is indented.
local CONTINUATION_COLUMNS = 8
local CONTINUATION_PATTERNS = { "^to%s", "^to$", "^catch%s", "^catch$", "^filter%s", "^filter$", "^cleanup%f[%W]" }
local LABEL_PATTERNS = { "^[%w_.$-]+:$", '^"":$' }
local TOP_LEVEL_PATTERNS = { "^define%f[%W]", "^declare%f[%W]", "^attributes%s+#", "^[@!$]%S+%s*=", "=%s*type%f[%W]" }

---@param code string
---@param patterns string[]
---@return boolean
local function matches_any(code, patterns)
  return vim.iter(patterns):any(function(pattern)
    return code:find(pattern) ~= nil
  end)
end

--- The line without its indentation, its comment and the contents of its strings.
---@param line_number integer
---@return string
local function read_code(line_number)
  return vim.trim((vim.fn.getline(line_number):gsub('"[^"]*"', '""'):gsub(";.*", "")))
end

--- Finds the last line of code at or above `line_number`, and then the line on which the brackets
--- that it closes were opened.
---@param line_number integer
---@param depth integer the number of closing brackets after `line_number` to match too
---@return integer line_number 0 if there is none
---@return boolean has_open_bracket
local function find_statement_start(line_number, depth)
  local has_open_bracket = false
  for current = line_number, 1, -1 do
    -- The end of a function needs no scan of its body.
    if depth == 0 and vim.fn.getline(current) == "}" then
      return current, false
    end
    local code = read_code(current)
    for bracket in code:reverse():gmatch("[][(){}]") do
      depth = depth + (bracket:find("[])}]") and 1 or -1)
      has_open_bracket, depth = has_open_bracket or depth < 0, math.max(depth, 0)
    end
    if depth == 0 and code ~= "" or matches_any(code, TOP_LEVEL_PATTERNS) then
      return current, has_open_bracket
    end
  end
  return 0, false
end

---@param line_number integer
---@return integer columns -1 keeps the current indentation
function M.compute_indent(line_number)
  local code, width = read_code(line_number), vim.fn.shiftwidth()
  if vim.fn.getline(line_number):find("^%s*;") then
    return -1
  elseif matches_any(code, LABEL_PATTERNS) or matches_any(code, TOP_LEVEL_PATTERNS) then
    return 0
  elseif code:find("^#%D") or code == "#" then
    return 2 * width
  elseif matches_any(code, CONTINUATION_PATTERNS) then
    return width + CONTINUATION_COLUMNS
  end

  local is_closing = code:find("^[])}]") ~= nil
  local start, has_open_bracket = find_statement_start(line_number - 1, is_closing and 1 or 0)
  local previous, columns = read_code(start), math.max(vim.fn.indent(start), 0)
  if is_closing then
    return columns
  elseif
    matches_any(previous, LABEL_PATTERNS)
    or previous:find("^#dbg")
    or matches_any(previous, CONTINUATION_PATTERNS)
  then
    columns = width
  end
  return columns + (has_open_bracket and width or 0)
end

return M
