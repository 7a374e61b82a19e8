-- Indentation, inlay hints, and the cost of an edit in a large buffer.
local harness = dofile("editors/nvim/test/harness.lua")
local test, expect, await = harness.test, harness.expect, harness.await

--- As LLVM prints it, but for the lists that span lines.
local INDENTED = [[
%pair = type {
  i8,
  [2 x i8]
}
@text = constant [2 x i8] c"{;"

define void @f(i8 %x,
  i8 %y) personality ptr null { ; a [ comment
    #dbg_value(i8 %x, !0, !DIExpression(), !0)
  switch i8 %x, label %"a b" [
    i8 1, label %cleanup
    i8 2, label %0
  ]

"a b": ; preds = %entry
  invoke void @g()
          to label %0 unwind label %cleanup

cleanup:
  %pad = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  call void @h(
    i8 1
  )
  cleanupret from %pad unwind to caller

0:
  catchret from %pad to label %0
}

declare void @g()
!0 = !DILocation(line: 1, scope: !0)]]

---@param lines string[]
local function open_file(lines)
  local path = vim.fn.tempname() .. ".ll"
  vim.fn.writefile(lines, path)
  vim.cmd.edit({ path, bang = true })
end

---@return string
local function read_buffer()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

test("lines are indented while they are typed", function()
  open_file({})
  vim.api.nvim_feedkeys("i" .. INDENTED:gsub("\n *", "\r") .. "\27", "ntx", false)
  expect(read_buffer(), INDENTED)
end)

test("= indents, and leaves comments in their column", function()
  local comments = "define void @c() {\n; CHECK: {\n      ; note\n  ret void\n}\n"
  local fields = "\n!1 = !DIFile(\n  filename: !2,\n  directory: !3)\n!2 = !{}"
  open_file(vim.split(comments .. (INDENTED .. fields):gsub("\n *([^\n])", "\n %1"), "\n"))
  vim.cmd("silent normal! gg=G")
  expect(read_buffer(), comments .. INDENTED .. fields)
end)

test("the hint for the entry block shifts no instruction", function()
  open_file({ "define void @f() {", "  ret void", "}" })
  await("the server", function()
    return vim.b.llvet_status ~= nil
  end)
  vim.lsp.inlay_hint.enable(true, { bufnr = 0 })
  await("the hint", function()
    return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0
  end)
  expect(vim.lsp.inlay_hint.get({ bufnr = 0 })[1].inlay_hint.position, { line = 0, character = 18 })
end)

test("an edit of a large buffer gets its diagnostic and tokens without a copy of the buffer", function()
  local line_count = 20000
  open_file(vim.list_extend(vim.fn["repeat"]({ ";" .. (" "):rep(63) }, line_count - 1), { '@"é" = global ptr null' }))
  vim.cmd("normal! G")
  await("the server", function()
    return vim.b.llvet_status ~= nil
  end)
  local get_lines, copy_count, observed = vim.api.nvim_buf_get_lines, 0, nil
  local function count_copies(...)
    local lines = get_lines(...)
    copy_count = copy_count + (#lines == line_count and 1 or 0)
    return lines
  end
  vim.api.nvim_buf_get_lines = count_copies
  vim.cmd("normal! $ciw@missing")
  await("the error", function()
    return #vim.diagnostic.get(0) == 1
  end)
  local diagnostic = vim.diagnostic.get(0)[1]
  expect({ diagnostic.lnum, diagnostic.col, diagnostic.end_col }, { line_count - 1, 19, 27 })
  -- Neovim 0.11 requests no tokens by range.
  await("the tokens", function()
    return vim.fn.has("nvim-0.12") == 0 or #(vim.lsp.semantic_tokens.get_at_pos(0, line_count - 1, 25) or {}) > 0
  end)
  expect(copy_count, 0)

  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    once = true,
    callback = function()
      observed = vim.api.nvim_buf_get_lines(0, 0, -1, true)
    end,
  })
  vim.cmd("normal! $F@Cnull")
  await("the autocommand", function()
    return observed ~= nil
  end)
  expect({ type(observed), vim.api.nvim_buf_get_lines == count_copies }, { "table", true })
  vim.api.nvim_buf_get_lines = get_lines
end)

harness.exit()
