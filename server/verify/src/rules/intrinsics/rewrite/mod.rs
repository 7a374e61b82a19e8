//! The fix for an invalid signature: it rewrites a declaration and its calls to a given type.

mod arguments;
mod chain;
mod fields;
pub mod results;

use itertools::Itertools;
use llvet_edit::{Editor, Element, conversions};
use llvet_intrinsics::{FunctionType, Instance, Intrinsic, align, reordering};
use llvet_ir::{Attribute, Call, Feature, Global, Name, Opcode, Span, Symbol, Type};

use super::signature_use::{Role, SignatureUse};
use super::undeclared::ensure_declared;
use crate::{CallScope, Report, Safety};

/// What a declaration or a call is to become.
pub struct Target {
    pub ty: Type,
    pub intrinsic: Option<Intrinsic>,
    /// `None` keeps the name.
    pub name: Option<Name>,
}

impl From<&Instance> for Target {
    fn from(instance: &Instance) -> Self {
        Self { ty: instance.ty.clone(), intrinsic: Some(instance.intrinsic), name: instance.name() }
    }
}

#[derive(Clone, Copy)]
pub enum Scale<'a> {
    /// The declaration of this name, and all its calls.
    Everywhere(&'a Name),
    Call(&'a CallScope<'a>),
}

/// Which cast to use where there is a choice, as between `zext` and `sext`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Choice {
    Preferred,
    Other,
    /// As in LLVM's auto-upgrades: prefers `bitcast`, or `sext` to preserve the sign.
    Reinterpret,
}

impl Choice {
    fn cast(self, from: &Type, to: &Type) -> Option<Opcode> {
        let casts = conversions(from, to);
        let kept = casts.iter().find(|cast| matches!(cast, Opcode::BitCast | Opcode::SExt));
        if let (Self::Reinterpret, Some(&cast)) = (self, kept) {
            return Some(cast);
        }
        casts.get(usize::from(self == Self::Other)).or(casts.first()).copied()
    }
}

/// One way to rewrite to a target, with a title that describes its choices.
pub struct RewriteOption {
    title: String,
    safety: Safety,
    choice: Choice,
}

/// `is_accepted` says that LLVM accepts the signatures as they are, so that any rewrite changes
/// the program.
pub fn list_options(
    signature_uses: &[&SignatureUse],
    target: &Target,
    is_accepted: bool,
) -> Vec<RewriteOption> {
    let Some(expected) = FunctionType::of(&target.ty) else { return Vec::new() };
    let keeps_parameters = signature_uses
        .iter()
        .filter_map(|signature_use| FunctionType::of(&signature_use.ty))
        .all(|actual| {
            (actual.parameters, actual.variadic) == (expected.parameters, expected.variadic)
        });
    let action = match keeps_parameters {
        true => format!("Change the result to '{}'", expected.result),
        false => format!("Change the signature to '{}'", target.ty),
    };
    let is_safe = !is_accepted
        && signature_uses
            .iter()
            .all(|signature_use| keeps_every_parameter(signature_use, expected));
    let safety = if is_safe { Safety::Safe } else { Safety::Unsafe };
    let create_option = |choice| {
        let calls = signature_uses
            .iter()
            .unique_by(|signature_use| (&signature_use.ty, signature_use.role));
        let picks = calls
            .flat_map(|signature_use| picks(signature_use, target, expected, choice))
            .unique()
            .join(", ");
        match picks.is_empty() {
            true => RewriteOption { title: action.clone(), safety, choice },
            false => RewriteOption {
                title: format!("{action} ({picks})"),
                safety: Safety::Unsafe,
                choice,
            },
        }
    };
    [Choice::Preferred, Choice::Other]
        .map(create_option)
        .into_iter()
        .unique_by(|option| option.title.clone())
        .collect()
}

/// Whether each parameter or argument at `signature_use` survives a rewrite to `expected`.
fn keeps_every_parameter(signature_use: &SignatureUse, expected: FunctionType) -> bool {
    FunctionType::of(&signature_use.ty).is_some_and(|actual| {
        let kept_count = sources(actual.parameters, expected).into_iter().flatten().count();
        let is_variadic_call = expected.variadic && matches!(signature_use.role, Role::Call { .. });
        let drops_ellipsis = actual.variadic && !expected.variadic;
        is_variadic_call || kept_count == actual.parameters.len() && !drops_ellipsis
    })
}

/// Describes the casts and placeholder arguments that a call needs.
fn picks(
    signature_use: &SignatureUse,
    target: &Target,
    expected: FunctionType,
    choice: Choice,
) -> Vec<String> {
    let (Role::Call { is_used }, Some(actual)) =
        (signature_use.role, FunctionType::of(&signature_use.ty))
    else {
        return Vec::new();
    };
    let mut changes = Vec::new();
    if is_used && !results::is_replaced_exactly(target, actual.result) {
        changes.extend(fields::changes(expected.result, actual.result));
    }
    let sources = sources(actual.parameters, expected);
    for (source, to) in sources.iter().zip(expected.parameters) {
        changes.push((source.map_or(&Type::VOID, |index| &actual.parameters[index]), to));
    }
    let words = changes.into_iter().filter(|(from, to)| from != to).map(|(from, to)| {
        choice
            .cast(from, to)
            .map_or_else(|| "placeholder values".into(), |cast| format!("{cast} where needed"))
    });
    let drops = !expected.variadic && actual.parameters.len() > expected.parameters.len();
    let reorders = !sources.iter().flatten().is_sorted();
    let others = [(drops, "extra arguments dropped"), (reorders, "arguments reordered")];
    words.chain(others.into_iter().filter(|other| other.0).map(|other| other.1.into())).collect()
}

/// For each expected parameter, the index of the parameter in `actual` that maps to it.
fn sources(actual: &[Type], expected: FunctionType) -> Vec<Option<usize>> {
    if let Some(order) = reordering(actual, expected.parameters).filter(|_| !expected.variadic) {
        return order.into_iter().map(Some).collect();
    }
    let fixed = actual.get(..expected.parameters.len()).filter(|_| expected.variadic);
    align(fixed.unwrap_or(actual), expected.parameters)
}

pub fn add_fixes(report: &Report, options: &[RewriteOption], target: &Target, scale: Scale) {
    if let Scale::Call(at) = scale
        && target.name.is_none()
        && options.iter().all(|option| option.safety != Safety::Safe)
    {
        report.fix_giving_title(Safety::Unsafe, |editor| {
            arguments::pass_values(editor, at, &target.ty)
        });
    }
    for option in options {
        report.fix(option.safety, &option.title, |editor| {
            apply(editor, target, scale, option.choice)
        });
    }
}

/// Gives the declared function `name` and its calls the function type `ty`.
pub fn retype_declaration(editor: &mut Editor, name: &Name, ty: &Type) -> Option<()> {
    let target = Target { ty: ty.clone(), intrinsic: None, name: None };
    apply(editor, &target, Scale::Everywhere(name), Choice::Preferred)
}

pub fn apply(editor: &mut Editor, target: &Target, scale: Scale, choice: Choice) -> Option<()> {
    match scale {
        Scale::Call(at) => {
            let (scope, call) = (at.scope(), at.call);
            if let Some(name) = &target.name {
                let is_implied = editor.view.version().has(Feature::UndeclaredIntrinsics);
                if !is_implied || editor.view.global(name).is_some() {
                    ensure_declared(editor, name, &target.ty, scope.global.span)?;
                }
                editor.replace(call.callee.span, format_args!("@{name}"))?;
            }
            arguments::rewrite(editor, scope.body, call, target, choice)?;
            results::rewrite(editor, scope.body, call, target, choice)
        }
        Scale::Everywhere(old) => {
            let global = editor.view.global(old)?;
            editor.reserve_job(global.span, (&target.ty, &target.name, choice))?;
            redeclare(editor, global, target)?;
            let is_rewritten = |call: &Call| {
                call.callee.global() == Some(old) && call.details.signature != target.ty
            };
            for mut caller in editor.callers(old) {
                chain::link(editor, &mut caller, is_rewritten, target)?;
                for call in caller.calls().filter(is_rewritten) {
                    arguments::rewrite(editor, &caller.body, call, target, choice)?;
                    results::rewrite(editor, &caller.body, call, target, choice)?;
                }
            }
            Some(())
        }
    }
}

/// Gives a declaration the target's name and type, or merges it into one that has both. Its uses
/// are renamed; their types are unchanged.
pub fn redeclare(editor: &mut Editor, global: &Global, target: &Target) -> Option<()> {
    if let Some(name) = target.name.as_ref().filter(|name| **name != global.name) {
        // Renaming one of two copies would hide that the name is defined twice.
        (!editor.view.is_defined_twice(Symbol::Global(&global.name))).then_some(())?;
        editor.redirect_uses(&global.name, name)?;
        if let Some(existing) = editor.view.global(name) {
            let is_same = existing.is_declaration() && existing.value_type.value == target.ty;
            return if is_same { editor.delete_line(global.span) } else { None };
        }
        // Calls of an undeclared name may have any types, until a declaration takes that name.
        if editor.is_called_otherwise(name, &target.ty) || !editor.reserve_global(name) {
            return None;
        }
        editor.replace(global.name_span, format_args!("@{name}"))?;
    }
    let function = global.function()?;
    let (actual, expected) =
        (FunctionType::of(&global.value_type.value)?, FunctionType::of(&target.ty)?);
    if actual.result != expected.result {
        function
            .attributes
            .result()
            .iter()
            .try_for_each(|attribute| editor.delete_word(attribute.span))?;
        editor.replace(global.value_type.span, expected.result)?;
    }
    let mut elements = Vec::new();
    for (source, ty) in sources(actual.parameters, expected).into_iter().zip(expected.parameters) {
        if let Some(index) = source.filter(|&index| actual.parameters[index] != ty) {
            let span = function.parameters[index].ty.span;
            editor.replace(span, ty)?;
            delete_attributes(editor, span, function.attributes.parameter(index))?;
        }
        elements.push(source.map_or_else(|| Element::New(ty.to_string()), Element::Kept));
    }
    if expected.variadic {
        let dots = function.ellipsis.map(|_| Element::Kept(function.parameters.len()));
        elements.push(dots.unwrap_or_else(|| Element::New("...".into())));
    }
    let spans = function
        .parameters
        .iter()
        .map(|parameter| parameter.span)
        .chain(function.ellipsis)
        .collect_vec();
    editor.reshape_list(function.parameters_span, &spans, &elements)
}

/// The attributes after a type were intended for it, and may be invalid for another type.
fn delete_attributes(editor: &mut Editor, ty: Span, attributes: &[Attribute]) -> Option<()> {
    attributes.last().map_or(Some(()), |last| editor.delete(ty.after().to(last.span)))
}
