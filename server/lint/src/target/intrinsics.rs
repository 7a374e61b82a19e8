//! Finds the calls of target intrinsics, and reports those of another target.

use std::cell::OnceCell;

use llvet_intrinsics::{Intrinsic, Table};
use llvet_ir::{Call, Global, Name, Setting};
use llvet_target::Target;
use llvet_verify::{Checker, Rule, Safety, Severity};
use rustc_hash::FxHashSet;

use super::features::FeatureChecker;
use super::triple::find_target;

pub static FOREIGN_INTRINSIC: Rule = Rule {
    name: "foreign-intrinsic",
    severity: Severity::Warning,
    summary: "A function calls an intrinsic of another target than the triple's.",
    explanation: "The verifier accepts the call, and `llc` then aborts with \"Cannot select\" or \
        crashes. Use an intrinsic of the module's target or a portable one, or correct the triple.",
    wrong: "target triple = \"aarch64\"\ndeclare i64 @llvm.x86.rdtsc()\n\
        define i64 @f() {\n  %t = call i64 @llvm.x86.rdtsc()\n  ret i64 %t\n}\n",
    right: "target triple = \"x86_64\"\ndeclare i64 @llvm.x86.rdtsc()\n\
        define i64 @f() {\n  %t = call i64 @llvm.x86.rdtsc()\n  ret i64 %t\n}\n",
};

/// Checks the first call of each target intrinsic in a function.
pub(super) struct CallChecker<'a> {
    checker: &'a Checker<'a>,
    function: &'a Global,
    target: OnceCell<Option<Target>>,
    features: OnceCell<Option<FeatureChecker<'a>>>,
    visited_names: FxHashSet<&'a Name>,
    has_reported: bool,
}

impl<'a> CallChecker<'a> {
    pub fn new(checker: &'a Checker<'a>, function: &'a Global) -> Self {
        let (target, features, visited_names) = Default::default();
        Self { checker, function, target, features, visited_names, has_reported: false }
    }

    pub fn has_reported(&self) -> bool {
        self.has_reported
    }

    pub fn check_call(&mut self, call: Call<'a>) {
        if let Some(name) = call.reserved_name()
            && let Some(owner) = Target::of_intrinsic(name.bytes())
            && self.visited_names.insert(name)
        {
            self.has_reported |= self.report_call(call, name, owner).is_some();
        }
    }

    /// `None` if there is nothing to report.
    fn report_call(&self, call: Call, name: &Name, owner: Target) -> Option<()> {
        let (checker, view) = (self.checker, self.checker.view);
        // LLVM may upgrade a legacy form to portable instructions.
        let find_intrinsic = || {
            Intrinsic::lookup(name.bytes(), view).filter(|intrinsic| {
                !intrinsic.has_custom_signature(checker.version())
                    && Table::from(view)
                        .find_upgrade(name.bytes(), &call.details.signature)
                        .is_none()
            })
        };
        let target = *self.target.get_or_init(|| find_target(view));
        let Some(target) = target.filter(|target| !target.accepts(owner)) else {
            let make_checker = || FeatureChecker::new(checker, self.function, owner);
            let features = self.features.get_or_init(make_checker).as_ref()?;
            return features.check_call(call, find_intrinsic()?);
        };
        let name = find_intrinsic()?.name();
        let message = format_args!("'{name}' is for {owner}, but the module's target is {target}");
        let report = checker.report(&FOREIGN_INTRINSIC, call.callee.span, message);
        let triple_span = view.setting(Setting::Triple)?.span;
        report.related(triple_span, "the triple");
        if let Some(triple) = owner.get_example_triple() {
            let title = format_args!("Change the triple to '{triple}'");
            report.fix_by_replacing(
                Safety::Optional,
                title,
                triple_span,
                format_args!("\"{triple}\""),
            );
        }
        Some(())
    }
}
