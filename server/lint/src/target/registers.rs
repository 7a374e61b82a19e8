//! Registers of another target in the constraints of inline assembly.

use itertools::Itertools;
use llvet_ir::{Call, Value};
use llvet_verify::{Checker, Rule, Severity};

use super::find_part_span;
use super::triple::find_target;

pub static FOREIGN_REGISTER: Rule = Rule {
    name: "foreign-register",
    severity: Severity::Warning,
    summary: "An operand of inline assembly is constrained to a register of another target.",
    explanation: "`llc` fails with \"couldn't allocate\". Name a register of the module's target, \
        or use `r` for any general-purpose one. Clobbers are not checked, because `llc` ignores \
        those that it does not know.",
    wrong: "target triple = \"aarch64\"\n\
        define i64 @f() {\n  %v = call i64 asm \"\", \"={rcx}\"()\n  ret i64 %v\n}\n",
    right: "target triple = \"aarch64\"\n\
        define i64 @f() {\n  %v = call i64 asm \"\", \"={x9}\"()\n  ret i64 %v\n}\n",
};

pub(super) fn check_call(checker: &Checker, call: Call) {
    let Value::InlineAssembly(assembly) = &call.callee.value else { return };
    let bytes = assembly.constraints.bytes();
    let Ok(text) = str::from_utf8(&bytes) else { return };
    let mut names = text.split(',').filter_map(parse_register).peekable();
    let Some(target) = names.peek().and_then(|_| find_target(checker.view)) else { return };
    for name in names {
        let owners = target.list_foreign_register_owners(name);
        if !owners.is_empty() {
            let span = find_part_span(assembly.constraints.as_ref(), text, name);
            let owners = owners.iter().join(", ");
            let message = format_args!("{target} has no register '{name}', which is for {owners}");
            checker.report(&FOREIGN_REGISTER, span, message);
        }
    }
}

/// The name in an input or output constraint that allows only one register, such as `=&{rax}`.
fn parse_register(constraint: &str) -> Option<&str> {
    constraint.trim_start_matches(['=', '*', '&', '%']).strip_prefix('{')?.strip_suffix('}')
}
