-- Pass histories, comparisons, live output and bitcode, with the tools in $LLVET_LLVM_DIR/22/bin.
local harness = dofile("editors/nvim/test/harness.lua")
local test, expect, await, expect_text = harness.test, harness.expect, harness.await, harness.expect_text

local TOOLS = assert(vim.env.LLVET_LLVM_DIR, "LLVET_LLVM_DIR is not set") .. "/22/bin"
local SOURCE = "editors/vscode/test/fixtures/sum.ll"
vim.lsp.config("llvet", { settings = { llvet = { toolchain = { path = TOOLS } } } })

---@param command string[]
---@param suffix string
---@param stream "stdout"|"stderr"
---@return string path
local function save_output(command, suffix, stream)
  command[1] = TOOLS .. "/" .. command[1]
  local path = vim.fn.tempname() .. suffix
  local file = assert(io.open(path, "wb"))
  file:write(vim.system(command):wait()[stream])
  file:close()
  return path
end

---@param path string
local function open_file(path)
  vim.cmd("silent! tabonly! | silent! only! | enew!")
  vim.cmd.edit(path)
  await("the server", function()
    return #vim.lsp.get_clients({ name = "llvet", bufnr = 0 }) > 0
  end)
end

local function open_source_copy()
  local path = vim.fn.tempname() .. ".ll"
  vim.fn.writefile(vim.fn.readfile(SOURCE), path)
  open_file(path)
  vim.fn.search("^define.*@sum")
end

---@param pattern string
local function wait_for_buffer_name(pattern)
  await("a buffer named " .. pattern, function()
    return vim.api.nvim_buf_get_name(0):find(pattern) ~= nil
  end)
end

---@param buffer integer
---@param text string
local function wait_for_text(buffer, text)
  await(text, function()
    return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n"):find(text, 1, true) ~= nil
  end)
end

---@return integer buffer
local function wait_for_split()
  await("a split", function()
    return vim.fn.winnr("$") == 2
  end)
  return vim.fn.winbufnr(2)
end

--- Makes each picker choose its first item that contains the next of `texts`.
---@param texts string[]
local function choose_items(texts)
  vim.ui.select = function(items, options, on_choice)
    local text = table.remove(texts, 1)
    on_choice(vim.iter(items):find(function(item)
      return options.format_item(item):find(text, 1, true) ~= nil
    end))
  end
end

test("a log is IR only if it is a dump", function()
  local path = vim.fn.tempname() .. ".txt"
  vim.fn.writefile({ "Search for '*** IR Dump After' in the output." }, path)
  vim.cmd.edit(path)
  expect(vim.bo.filetype, "text")
  open_file(save_output({ "opt", "-O2", "-print-after-all", "-disable-output", SOURCE }, ".log", "stderr"))
  expect(vim.bo.filetype, "llvm")
end)

test("the cursor steps through the passes that match the filter", function()
  vim.fn.search("LowerExpectIntrinsicPass on sum")
  vim.cmd.LlvetPassFilter("inliner")
  vim.cmd.LlvetNextChange()
  await("the inliner's section", function()
    return vim.fn.getline(vim.fn.search("IR Dump", "bnW")):find("InlinerPass on (sum)", 1, true) ~= nil
  end)
  vim.cmd.LlvetPassFilter()
  vim.cmd.LlvetCompareWithPrevious()
  wait_for_buffer_name("@sum after InlinerPass")
  expect_text(vim.fn.winbufnr(1), "@square(")
  vim.api.nvim_feedkeys("q", "x", false)
end)

test("the picker opens a change in diff mode, which steps on", function()
  choose_items({ "@sum", "SROAPass" })
  vim.cmd.LlvetPasses()
  wait_for_buffer_name("@sum after SROAPass")
  expect({ vim.wo.diff, vim.fn.getwinvar(1, "&diff"), vim.bo.modifiable }, { true, 1, false })
  expect_text(vim.fn.winbufnr(1), "alloca")
  expect_text(0, "phi")
  vim.api.nvim_feedkeys("\t", "x", false)
  wait_for_buffer_name("@sum after [^S]")
  vim.cmd.LlvetPreviousChange()
  wait_for_buffer_name("@sum after SROAPass")
  expect({ vim.fn.tabpagenr("$"), vim.fn.winnr("$") }, { 2, 2 })
end)

test("a pipeline has a history without a dump file", function()
  open_source_copy()
  choose_items({ "@sum", "PromotePass" })
  vim.cmd.LlvetPipeline("mem2reg")
  wait_for_buffer_name("@sum after PromotePass")
end)

test("the output of opt follows edits, and survives an error", function()
  open_source_copy()
  vim.cmd.LlvetOpt("inline,sroa")
  local output = wait_for_split()
  expect_text(output, "mul nsw i32")
  vim.cmd([[%s/mul nsw/oops/]])
  wait_for_text(output, "; The output below is out of date.")
  vim.cmd([[%s/oops/shl/]])
  wait_for_text(output, "shl i32")
end)

test("the assembly of a function opens beside it", function()
  open_source_copy()
  vim.cmd.LlvetAssembly("-mtriple=aarch64")
  expect_text(wait_for_split(), "bl\tsquare")
end)

test("two modules are compared", function()
  open_source_copy()
  vim.cmd([[%s/mul nsw/shl/ | %s/%total/%renamed/g]])
  vim.cmd.LlvetDiff(SOURCE)
  wait_for_buffer_name("^llvet%-view:")
  expect(vim.fn.getline(1), "; @square changed")
  expect(vim.fn.search("@sum"), 0)
end)

test("the code action extracts a function", function()
  open_source_copy()
  vim.lsp.buf.code_action({ apply = true, context = { only = { "refactor.extract" }, diagnostics = {} } })
  wait_for_split()
  expect_text(0, "declare i32 @square(i32)")
end)

test("metadata is hidden with the cursor kept", function()
  open_source_copy()
  local source, line = vim.api.nvim_get_current_buf(), vim.fn.search("call i32 @square")
  vim.cmd.LlvetToggleMetadata()
  wait_for_buffer_name("no metadata")
  expect(vim.api.nvim_get_current_line(), "  %squared = call i32 @square(i32 %element)")
  expect({ vim.fn.line("."), vim.bo.modifiable }, { line - 1, false })
  vim.cmd.LlvetToggleMetadata()
  expect({ vim.api.nvim_get_current_buf(), vim.fn.line(".") }, { source, line })
end)

test("bitcode opens as read-only IR with navigation", function()
  local path = save_output({ "llvm-as", SOURCE, "-o", "-" }, ".bc", "stdout")
  open_file(path)
  expect({ vim.bo.filetype, vim.bo.modifiable, (pcall(vim.cmd, "write!")) }, { "llvm", false, false })
  vim.fn.search("call i32 @square", "e")
  vim.lsp.buf.definition()
  await("the definition", function()
    return vim.startswith(vim.api.nvim_get_current_line(), "define")
  end)
  path = vim.fn.tempname() .. ".bc"
  vim.fn.writefile({ "1 + 1" }, path)
  vim.cmd.edit(path)
  expect({ vim.fn.getline(1, "$"), vim.bo.filetype, vim.bo.modifiable }, { { "1 + 1" }, "bc", true })
end)

harness.exit()
