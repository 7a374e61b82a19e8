//! Calling conventions of another target.

use llvet_ir::{Call, CallingConvention, Function, Global, Spanned};
use llvet_target::Target;
use llvet_verify::{Checker, Report, Rule, Safety, Severity};

use super::triple::find_target;

pub static FOREIGN_CONVENTION: Rule = Rule {
    name: "foreign-convention",
    severity: Severity::Warning,
    summary: "A function or a call has the calling convention of another target.",
    explanation: "Depending on the target, `llc` aborts with \"Unsupported calling convention\" or \
        silently uses its C convention.",
    wrong: "target triple = \"aarch64\"\ndeclare x86_stdcallcc void @f()\n",
    right: "target triple = \"i686\"\ndeclare x86_stdcallcc void @f()\n",
};

const FIX_TITLE: &str = "Use the C calling convention";

pub(super) fn check_function(checker: &Checker, global: &Global, function: &Function) {
    if let Some(convention) = function.convention
        && let Some(report) = report_if_foreign(checker, convention)
    {
        report.fix(Safety::Unsafe, FIX_TITLE, |editor| {
            for caller in editor.callers(&global.name) {
                let conventions = caller.calls().filter_map(|call| call.details.convention);
                (conventions.filter(|other| other.value == convention.value))
                    .try_for_each(|other| editor.delete_word(other.span))?;
            }
            editor.delete_word(convention.span)
        });
    }
}

pub(super) fn check_call(checker: &Checker, call: Call) {
    // The diagnostic of a callee with the same convention covers its calls.
    let find_callee = || checker.view.global(call.callee.global()?)?.function();
    if let Some(convention) = call.details.convention
        && Target::of_convention(convention.value).is_some()
        && find_callee().is_none_or(|callee| callee.calling_convention() != convention.value)
        && let Some(report) = report_if_foreign(checker, convention)
    {
        report.fix(Safety::Unsafe, FIX_TITLE, |editor| editor.delete_word(convention.span));
    }
}

fn report_if_foreign<'a>(
    checker: &'a Checker,
    Spanned { value, span }: Spanned<CallingConvention>,
) -> Option<Report<'a>> {
    let owner = Target::of_convention(value)?;
    let target = find_target(checker.view).filter(|target| !target.accepts(owner))?;
    let message = format_args!("'{value}' is for {owner}, but the module's target is {target}");
    Some(checker.report(&FOREIGN_CONVENTION, span, message))
}
