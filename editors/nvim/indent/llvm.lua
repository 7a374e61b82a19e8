if vim.b.did_indent then
  return
end
vim.b.did_indent = 1

vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.bo.softtabstop = -1
vim.bo.indentexpr = "v:lua.require'llvet.indent'.compute_indent(v:lnum)"
-- `cleanupr` and `cleanupp` undo the indentation of `cleanup`, with which two opcodes start.
vim.bo.indentkeys = "o,O,!^F,<:>,0},0],0),0#,0=define ,0=declare ,0=to ,0=catch ,0=filter ,"
  .. "0=cleanup,0=cleanupr,0=cleanupp"

vim.b.undo_indent = "setlocal expandtab< shiftwidth< softtabstop< indentexpr< indentkeys<"
