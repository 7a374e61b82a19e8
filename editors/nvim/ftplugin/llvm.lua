-- Keeps a later ftplugin, such as Neovim's own, from replacing `undo_ftplugin`.
vim.b.did_ftplugin = 1

vim.bo.commentstring = "; %s"
vim.bo.comments = ":;"
vim.opt_local.iskeyword:append({ ".", "$", "-" })
require("llvet.parser").attach()

vim.b.undo_ftplugin = table.concat({
  vim.b.undo_ftplugin or "",
  "setlocal commentstring< comments< iskeyword< foldmethod< foldexpr< foldlevel<",
  "call v:lua.vim.treesitter.stop()",
}, "\n")
