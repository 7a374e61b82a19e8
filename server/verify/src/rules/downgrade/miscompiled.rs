//! Intrinsics that a version accepts, but whose calls its back end compiles incorrectly.

use llvet_intrinsics::Intrinsic;
use llvet_ir::{Feature, Global};

use crate::rules::intrinsics::rewrite::Scale;
use crate::{Checker, Rule, Severity};

pub static MISCOMPILED: Rule = Rule {
    name: "miscompiled-intrinsic",
    severity: Severity::Hint,
    summary: "The back end of this LLVM version generates wrong code for an intrinsic.",
    explanation: "For x86, LLVM 20 and 21 can compile `llvm.minimumnum` and `llvm.maximumnum` to \
        code that returns the wrong operand. Newer compilers emit them for `min` and `max`, so this \
        matters when their output is downgraded.",
    wrong: "",
    right: "",
};

pub fn check_declaration(checker: &Checker, global: &Global, intrinsic: Intrinsic) {
    let (name, version) = (intrinsic.name(), checker.version());
    if version.has(Feature::MiscompiledNumberMinimum)
        && matches!(name, "llvm.minimumnum" | "llvm.maximumnum")
        && let [b'x', b'8', b'6', ..] | [b'i', _, b'8', b'6', ..] = *checker.view.triple()
    {
        let message = format_args!(
            "for x86, LLVM {version} can compile @{name} to code that returns the wrong operand"
        );
        let report = checker.report(&MISCOMPILED, global.name_span, message);
        let scale = Scale::Everywhere(&global.name);
        super::intrinsics::add_replacement_fix(
            checker,
            &report,
            intrinsic,
            &global.value_type,
            scale,
        );
    }
}
