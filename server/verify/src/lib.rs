//! The rules of LLVM's parser and verifier, their fixes, and invalidation after edits.

mod analysis;
mod call_scope;
mod check_query;
mod checker;
mod counted;
mod diagnostic;

mod facts;
mod fix_all;
mod fix_request;
mod fix_validation;
mod fix_versions;
pub mod fixture;
pub mod limits;
mod message;
mod report;
mod rule;
pub mod rules;
mod scope;
mod settings;
pub mod suggest;

pub use analysis::{Analysis, DiagnosticCount};
pub use call_scope::CallScope;
pub use checker::Checker;
pub use counted::counted;
pub use diagnostic::{Diagnostic, Fix, Safety};
pub use facts::Facts;
pub use fix_all::{Fixed, fix_all, fix_selected};
pub use fix_validation::retain_valid_fixes;
pub use llvet_edit::{Edit, apply_edits};
pub use message::bounded as format_bounded;
pub use report::{NewerFeature, Report};
pub use rule::{Lints, Rule, RuleGroup, Severity};
pub use rules::rules;
pub use scope::Scope;
pub use settings::Settings;
