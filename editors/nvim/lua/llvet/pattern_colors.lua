--- Highlights FileCheck patterns with dimmed versions of the color scheme's colors.
local M = {}

local MIN_CONTRAST = 4.5
--- How far a color is blended into the background, if the contrast allows that.
local MAX_DIMMING = 0.3

--- For each type of semantic token in a pattern, the group whose color it takes.
local SOURCE_GROUPS = {
  checkPattern = "Normal",
  ["function"] = "Function",
  keyword = "Statement",
  number = "Number",
  regexp = "Special",
  string = "String",
  type = "Type",
  variable = "Identifier",
}

---@param color integer
---@return number[]
local function split_channels(color)
  return { math.floor(color / 65536), math.floor(color / 256) % 256, color % 256 }
end

--- As WCAG defines it.
---@param first integer
---@param second integer
---@return number
function M.compute_contrast(first, second)
  local luminances = vim.tbl_map(function(color)
    local red, green, blue = unpack(vim.tbl_map(function(channel)
      return channel <= 10 and channel / 255 / 12.92 or ((channel / 255 + 0.055) / 1.055) ^ 2.4
    end, split_channels(color)))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
  end, { first, second })
  return math.max(unpack(luminances)) / math.min(unpack(luminances))
end

---@param color integer
---@param target integer
---@param share number of `target`
---@return integer
local function blend_colors(color, target, share)
  local blended, targets = 0, split_channels(target)
  for index, channel in ipairs(split_channels(color)) do
    blended = blended * 256 + math.floor(channel + (targets[index] - channel) * share)
  end
  return blended
end

--- A color that lacks the contrast even undimmed is blended into the foreground instead.
---@param color integer
---@param normal { fg: integer, bg: integer }
---@return integer
local function dim_color(color, normal)
  for share = MAX_DIMMING, -1, -0.05 do
    local blended = blend_colors(color, share > 0 and normal.bg or normal.fg, math.abs(share))
    if M.compute_contrast(blended, normal.bg) >= MIN_CONTRAST then
      return blended
    end
  end
  return normal.fg
end

--- The color that was last given to each group. A group with another is the user's.
---@type table<string, integer?>
local assigned_colors = {}

function M.define_groups()
  local normal = vim.api.nvim_get_hl(0, { name = "Normal", link = false })
  for token_type, source in pairs(SOURCE_GROUPS) do
    local style = vim.api.nvim_get_hl(0, { name = source, link = false })
    local color = style.fg or normal.fg
    local fg = normal.fg and normal.bg and dim_color(color, normal) or color
    local name = ("@lsp.typemod.%s.check.llvm"):format(token_type)
    local current = vim.api.nvim_get_hl(0, { name = name })
    if vim.tbl_isempty(current) or current.fg and current.fg == assigned_colors[name] then
      vim.api.nvim_set_hl(0, name, { fg = fg, ctermfg = style.ctermfg, italic = true })
      assigned_colors[name] = fg
    end
  end
  vim.api.nvim_set_hl(0, "@lsp.type.checkVariable.llvm", { link = "DiagnosticWarn", default = true })
end

return M
