//! The C builtins that clang maps to each intrinsic.

use crate::table::find_lines;

/// Columns: intrinsic, and builtins.
static BUILTINS: &str = include_str!("../data/builtins.tsv");

/// The builtins for the intrinsic whose name without a suffix is `intrinsic`.
pub fn list_builtins(intrinsic: &str) -> impl Iterator<Item = &'static str> + use<> {
    find_lines(BUILTINS, format!("{intrinsic}\t")).flat_map(|names| names.split(' '))
}

/// The intrinsic that `builtin` maps to.
pub fn find_builtin_intrinsic(builtin: &str) -> Option<&'static str> {
    let mut rows = BUILTINS.lines().filter_map(|line| line.split_once('\t'));
    rows.find(|(_, names)| names.split(' ').any(|name| name == builtin)).map(|row| row.0)
}
