//! Analyses of a function body: control flow, constants, poison, pointers and memory.

mod callee;
mod evaluator;
mod flow;
mod fold;
mod known;
mod loops;
mod object;

pub use callee::{Callee, IntegerIntrinsic};
pub use evaluator::{
    Deallocation, Evaluator, Step, StringContents, get_accessed_operand, is_null_valid,
};
pub use flow::Flow;
pub use known::{Cause, CauseId, CauseKind, Known, Pointer, Violation, sign_extend, truncate};
pub use loops::find_cyclic_blocks;
pub use object::{Extent, Object, ObjectId, Origin};
