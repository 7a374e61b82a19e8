//! Local names that are too long for LLVM.

use llvet_ir::{Body, Definition, Feature};

use crate::{Checker, Rule, Severity};

pub static LONG_NAME: Rule = Rule {
    name: "long-name",
    severity: Severity::Error,
    summary: "The name of a parameter, result or block has more than 1,024 bytes.",
    explanation: "LLVM cuts such a name short and then takes it for another one. The names of \
        globals can have any length.",
    wrong: "",
    right: "",
};

const MAX_NAME_LENGTH: usize = 1024;

pub fn check(checker: &Checker, body: &Body) {
    for local in body.locals.iter().filter(|local| local.name.bytes().len() > MAX_NAME_LENGTH) {
        match local.definition {
            Definition::Undefined => {}
            Definition::Block(_) if checker.version().has(Feature::LongLabels) => {}
            _ => {
                let length = local.name.bytes().len();
                let message = format_args!(
                    "this name has {length} bytes, expected at most {MAX_NAME_LENGTH}"
                );
                checker.report(&LONG_NAME, local.span, message);
            }
        }
    }
}
