//! Limits on lowering and type layout.
//! `docs/limits.md` lists those that users can reach.

/// How many types an alias may expand to.
pub const MAX_ALIAS_NODES: usize = 4_096;

/// The maximum nesting depth of types, through named structs.
pub const MAX_TYPE_DEPTH: usize = 10_000;

/// How many attributes a group may hold, and how many groups may share a number. Each user of a
/// group reads all of it.
pub const MAX_GROUP_ATTRIBUTES: usize = 256;
pub const MAX_GROUP_DEFINITIONS: usize = 32;

/// How many trailing digits of a decimal integer are parsed. They determine as many low bits.
pub const MAX_INTEGER_DIGITS: usize = 100_000;
