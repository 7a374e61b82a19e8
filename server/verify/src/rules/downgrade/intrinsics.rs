//! Declarations and calls of intrinsics that a newer version added, renamed or changed.

use itertools::Itertools;
use llvet_edit::{Editor, Element};
use llvet_intrinsics::legacy::{Downgrade, OldArgument, find_downgrade, find_newer_definition};
use llvet_intrinsics::{FunctionType, Intrinsic};
use llvet_ir::{AttributeKind, BlockId, Body, Call, Name, Operand, Type, find_attribute};

use super::replacements::{Replacement, find_replacement, format_library_name};
use crate::rules::intrinsics::ensure_declared;
use crate::rules::intrinsics::rewrite::{self, Choice, Scale, Target};
use crate::rules::legacy::expand;
use crate::{Checker, Report, Safety};

/// Returns whether the function that `scale` declares or calls has a translation.
pub fn add_fix(checker: &Checker, report: &Report, scale: Scale) -> bool {
    let function = match scale {
        Scale::Everywhere(name) => checker.view.global(name).map(|it| (name, &it.value_type.value)),
        Scale::Call(at) => at.call.reserved_name().map(|name| (name, &at.call.details.signature)),
    };
    let (Some((name, ty)), version) = (function, checker.version()) else { return false };
    let Some(intrinsic) = find_newer_definition(name.bytes(), ty, version) else {
        return false;
    };
    let safety = super::get_migration_safety(checker);
    if let Some(downgrade) = find_downgrade(intrinsic, ty, version) {
        let FunctionType { result, parameters, .. } = downgrade.instance.function();
        let (old_name, parameters) = (downgrade.instance.name_or_base(), parameters.iter());
        let title =
            format_args!("Downgrade to '{result} @{old_name}({})'", parameters.format(", "));
        report.fix(safety, title, |editor| apply_downgrade(editor, &downgrade, ty, scale));
        return true;
    }
    add_replacement_fix(checker, report, intrinsic, ty, scale)
}

/// Returns whether other code can replace the calls of the instance `ty` of `intrinsic`.
pub(super) fn add_replacement_fix(
    checker: &Checker,
    report: &Report,
    intrinsic: Intrinsic,
    ty: &Type,
    scale: Scale,
) -> bool {
    let Some(replacement) = find_replacement(intrinsic.name()) else { return false };
    let (version, safety) = (checker.version(), super::get_migration_safety(checker));
    let rename = |target: Target, caveat: &str| {
        let Some(new_name) = &target.name else { return };
        report.fix(Safety::Unsafe, format_args!("Call @{new_name}, which {caveat}"), |editor| {
            rewrite_calls(editor, Some(&target), ty, scale, |_, _, _| Some(()))
        });
    };
    match replacement {
        Replacement::Instructions(lines) => {
            report.fix(safety, "Expand the calls to instructions", |editor| {
                rewrite_calls(editor, None, ty, scale, |editor, body, call| {
                    expand(editor, body, call, lines)
                })
            });
        }
        Replacement::Nothing => {
            report.fix(Safety::Unsafe, "Delete the calls", |editor| {
                rewrite_calls(editor, None, ty, scale, |editor, body, call| {
                    editor.remove_instruction(body, call.instruction, None)
                })
            });
        }
        Replacement::Approximation(older, inputs) => {
            let Some(older) = Intrinsic::lookup(older.as_bytes(), version) else { return false };
            rename(
                (&older.infer(b"", std::slice::from_ref(ty))).into(),
                &format!("can differ on {inputs}"),
            );
        }
        Replacement::LibraryCall => {
            let Some(function) = FunctionType::of(ty) else { return false };
            let takes_c_types =
                function.parameters.iter().all(|it| it.is_float() || *it == Type::I32);
            let name = format_library_name(intrinsic.name(), function.result);
            let name = name.filter(|_| takes_c_types).map(|name| Name::from(&*name));
            rename(Target { ty: ty.clone(), intrinsic: None, name }, "can set errno");
        }
        Replacement::LibraryCallWithOutput => {
            report.fix(Safety::Unsafe, "Call the C library", |editor| {
                call_with_output(editor, intrinsic, ty, scale)
            });
        }
        Replacement::Split(names) => {
            let title = format_args!("Call @{} and @{}", names[0], names[1]);
            report.fix(safety, title, |editor| split_calls(editor, names, ty, scale));
        }
    }
    true
}

fn apply_downgrade(
    editor: &mut Editor,
    downgrade: &Downgrade,
    ty: &Type,
    scale: Scale,
) -> Option<()> {
    let target = Target::from(&downgrade.instance);
    let Some(arguments) = &downgrade.arguments else {
        return rewrite::apply(editor, &target, scale, Choice::Reinterpret);
    };
    rewrite_calls(editor, Some(&target), ty, scale, |editor, _, call| {
        for &(index, filler) in &downgrade.dropped {
            filler.matches(call.arguments.get(index)?).then_some(())?;
        }
        let elements = arguments.iter().map(|argument| match *argument {
            OldArgument::Existing(index) => Some(Element::Kept(index)),
            OldArgument::False => Some(Element::New("i1 false".into())),
            OldArgument::WholeObject => Some(Element::New("i64 -1".into())),
            OldArgument::Alignment(index) => {
                let attributes = call.details.attributes.parameter(index);
                let bytes = match find_attribute(attributes, AttributeKind::Align) {
                    Some(align) => editor.delete_word(align.span).and(align.unsigned())?,
                    None => 1,
                };
                Some(Element::New(format!("i32 {bytes}")))
            }
        });
        let elements: Vec<_> = elements.collect::<Option<_>>()?;
        let spans = call.arguments.iter().map(Operand::full_span).collect_vec();
        editor.reshape_list(call.details.arguments_span, &spans, &elements)
    })
}

fn call_with_output(
    editor: &mut Editor,
    intrinsic: Intrinsic,
    ty: &Type,
    scale: Scale,
) -> Option<()> {
    let [value, output] = FunctionType::of(ty)?.result_fields()? else { return None };
    (output == value || output == Type::I32).then_some(())?;
    let name = Name::from(&*format_library_name(intrinsic.name(), value)?);
    declare_near(
        editor,
        &name,
        &Type::function(value.clone(), [value.clone(), Type::PTR], false),
        scale,
    )?;
    rewrite_calls(editor, None, ty, scale, |editor, body, call| {
        let slot = editor.fresh_local(body, "output");
        editor.insert_at_block_start(body, BlockId(0), format!("%{slot} = alloca {output}"))?;
        let first = format!("call {value} @{name}({{0}}, ptr %{slot})");
        expand_pair(
            editor,
            body,
            call,
            [(value.clone(), first), (output.clone(), format!("load {output}, ptr %{slot}"))],
        )
    })
}

fn split_calls(editor: &mut Editor, names: [&str; 2], ty: &Type, scale: Scale) -> Option<()> {
    let [value] = FunctionType::of(ty)?.parameters else { return None };
    let [Some(first), Some(second)] = names.map(|name| {
        let intrinsic = Intrinsic::lookup(name.as_bytes(), editor.view.version())?;
        let instance = intrinsic.instantiate(std::slice::from_ref(value))?;
        let callee = instance.name()?;
        declare_near(editor, &callee, &instance.ty, scale)?;
        Some((value.clone(), format!("call {value} @{callee}({{0}})")))
    }) else {
        return None;
    };
    rewrite_calls(editor, None, ty, scale, |editor, body, call| {
        expand_pair(editor, body, call, [first.clone(), second.clone()])
    })
}

/// Replaces a call that returns a struct of two fields. Each has a type and an instruction.
fn expand_pair(
    editor: &mut Editor,
    body: &Body,
    call: Call,
    fields: [(Type, String); 2],
) -> Option<()> {
    let [(first_type, first), (second_type, second)] = fields;
    let lines = [
        first,
        format!("insertvalue {{result}} poison, {first_type} {{previous}}, 0"),
        second,
        format!("insertvalue {{result}} {{line1}}, {second_type} {{previous}}, 1"),
    ];
    expand(editor, body, call, &lines)
}

/// Declares a function below the first caller, since the declaration of `scale` is deleted.
fn declare_near(editor: &mut Editor, name: &Name, ty: &Type, scale: Scale) -> Option<()> {
    let caller = match scale {
        Scale::Call(at) => at.global.span,
        Scale::Everywhere(callee) => match editor.callers(callee).first() {
            Some(caller) => editor.module.entity_at(caller.body.instructions.first()?.span)?.span,
            None => return Some(()),
        },
    };
    ensure_declared(editor, name, ty, caller)
}

/// Redirects the calls in `scale` to `target` and edits each with `rewrite_call`. Without a
/// target, the declaration is deleted. `None` if a call does not have the type `ty`.
fn rewrite_calls(
    editor: &mut Editor,
    target: Option<&Target>,
    ty: &Type,
    scale: Scale,
    rewrite_call: impl Fn(&mut Editor, &Body, Call) -> Option<()>,
) -> Option<()> {
    match scale {
        Scale::Call(at) => {
            let scope = at.scope();
            editor.reserve_job(at.call.instruction.span, "downgrade")?;
            if let Some(target) = target {
                let name = target.name.as_ref()?;
                ensure_declared(editor, name, &target.ty, scope.global.span)?;
                editor.replace(at.call.callee.span, format_args!("@{name}"))?;
            }
            rewrite_call(editor, scope.body, at.call)
        }
        Scale::Everywhere(name) => {
            let global = editor.view.global(name)?;
            editor.reserve_job(global.span, "downgrade")?;
            match target {
                Some(target) => rewrite::redeclare(editor, global, target)?,
                None => editor.delete_line(global.span)?,
            }
            for caller in editor.callers(name) {
                for call in caller.calls() {
                    (call.details.signature == ty).then_some(())?;
                    rewrite_call(editor, &caller.body, call)?;
                }
            }
            Some(())
        }
    }
}
