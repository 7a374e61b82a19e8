//! Limits on checks, diagnostics and fixes.
//! `docs/limits.md` lists those that users can reach.

use std::time::Duration;

/// The maximum number of diagnostics of one module.
pub const MAX_DIAGNOSTICS: usize = 10_000;

/// How many pairs of an intrinsic's name and type each thread caches the match result of.
pub const MAX_CACHED_INTRINSICS: usize = 8_192;

/// How many intrinsics are suggested for a misspelt name.
pub const MAX_SUGGESTED_INTRINSICS: usize = 3;

/// How many casts a pointer is followed through, as unreachable code may hold a cycle of them.
pub const MAX_POINTER_CASTS: usize = 256;

/// How many links of a chain of metadata nodes are followed before it is assumed to be valid.
pub const MAX_METADATA_CHAIN: usize = 1_000;

/// How many nodes are searched for an invalid debug-info node before it is assumed reachable.
pub const MAX_DEBUG_SEARCH: usize = 20_000;

/// How many bytes of a message are kept. It quotes types and names, which can have any length.
pub const MAX_MESSAGE_BYTES: usize = 2_000;

/// The maximum number of rounds of bulk fixing. Fixes can uncover others or be deferred, but rarely
/// this often unless two undo each other.
pub const MAX_FIX_ROUNDS: usize = 1_000;

/// After this many rounds, fixing also stops once their texts total [`MAX_FIXED_BYTES`].
pub const MIN_FIX_ROUNDS: usize = 32;
pub const MAX_FIXED_BYTES: usize = 64 << 20;

/// The time limit for building the quick fixes of one request.
pub const MAX_QUICK_FIX_TIME: Duration = Duration::from_secs(5);

/// How many bytes are checked to isolate the fixes that would introduce an error, in one quick fix
/// request or one round of bulk fixing. A round may always fail [`MIN_FAILED_VALIDATIONS`] validations.
pub const MAX_TRIED_BYTES: usize = 8 << 20;
pub const MIN_FAILED_VALIDATIONS: usize = 8;

/// How many quick fixes one request validates even if that exceeds [`MAX_TRIED_BYTES`].
pub const MIN_VALIDATED_QUICK_FIXES: usize = 8;

/// Up to this size a fixed module is checked whole against the other LLVM versions. Of a larger
/// one, [`MAX_SAMPLED_ENTITIES_PER_KIND`] of the entities that each kind of fix edits are checked.
pub const MAX_BYTES_CHECKED_PER_VERSION: usize = 256 << 10;
pub const MAX_SAMPLED_ENTITIES_PER_KIND: usize = 16;
/// How many declarations of intrinsics are checked with those entities.
pub const MAX_SAMPLED_INTRINSICS: usize = 1_000;

/// How often a round of fixes is redone without those that another version rejects.
pub const MAX_VERSION_RETRIES: usize = 8;

/// Once the phis of a block lack this many entries in all, its later phis are not compared.
pub const MAX_MISSING_PHI_ENTRIES: usize = 10_000;

/// How many parameters a function may have for a call of another type to be compared with it.
pub const MAX_COMPARED_PARAMETERS: usize = 1_000;

/// The maximum number of related locations of one diagnostic.
pub const MAX_RELATED: usize = 20;

/// How many candidates a suggestion looks at, which keeps many misspellings linear.
pub const MAX_CANDIDATES: usize = 500;

/// How many locals on each side of a use are compared with its name.
pub const MAX_NEIGHBOURS: usize = 250;

/// How many comparisons of names all suggestions of a module may cost together.
pub const MAX_NAME_COMPARISONS: usize = 2_000_000;

/// How many bytes of a broken statement are searched for the cause of its syntax error.
pub const MAX_DIAGNOSED_STATEMENT_BYTES: u32 = 16 << 10;

/// How many mistakes in one statement a fix repairs. Each costs a parse of the statement.
pub const MAX_REPAIRS_PER_STATEMENT: usize = 64;

/// How many blocks a value may be live in for a fix to insert its phis.
pub const MAX_LIVE_BLOCKS: usize = 1_000;
