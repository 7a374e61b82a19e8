//! Calls of intrinsics that the module does not declare.

use llvet_edit::Editor;
use llvet_intrinsics::{FunctionType, Intrinsic};
use llvet_ir::{Call, Feature, Name, Span, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::CALL;
use super::names::{self, UnknownName};
use super::resolve::with_literal_result;
use super::rewrite::{self, Scale, Target};
use super::signature_use::{SignatureUse, format_version_note};
use super::{Resolution, immediates, resolve};
use crate::rules::downgrade;
use crate::{CallScope, Checker, Facts, NewerFeature, Rule, Safety, Scope, Severity};

pub static UNDECLARED: Rule = Rule {
    name: "undeclared-intrinsic",
    severity: Severity::Hint,
    summary: "An intrinsic is called without a declaration.",
    explanation: "Since LLVM 18 the parser adds the declaration, and since 19 one for each type at \
        which the name is called. For older versions this is an error.",
    wrong: "define void @f() {\n  call void @llvm.trap()\n  unreachable\n}\n",
    right: "declare void @llvm.trap()\n\ndefine void @f() {\n  call void @llvm.trap()\n  unreachable\n}\n",
};

/// A call that is valid except for its missing declaration.
struct ValidCall<'a> {
    call: Call<'a>,
    name: &'a Name,
    /// `None` for a legacy form.
    intrinsic: Option<Intrinsic>,
    is_well_named: bool,
}

impl<'a> ValidCall<'a> {
    fn of(checker: &Checker, call: Call<'a>) -> Option<Self> {
        let name = call.reserved_name()?;
        let (intrinsic, is_well_named) = match resolve(checker.view, name, &call.details.signature)
        {
            Resolution::Valid { intrinsic, is_well_named } => (Some(intrinsic), is_well_named),
            Resolution::Legacy(_) if !checker.version().has(Feature::UndeclaredIntrinsics) => {
                (None, true)
            }
            _ => return None,
        };
        Some(Self { call, name, intrinsic, is_well_named })
    }

    /// The name that LLVM remangles the source name to.
    fn proper_name(&self, checker: &Checker) -> Option<Name> {
        let intrinsic = self.intrinsic.filter(|_| !self.is_well_named)?;
        names::renaming(checker, intrinsic, self.name, &self.call.details.signature)
    }
}

/// Recorded only for the version that makes one declaration for all calls of a name.
struct ImpliedDeclaration {
    name: Name,
    ty: Type,
    span: Span,
}

pub fn check(checker: &Checker, at: &CallScope, name: &Name) {
    let call = at.call;
    let (version, ty, span) = (checker.version(), &call.details.signature, call.callee.span);
    let implies_one = version.has(Feature::UndeclaredIntrinsics)
        && !version.has(Feature::UndeclaredIntrinsicInstances);
    if implies_one && !ty.is_unknown() && !checker.is_fragment() {
        checker.record(ImpliedDeclaration { name: name.clone(), ty: ty.clone(), span });
    }
    match resolve(checker.view, name, ty) {
        Resolution::Valid { intrinsic, .. } => immediates::check(checker, call, intrinsic),
        Resolution::Wrong(intrinsic) => {
            immediates::check(checker, call, intrinsic);
            report_wrong(checker, at, intrinsic, name);
        }
        Resolution::Unknown => {
            let unknown = UnknownName::new(name, ty, checker.view.into());
            let is_rejected = !implies_one && !checker.is_fragment();
            if is_rejected || unknown.is_suspect {
                let report = unknown.report(checker, span, Scale::Call(at));
                report.severity(if is_rejected { Severity::Error } else { Severity::Warning });
                report.fix(
                    Safety::Unsafe,
                    format_args!("Declare @{name} as it is called"),
                    |editor| ensure_declared(editor, name, ty, at.global.span),
                );
            }
        }
        Resolution::Legacy(_) | Resolution::Defaulted | Resolution::Broken => {}
    }
    if at.is_first_of_its_kind()
        && let Some(valid_call) = ValidCall::of(checker, call)
    {
        report_valid_call(checker, at, &valid_call);
    }
}

fn report_wrong(checker: &Checker, at: &CallScope, intrinsic: Intrinsic, name: &Name) {
    let signature_use = &SignatureUse::of_call(at);
    let seen = with_literal_result(checker.view, intrinsic, &signature_use.ty);
    let instance = intrinsic.infer_correction(name.bytes(), std::slice::from_ref(&seen));
    let target = Target::from(&instance);
    let options = rewrite::list_options(&[signature_use], &target, false);
    for mismatch in SignatureUse::list_mismatches(&seen, &instance.ty) {
        let note = format_version_note(intrinsic, &seen, mismatch, checker.version());
        let message = format_args!(
            "{} in canonical signature '{}'{note}",
            signature_use.describe(mismatch),
            instance.ty
        );
        let report = checker.report(&CALL, signature_use.span(mismatch, &instance.ty), message);
        report.may_be_newer(NewerFeature::Signature);
        downgrade::intrinsics::add_fix(checker, &report, Scale::Call(at));
        rewrite::add_fixes(&report, &options, &target, Scale::Call(at));
    }
}

/// Reports one diagnostic for each name and type in a function, at its first call.
fn report_valid_call(checker: &Checker, at: &CallScope, valid_call: &ValidCall) {
    let (name, span, mangled) =
        (valid_call.name, at.call.callee.span, valid_call.proper_name(checker));
    let is_required =
        !checker.version().has(Feature::UndeclaredIntrinsics) && !checker.is_fragment();
    let report = match valid_call.intrinsic.zip(mangled.as_ref()) {
        _ if is_required => {
            let since = Feature::UndeclaredIntrinsics.versions().into_inner().0;
            let message = format_args!(
                "@{name} is not declared; only LLVM {since} and later declare intrinsics themselves"
            );
            let report = checker.report(&UNDECLARED, span, message);
            report.severity(Severity::Error);
            report
        }
        Some((intrinsic, mangled)) => names::report_suffix(checker, span, intrinsic, name, mangled),
        None if checker.is_fragment() => return,
        None => checker.report(
            &UNDECLARED,
            span,
            format_args!("@{name} is not declared; LLVM declares it from this call"),
        ),
    };
    report.fix_giving_title(Safety::Safe, |editor| {
        Some(match (declare_all(checker, editor, at.scope())?, &mangled) {
            (1, Some(mangled)) => format!("Call and declare @{mangled}"),
            (1, None) => format!("Declare @{name}"),
            _ => format!("Declare the intrinsics that @{} calls", at.global.name),
        })
    });
}

/// Adds the missing declarations for a function's valid calls, and counts their pairs of name and
/// type.
fn declare_all(checker: &Checker, editor: &mut Editor, scope: &Scope) -> Option<usize> {
    editor.reserve_job(scope.global.span, "declare intrinsics")?;
    let mut names = FxHashMap::default();
    let mut declared = FxHashSet::default();
    let undeclared = scope.body.calls().filter_map(|call| ValidCall::of(checker, call));
    for valid_call in undeclared.filter(|valid_call| checker.view.global(valid_call.name).is_none())
    {
        let ty = &valid_call.call.details.signature;
        let name = &*names.entry((valid_call.name, ty)).or_insert_with(|| {
            valid_call.proper_name(checker).unwrap_or_else(|| valid_call.name.clone())
        });
        // A declaration would invalidate the calls that use the name with other types.
        let is_contested = |editor: &mut Editor| {
            editor.view.global(name).is_none() && editor.is_called_otherwise(name, ty)
        };
        if declared.insert(name.clone()) && !checker.is_fragment() && !is_contested(editor) {
            ensure_declared(editor, name, ty, scope.global.span)?;
        }
        if name != valid_call.name {
            editor.replace(valid_call.call.callee.span, format_args!("@{name}"))?;
        }
    }
    Some(names.len())
}

pub fn report_conflicts(checker: &Checker, facts: &Facts) {
    let mut first: FxHashMap<&Name, &ImpliedDeclaration> = FxHashMap::default();
    for call in facts.of::<ImpliedDeclaration>() {
        let first = first.entry(&call.name).or_insert(call);
        if first.ty != call.ty {
            let (name, version) = (&call.name, checker.version());
            let message = format_args!(
                "@{name} is not declared and is called as '{}', expected '{}': LLVM {version} declares it only if all calls agree",
                call.ty, first.ty
            );
            checker
                .report(&UNDECLARED, call.span, message)
                .severity(Severity::Error)
                .related(first.span, "first called here");
        }
    }
}

/// Declares the function after the entity at `neighbour`, unless the module has it with that type.
pub fn ensure_declared(editor: &mut Editor, name: &Name, ty: &Type, neighbour: Span) -> Option<()> {
    if let Some(existing) = editor.view.global(name) {
        return (existing.value_type.value == ty).then_some(());
    }
    // Another fix of the same batch may be declaring it.
    if editor.reserve_global(name) {
        let function = FunctionType::of(ty)?;
        let (result, parameters) = (function.result, function.parameter_list());
        editor.insert_line_after(neighbour, format!("declare {result} @{name}({parameters})"))?;
    }
    Some(())
}
