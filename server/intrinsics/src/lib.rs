//! LLVM's intrinsics: lookup, matching, mangling and upgrades.

mod attributes;
mod custom;
mod describe;
mod examples;
mod history;
mod infer;
pub mod legacy;
mod lookup;
mod mangle;
mod mismatch;
mod pattern;
mod signature;
mod spelling;
mod table;
pub mod tablegen;

pub use attributes::{Attributes, Immediate};
pub use custom::{LoadedIntrinsics, load_custom_intrinsics};
pub use history::Era;
pub use infer::Instance;
pub use lookup::Table;
pub use mangle::demangle;
pub use mismatch::{SignatureMismatch, align, find_mismatches, reordering};
pub use pattern::{ElementConstraint, Pattern, Relation, Variable, VectorConstraint};
pub use signature::{FunctionType, Overloads, Signature};
pub use spelling::{NearName, find_namespace, near_names};
pub use table::{Intrinsic, format_rows};
