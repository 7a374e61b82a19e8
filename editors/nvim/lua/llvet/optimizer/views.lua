--- Read-only buffers for text that the server computes.
local M = {}

local view_count = 0

---@param buffer integer
---@param text string
function M.set_text(buffer, text)
  local lines = vim.split(text:gsub("\r?\n$", ""), "\r?\n")
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].modified = false
end

--- The buffer is wiped when it is hidden. In IR, the server offers navigation but no diagnostics.
---@param client vim.lsp.Client
---@param title string
---@param text string
---@param filetype string
---@return integer buffer
function M.create_view(client, title, text, filetype)
  local buffer = vim.api.nvim_create_buf(false, true)
  view_count = view_count + 1
  vim.api.nvim_buf_set_name(buffer, ("llvet-view://%d/%s"):format(view_count, vim.fn.strtrans(title)))
  M.set_text(buffer, text)
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].filetype = filetype
  if filetype == "llvm" then
    vim.lsp.buf_attach_client(buffer, client.id)
  end
  return buffer
end

--- Shows two texts in diff mode, in a tab page that later diffs reuse while it is current.
---@param client vim.lsp.Client
---@param titles [string, string]
---@param texts [string, string]
---@return integer[] buffers
function M.show_diff(client, titles, texts)
  local filetype = vim.startswith(texts[2], "# Machine code") and "mir" or "llvm"
  if vim.t.llvet_diff then
    vim.cmd.diffoff({ bang = true })
    vim.cmd.only({ mods = { silent = true } })
  else
    vim.cmd.split({ mods = { tab = vim.fn.tabpagenr() } })
    vim.t.llvet_diff = true
  end
  local buffers = {}
  for side = 1, 2 do
    buffers[side] = M.create_view(client, titles[side], texts[side], filetype)
    if side == 1 then
      vim.api.nvim_win_set_buf(0, buffers[side])
    else
      vim.api.nvim_open_win(buffers[side], true, { split = "right" })
    end
    vim.cmd.diffthis()
    vim.keymap.set("n", "q", "<Cmd>tabclose<CR>", { buffer = buffers[side], desc = "Close the diff" })
  end
  return buffers
end

return M
