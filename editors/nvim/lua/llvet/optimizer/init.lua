--- The commands that show the optimizer's work. Their modules load on first use.
local M = {}

local DEFAULT_PIPELINE = "default<O2>"

---@param name string
---@return table
local function load_module(name)
  return require("llvet.optimizer." .. name)
end

---@param command vim.api.keyset.create_user_command.command_args
---@return string
local function get_pipeline(command)
  return command.args == "" and DEFAULT_PIPELINE or command.args
end

function M.register()
  local create = vim.api.nvim_create_user_command
  create("LlvetPasses", function()
    load_module("history").show_dump()
  end, { desc = "Pick a pass that changed a function of this dump" })
  create("LlvetPassFilter", function(command)
    load_module("history").set_filter(command.args)
  end, { nargs = "?", desc = "List and step through only the passes whose name contains a text" })
  create("LlvetNextChange", function()
    load_module("history").step("next")
  end, { desc = "Go to the next pass that changed this function" })
  create("LlvetPreviousChange", function()
    load_module("history").step("previous")
  end, { desc = "Go to the previous pass that changed this function" })
  create("LlvetCompareWithPrevious", function()
    load_module("history").compare_with_previous()
  end, { desc = "Show the change that produced the function at the cursor" })
  create("LlvetPipeline", function(command)
    load_module("history").show_pipeline(get_pipeline(command), command.bang)
  end, { nargs = "*", bang = true, desc = "Run a pipeline, and pick a pass that changed a function" })
  create("LlvetOpt", function(command)
    load_module("tool_output").show("opt", get_pipeline(command), command.bang)
  end, { nargs = "*", bang = true, desc = "Show the function after a pipeline of opt" })
  create("LlvetAssembly", function(command)
    load_module("tool_output").show("llc", command.args, command.bang)
  end, { nargs = "*", bang = true, desc = "Show the function's assembly from llc" })
  create("LlvetDiff", function(command)
    load_module("module_views").compare(command.args, command.bang)
  end, { nargs = 1, bang = true, complete = "file", desc = "Compare an older module with this one" })
  create("LlvetExtract", function()
    load_module("module_views").extract()
  end, { desc = "Extract the function at the cursor into a standalone module" })
  create("LlvetToggleMetadata", function()
    load_module("module_views").toggle_metadata()
  end, { desc = "Show or hide debug info and metadata" })

  vim.lsp.commands["llvet.extractFunction"] = function(command)
    load_module("module_views").extract(command.arguments[2])
  end
  vim.api.nvim_create_autocmd("BufReadCmd", {
    group = vim.api.nvim_create_augroup("llvet.bitcode", {}),
    pattern = "*.bc",
    nested = true,
    callback = function(event)
      load_module("bitcode").read(event.match)
    end,
  })
end

return M
