if vim.g.loaded_llvet then
  return
end
vim.g.loaded_llvet = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("llvet needs Neovim 0.11 or later", vim.log.levels.ERROR)
  return
end

if vim.g.llvet_filetype ~= false and vim.g.llvet_filetype ~= 0 then
  local filetype = require("llvet.filetype")
  vim.filetype.add({
    extension = { ll = filetype.detect },
    pattern = { [".*%.log"] = filetype.detect_dump, [".*%.txt"] = filetype.detect_dump },
  })
end

vim.lsp.enable("llvet")
require("llvet.optimizer").register()
vim.api.nvim_set_hl(0, "@lsp.type.label.llvm", { link = "@label", default = true })

vim.api.nvim_create_user_command("LlvetBuildParser", function()
  require("llvet.parser").build()
end, { bar = true, desc = "Compile the tree-sitter parser for LLVM IR" })

vim.api.nvim_create_user_command("LlvetGraph", function(command)
  require("llvet.graph").show(command.fargs[1] or "text")
end, {
  nargs = "?",
  complete = function()
    return require("llvet.graph").formats()
  end,
  desc = "Show the control-flow graph of the function at the cursor",
})

vim.api.nvim_create_user_command("LlvetTest", function(command)
  require("llvet.test").execute(command.fargs[1])
end, {
  nargs = "?",
  complete = function(prefix)
    return vim.tbl_filter(function(name)
      return vim.startswith(name, prefix)
    end, vim.tbl_keys(require("llvet.test").actions))
  end,
  desc = "Run or update the lit test in this buffer",
})

vim.api.nvim_create_autocmd({ "ColorScheme", "LspAttach", "OptionSet" }, {
  group = vim.api.nvim_create_augroup("llvet.pattern_colors", {}),
  callback = function(event)
    if event.event ~= "OptionSet" or event.match == "background" then
      require("llvet.pattern_colors").define_groups()
    end
  end,
})

vim.api.nvim_create_user_command("LlvetVersion", function(command)
  require("llvet.status").select_version(command.fargs[1])
end, {
  nargs = "?",
  complete = function()
    return require("llvet.status").list_choices()
  end,
  desc = "Select the LLVM version to check against",
})

-- The server reports diagnostics again when an edit, a setting or an llvet.toml changes the version.
vim.api.nvim_create_autocmd({ "LspAttach", "DiagnosticChanged" }, {
  group = vim.api.nvim_create_augroup("llvet", {}),
  callback = function(event)
    require("llvet.status").refresh(event.buf)
  end,
})
