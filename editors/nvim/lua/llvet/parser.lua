--- Builds the tree-sitter parser from the repository's `grammar/`, and turns it on.
local M = {}

--- Not `llvm`, which nvim-treesitter has for another grammar with other queries.
local LANGUAGE = "llvm_ir"
--- One tree for a whole file takes about 40 times the file's size in memory.
local MAX_BYTES = 2 * 1024 * 1024

local this_file = assert(vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2)))
local grammar = vim.fs.normalize(vim.fs.joinpath(this_file, "../../../../../grammar"))
local source = vim.fs.joinpath(grammar, "src/parser.c")
--- Queries are copied beside the parser, so that the two still match after an update.
local runtime = vim.fs.joinpath(vim.fn.stdpath("data"), "llvet")
local library = vim.fs.joinpath(runtime, "parser", LANGUAGE .. ".so")

---@return "missing"|"outdated"|"current"
function M.state()
  if not vim.uv.fs_stat(library) then
    return "missing"
  end
  return vim.fn.getftime(source) > vim.fn.getftime(library) and "outdated" or "current"
end

--- Highlights and folds the current buffer, if the parser has been built.
function M.attach()
  if M.state() == "missing" or vim.api.nvim_buf_get_offset(0, vim.api.nvim_buf_line_count(0)) > MAX_BYTES then
    return
  end
  if not vim.list_contains(vim.api.nvim_list_runtime_paths(), runtime) then
    vim.opt.runtimepath:append(runtime)
  end
  vim.treesitter.language.register(LANGUAGE, "llvm")
  vim.treesitter.start(0, LANGUAGE)
  vim.wo[0][0].foldlevel = vim.o.foldlevelstart < 0 and 99 or vim.o.foldlevelstart
  vim.wo[0][0].foldexpr = "v:lua.vim.treesitter.foldexpr()"
  vim.wo[0][0].foldmethod = "expr"
end

local function compile()
  assert(vim.uv.fs_stat(source), source .. " is missing: the plugin needs the whole repository around it")
  vim.fn.mkdir(vim.fs.dirname(library), "p")
  -- Writing over a library that is loaded would crash every running Neovim.
  local fresh = library .. ".new"
  local command = vim.split(vim.env.CC or "cc", " ", { trimempty = true })
  assert(vim.fn.executable(command[1]) == 1, "it needs a C compiler: install one, or name it in $CC")
  vim.list_extend(command, { "-shared", "-fPIC", "-O1", "-I", vim.fs.dirname(source), source, "-o", fresh })
  local result = vim.system(command):wait()
  assert(result.code == 0, result.stderr)
  assert(vim.uv.fs_rename(fresh, library))

  local queries = vim.fs.joinpath(runtime, "queries", LANGUAGE)
  vim.fn.mkdir(queries, "p")
  for name in vim.fs.dir(vim.fs.joinpath(grammar, "queries")) do
    assert(vim.uv.fs_copyfile(vim.fs.joinpath(grammar, "queries", name), vim.fs.joinpath(queries, name)))
  end
end

function M.build()
  local is_update = M.state() ~= "missing"
  local succeeded, reason = pcall(compile)
  if not succeeded then
    vim.notify("llvet could not build the parser: " .. reason, vim.log.levels.ERROR)
    return
  end
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.bo[buffer].filetype == "llvm" then
      vim.api.nvim_buf_call(buffer, M.attach)
    end
  end
  vim.notify("llvet built the parser." .. (is_update and " Restart Neovim to use it." or ""))
end

return M
