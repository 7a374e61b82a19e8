//! Limits that keep the time and memory for a test linear in its size.

/// Each `sed` substitution can multiply the text, so its size is limited to this multiple of the
/// file size.
pub const MAX_SED_GROWTH: usize = 8;
pub const MAX_SED_SUBSTITUTIONS: usize = 64;

/// How many bytes all `DEFINE` substitutions of a test may expand to.
pub const MAX_EXPANSION_BYTES: usize = 4 << 20;

/// For substitutions, conditions, regular expressions and numeric expressions.
pub const MAX_NESTING_DEPTH: usize = 64;

/// A `RUN` line is analysed for each combination of this many `%if` features.
pub const MAX_COMBINED_FEATURES: usize = 4;

/// How many FileCheck commands of a test are analysed.
pub const MAX_FILECHECK_INVOCATIONS: usize = 256;

/// How many prefixes, `-D` options or undefined variables of one FileCheck command are located in
/// its `RUN` lines, each by a search.
pub const MAX_LOCATED_WORDS: usize = 256;

/// For a FileCheck prefix with its suffix.
pub const MAX_DIRECTIVE_BYTES: usize = 128;

/// How many modules may flow into one file or pipe.
pub const MAX_JOINED_MODULES: usize = 64;

/// How many `llvm-link` commands of a test are checked.
pub const MAX_LINK_COMMANDS: usize = 64;
