//! Limits on files and editor features.
//! `docs/limits.md` lists those that users can reach.

/// How large a file may be.
pub const MAX_FILE_BYTES: usize = 1 << 30;

/// How large a file may be for the editor to get all its semantic tokens at once.
pub const MAX_HIGHLIGHTED_BYTES: usize = 1 << 20;

/// How large a module may be for its outline to list blocks.
pub const MAX_BYTES_WITH_BLOCK_OUTLINE: usize = 4 << 20;

/// How large a pass dump may be for its outline, folds and lenses to cover what is inside sections.
pub const MAX_FULLY_INDEXED_DUMP_BYTES: usize = 2 << 20;

/// How many fixable diagnostics a file may have for `check` to confirm their fixes. With more, the
/// dry run would take many times as long as the check.
pub const MAX_CONFIRMED_FIXES: usize = 2_000;

/// How large a file may be for the workspace index to read it.
pub const MAX_INDEXED_FILE_BYTES: usize = 256 << 20;

/// The total length of the names in the workspace index.
pub const MAX_INDEXED_NAME_BYTES: usize = 128 << 20;

/// How many batches of link fixes are tried on one module. Each checks the whole module.
pub const MAX_LINK_FIX_ATTEMPTS: usize = 32;

/// For how many link diagnostics one request builds fixes. Each searches the module for calls.
pub const MAX_LINK_QUICK_FIXES: usize = 8;

/// How large a function may be for its control-flow graph. Nobody can read a larger graph, and
/// Graphviz takes minutes to lay it out.
pub const MAX_GRAPH_BLOCKS: usize = 5_000;
pub const MAX_GRAPH_BYTES: usize = 2 << 20;
