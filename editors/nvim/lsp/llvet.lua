---@type vim.lsp.Config
return {
  cmd = { "llvet", "server" },
  filetypes = { "llvm" },
  root_markers = { "llvet.toml", ".git" },
  capabilities = {
    experimental = { lineFeedsOnly = true, llvetCommands = { "llvet.extractFunction", "llvet.runTest" } },
  },
  commands = require("llvet.test").create_lsp_commands(),
  -- A keystroke is sent at once, and only the changes of a macro or `:substitute` are batched.
  flags = { debounce_text_changes = 10 },
  ---@param client vim.lsp.Client
  on_init = function(client)
    require("llvet.line_endings").translate_mac_format(client)
    require("llvet.lazy_lines").wrap_handlers(client)
  end,
  ---@param params lsp.InitializeParams
  ---@param config vim.lsp.ClientConfig
  before_init = function(params, config)
    -- With the settings known from the start, no file is first checked against another version.
    params.initializationOptions = vim.tbl_get(config, "settings", "llvet") or params.initializationOptions
    -- Neovim 0.11 cannot be told to pull again when a setting changes, so it has them pushed.
    if not vim.tbl_get(params.capabilities, "workspace", "diagnostics", "refreshSupport") then
      params.capabilities.textDocument.diagnostic = nil
    end
  end,
}
