--- Opens a `.bc` file as read-only IR.
local M = {}

local rpc = require("llvet.optimizer.client")
local views = require("llvet.optimizer.views")

local SIGNATURES = { "BC\192\222", "\222\192\023\011" }
local TIMEOUT_MS = 130000

---@param path string
---@return boolean
local function is_bitcode(path)
  local file = io.open(path, "rb")
  if not file then
    return false
  end
  local signature = file:read(4)
  file:close()
  return vim.list_contains(SIGNATURES, signature)
end

---@param buffer integer
---@return string? text
---@return string? failure
local function disassemble(buffer)
  local config = vim.deepcopy(vim.lsp.config.llvet)
  config.root_dir = vim.fs.root(buffer, config.root_markers)
  local client = vim.lsp.get_client_by_id(vim.lsp.start(config, { bufnr = buffer }) or 0)
  local function has_started()
    return client.initialized or client:is_stopped()
  end
  if not (client and vim.wait(TIMEOUT_MS, has_started) and client.initialized) then
    return nil, "the server did not start; see :checkhealth llvet"
  end
  local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  local response, failure = client:request_sync("llvet/disassemble", params, TIMEOUT_MS, buffer)
  return vim.tbl_get(response or {}, "result", "text"), vim.tbl_get(response or {}, "err", "message") or failure
end

--- Handles `BufReadCmd` for the current buffer.
---@param path string
function M.read(path)
  local buffer = vim.api.nvim_get_current_buf()
  if not is_bitcode(path) then
    -- A script for the calculator `bc` has the same extension.
    vim.cmd.edit({ bang = true, mods = { noautocmd = true, keepalt = true } })
    return vim.cmd.doautocmd({ "BufRead", mods = { silent = true } })
  end
  -- Writing would replace the bitcode with text.
  vim.bo.buftype, vim.bo.swapfile = "nowrite", false
  local text, failure = disassemble(buffer)
  if not text then
    failure = "cannot show this file: " .. (failure or "it is not bitcode")
    rpc.warn(failure)
  end
  views.set_text(buffer, text or "; llvet " .. failure:gsub("\n", " "))
  vim.bo[buffer].filetype = "llvm"
end

return M
