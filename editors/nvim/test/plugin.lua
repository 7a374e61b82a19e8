-- One user's session: each test starts where the one before it ended.
local harness = dofile("editors/nvim/test/harness.lua")
local test, expect, await, expect_text = harness.test, harness.expect, harness.await, harness.expect_text

local function edit(lines)
  local path = vim.fn.tempname() .. ".ll"
  if lines then
    vim.fn.writefile(lines, path)
  end
  vim.cmd.edit(path)
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function await_errors(count)
  await(count .. " errors", function()
    return #errors() == count
  end)
end

local function open_graph(line)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.cmd.LlvetGraph()
  await("the graph", function()
    return vim.bo.filetype == "llvet-graph"
  end)
end

test("new and hand-written files are LLVM IR, and flex files are not", function()
  for _, case in ipairs({
    { "llvm" },
    { "llvm", { "define void @f() {", "  ret void", "}" } },
    { "llvm", { "%option = type { i32 }" } },
    { "lex", { "%option noyywrap", "%%" } },
  }) do
    edit(case[2])
    expect(vim.bo.filetype, case[1])
  end
end)

test("the filetype has an opt-out", function()
  local script = "lua io.write(vim.filetype.match({ filename = 'a.ll', buf = 0 }))"
  local before = "set runtimepath^=editors/nvim | let g:llvet_filetype = v:false"
  local result = vim.system({ vim.v.progpath, "--clean", "--headless", "--cmd", before, "-c", script, "+q" }):wait()
  assert(result.stdout:find("^%a+$") and result.stdout ~= "llvm", vim.inspect(result))
end)

test("the wrong intrinsic is underlined", function()
  edit(vim.fn.readfile("examples/vp-icmp.ll"))
  await_errors(1)
  expect({ errors()[1].lnum, errors()[1].col }, { 1, 8 })
end)

test("hover gives the right signature", function()
  vim.api.nvim_win_set_cursor(0, { 2, 35 })
  vim.lsp.buf.hover()
  await("a floating window", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  expect_text(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), "<vscale x 2 x i1>")
  vim.cmd.fclose()
end)

test("the graph jumps to a block", function()
  open_graph(6)
  assert(vim.fn.search("→ %\\?compare") > 0, "no edge to the block")
  vim.api.nvim_feedkeys("\r", "x", false)
  expect(vim.api.nvim_get_current_line(), "compare:")
  vim.cmd.only()
  vim.cmd.LlvetGraph("dot")
  await("the DOT source", function()
    return vim.bo.filetype == "dot"
  end)
  expect_text(0, "digraph")
  vim.api.nvim_feedkeys("q", "x", false)
  expect(vim.bo.filetype, "llvm")
end)

test("the quick fix clears the error", function()
  vim.api.nvim_win_set_cursor(0, { 2, 12 })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.isPreferred
    end,
  })
  await_errors(0)
  expect_text(0, "declare <vscale x 2 x i1> @llvm.vp.icmp.nxv2i32")
  expect_text(0, "zext")
end)

test("gcc comments a line", function()
  vim.cmd("normal 2Ggcc")
  expect_text(0, "\n; declare")
  vim.cmd("normal gcc")
end)

test("the built parser highlights and folds", function()
  vim.cmd.LlvetBuildParser()
  expect(vim.treesitter.get_parser():parse()[1]:root():has_error(), false)
  expect(vim.treesitter.get_captures_at_pos(0, 0, 0)[1].capture, "comment")
  await("a fold", function()
    return vim.fn.foldlevel(6) > 0
  end)
  expect(vim.fn.foldclosed(6), -1)
  assert(vim.treesitter.query.get("llvm_ir", "locals"), "no locals query")
end)

test("a later file is highlighted too, until its filetype changes", function()
  edit({ "; text" })
  expect(vim.b.ts_highlight, true)
  vim.bo.filetype = "text"
  expect({ vim.b.ts_highlight, vim.wo.foldmethod }, { nil, "manual" })
end)

test("a large file is left to the server's highlighting", function()
  edit(vim.fn["repeat"]({ ";" .. (" "):rep(1023) }, 2048))
  expect({ vim.bo.filetype, vim.wo.foldmethod, vim.b.ts_highlight }, { "llvm", "manual" })
end)

test("the graph marks errors and back edges, and an odd name stays on one line", function()
  local name = '"<img onerror=x>\\0A\\1B"'
  edit({
    "define i32 @f() {",
    "  br label %" .. name,
    name .. ":",
    "  br i1 %c, label %" .. name .. ", label %1",
    "1:",
    "  ret i32 0",
    "}",
  })
  await_errors(1)
  open_graph(2)
  expect_text(0, ("\n%s  (error)\n  ├─ true → %s  (back)\n"):format(name, name))
  vim.cmd.close()
end)

test("the graph of a dump names the pass and the function, and lists the cases of each edge", function()
  edit({
    "; *** IR Dump After GVNPass on _Z4rooti ***",
    "define void @_Z4rooti(i32 %x) {",
    "  switch i32 %x, label %a [ i32 1, label %b i32 2, label %b ]",
    "a: ret void",
    "b: ret i8 0",
    "}",
  })
  await_errors(1)
  open_graph(3)
  expect(vim.api.nvim_eval_statusline(vim.wo.winbar, { maxwidth = 80 }).str, "After GVNPass: root(int)")
  expect_text(0, "\n  ├─ default → a\n  └─ 1, 2 → b\n")
  vim.cmd.close()
end)

test("a graph of 1,000 blocks opens at the cursor's block", function()
  local lines = { "define void @many() {" }
  for index = 1, 999 do
    table.insert(lines, ("b%d: br label %%b%d"):format(index, index + 1))
  end
  edit(vim.list_extend(lines, { "b1000: br label %nothing }" }))
  await_errors(1)
  open_graph(701)
  expect(vim.api.nvim_get_current_line(), "b700")
  vim.api.nvim_feedkeys("j\r", "x", false)
  expect(vim.fn.line("."), 702)
  vim.cmd.only()
end)

test("a buffer with no name is checked once it is written", function()
  vim.cmd.enew()
  vim.fn.setline(1, "@a = global ptr @nothing")
  vim.bo.filetype = "llvm"
  vim.cmd.write({ vim.fn.tempname() .. ".ll", mods = { silent = true } })
  await_errors(1)
end)

test("a setting applies without a restart", function()
  edit({ "@1 = global ptr @nothing" })
  await_errors(1)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  client:notify("workspace/didChangeConfiguration", { settings = { llvet = { llvm = 16 } } })
  await_errors(2)
  client:notify("workspace/didChangeConfiguration", { settings = { llvet = { llvm = 22 } } })
  await_errors(1)
end)

test("edits stay in sync with a ^M in the buffer, in each 'fileformat'", function()
  for format, ending in pairs({ unix = "\n", dos = "\r\n", mac = "\r" }) do
    local path = vim.fn.tempname() .. ".ll"
    local return_character = format == "mac" and "" or "\r"
    local lines = { ("; a%s; b%s"):format(return_character, return_character), "@old = global ptr @old", "" }
    vim.fn.writefile(vim.split(table.concat(lines, ending), "\n"), path, "b")
    vim.cmd(("edit ++fileformat=%s %s"):format(format, path))
    await("the server", function()
      return vim.b.llvet_status ~= nil
    end)
    -- LLVM ends a comment at a ^M, so this defines a global if it is inserted after one.
    vim.api.nvim_buf_set_text(0, 0, #lines[1], 0, #lines[1], { format == "mac" and "" or "@a = global ptr @old" })
    vim.api.nvim_buf_set_lines(0, 2, 2, true, { "@b = global ptr @nothing", "@c = global ptr @old" })
    await_errors(1)
    expect({ errors()[1].lnum, errors()[1].col }, { 2, 16 })
    vim.api.nvim_win_set_cursor(0, { 2, 1 })
    vim.lsp.buf.rename("new")
    await("the rename", function()
      return vim.fn.getline(2) ~= lines[2]
    end)
    expect(vim.api.nvim_buf_get_lines(0, 0, -1, true), {
      lines[1] .. (format == "mac" and "" or "@a = global ptr @new"),
      "@new = global ptr @new",
      "@b = global ptr @nothing",
      "@c = global ptr @new",
    })
  end
end)

test("a file of ^M-separated text is one line", function()
  local path = vim.fn.tempname() .. ".ll"
  vim.fn.writefile({ "; a\r@a = global ptr @nothing\r" }, path, "b")
  vim.cmd.edit(path)
  await_errors(1)
  expect({ errors()[1].lnum, errors()[1].col }, { 0, 20 })
end)

test("typing and Enter accept no suggestion", function()
  local command = { vim.v.progpath, "--clean", "-n", "--embed", "--headless", "--cmd", "set runtimepath^=editors/nvim" }
  local child = vim.fn.jobstart(vim.list_extend(command, { vim.fn.tempname() .. ".ll" }), { rpc = true })
  await("the server", function()
    return vim.rpcrequest(child, "nvim_eval", "exists('b:llvet_status')") == 1
  end)
  local text = "define void @f() {\nloop.preheader:\nbr label %loop\nloop:\nbr label %loop\n}"
  for key in ("i" .. text):gmatch(".") do
    vim.rpcrequest(child, "nvim_input", key == "\n" and "<CR>" or key)
    vim.wait(20)
  end
  local lines = vim.rpcrequest(child, "nvim_buf_get_lines", 0, 0, -1, true)
  vim.fn.jobstop(child)
  expect(vim.tbl_map(vim.trim, lines), vim.split(text, "\n"))
end)

test("the status line follows the producer and the selected version", function()
  local function await_status(expected)
    await(expected, function()
      return vim.api.nvim_eval_statusline("%{v:lua.require'llvet.status'.statusline()}", {}).str == expected
    end)
  end
  edit({ "!llvm.ident = !{!0}", '!0 = !{!"clang version 18.1.0"}' })
  await("the server", function()
    return vim.b.llvet_status ~= nil
  end)
  vim.cmd.LlvetVersion("23")
  await_status("LLVM 23 (explicit)")
  vim.cmd.LlvetVersion("auto")
  await_status("LLVM 18 (producer)")
  vim.fn.setline(2, '!0 = !{!"clang version 19.1.7"}')
  await_status("LLVM 19 (producer)")
end)

test("diagnostics, definitions and rename span a link group", function()
  local directory = vim.fn.tempname()
  vim.fn.mkdir(directory)
  vim.fn.writefile({ "[[link]]", 'files = ["*.ll"]' }, directory .. "/llvet.toml")
  vim.fn.writefile({ "@count = external global i64" }, directory .. "/main.ll")
  vim.fn.writefile({ "@count = global i32 0" }, directory .. "/lib.ll")
  local previous = vim.api.nvim_get_current_buf()
  vim.cmd("hide edit " .. vim.fn.fnameescape(directory .. "/main.ll"))
  local main = vim.api.nvim_get_current_buf()
  await("the link warning", function()
    return #vim.diagnostic.get(main) == 1
  end)
  vim.lsp.buf.rename("total")
  await("the rename", function()
    return vim.api.nvim_get_current_line():find("@total", 1, true) ~= nil
  end)
  vim.lsp.buf.definition()
  await("the definition", function()
    return vim.api.nvim_get_current_line() == "@total = global i32 0"
  end)
  vim.api.nvim_set_current_line("@total = global i64 0")
  await("the warning to disappear", function()
    return #vim.diagnostic.get(main) == 0
  end)
  vim.api.nvim_set_current_buf(previous)
end)

test("the documented ways to install work", function()
  local home = vim.fn.tempname()
  -- A repository of its own, since vim.pack needs a branch and this checkout may be on none.
  local commit = [[mkdir -p "$0" && cp -r --parents editors/nvim "$0" && cd "$0" && git init && git add . &&
    git -c user.name=test -c user.email=test@example.invalid commit -m test]]
  expect(vim.system({ "sh", "-c", commit, home .. "/src/llvet" }):wait().code, 0)
  local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
  local report =
    "lua vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end) io.write(#vim.diagnostic.get(0))"
  for _, start in ipairs({ "vim.opt", vim.pack and "vim.pack" }) do
    vim.fn.writefile(vim.split(manual:match("```lua\n(" .. start .. ".-)```"), "\n"), home .. "/init.lua")
    local command =
      { vim.v.progpath, "-u", home .. "/init.lua", "-n", "--headless", "examples/vp-icmp.ll", "-c", report, "+q" }
    local result = vim.system(command, { env = { HOME = home, XDG_CONFIG_HOME = home } }):wait()
    assert(result.stdout == "1", vim.inspect(result))
  end
end)

test("the health check passes", function()
  vim.cmd.checkhealth("llvet")
  expect_text(0, "is checked against LLVM 19: the producer is clang 19.1.7")
  expect(vim.fn.search("ERROR\\|WARNING"), 0)
end)

test("the help opens", function()
  vim.cmd.help("llvet")
  expect_text(0, "*:LlvetGraph*")
end)

harness.exit()
