//! Which files of a directory are inputs, for the command line and the workspace index.

use std::path::Path;

use ignore::WalkBuilder;

/// With `respects_ignores`, it skips what `.gitignore` and `.ignore` files exclude.
pub fn create_walker(directory: &Path, respects_ignores: bool) -> WalkBuilder {
    let mut walker = WalkBuilder::new(directory);
    walker.standard_filters(respects_ignores).hidden(true).require_git(false);
    walker
}

pub fn has_ir_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "ll")
}
