//! Editor features on FileCheck directives. They take the whole file, and use its offsets.

mod completion;
mod hover;
mod symbol_rename;
pub(crate) mod tokens;
mod variables;

use llvet_lit::filecheck::Checks;
use llvet_lit::{Script, split_file};

pub use completion::list_completions;
pub use hover::describe;
pub use symbol_rename::{CheckUpdate, RenamedSymbol, update_checks};
pub use variables::{VariableReferences, find_variable, rename_variable};

fn with_checks<T>(text: &[u8], read: impl FnOnce(&Checks) -> T) -> T {
    let script = Script::parse(text);
    read(&Checks::parse(text, &script, &split_file::list_parts(text, &script)))
}
