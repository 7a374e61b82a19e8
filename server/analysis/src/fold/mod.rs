//! Constant folding of scalar operations. An operand is `None` if its value is unknown.

pub mod float;
pub mod integer;

use llvet_ir::{Flag, Instruction};

use crate::Violation;

/// The bits of the result if they are known, or else why it is poison.
pub type Folded = Result<Option<u128>, (Violation, String)>;

/// Fails if `instruction` has `flag` and `is_violated` holds.
fn check_flag(
    instruction: &Instruction,
    flag: Flag,
    is_violated: bool,
    describe: impl FnOnce() -> String,
) -> Result<(), (Violation, String)> {
    match is_violated && instruction.flag(flag).is_some() {
        true => Err((Violation::Flag(flag), format!("{}, which violates '{flag}'", describe()))),
        false => Ok(()),
    }
}
