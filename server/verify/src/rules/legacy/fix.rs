//! Fixes that apply LLVM's auto-upgrade of a legacy form to the source.

mod markers;

use itertools::Itertools;
use llvet_edit::{Editor, Element};
use llvet_intrinsics::legacy::{Change, Source, Step, Upgrade, sources};
use llvet_intrinsics::{FunctionType, Intrinsic};
use llvet_ir::{AttributeKind, Body, Call, Name, Opcode, Operand, Span, Value, find_attribute};

use self::markers::Kept;
use super::{expand, upgrade_of};
use crate::rules::intrinsics::ensure_declared;
use crate::rules::intrinsics::rewrite::{self, Choice, Scale, Target};
use crate::rules::pointer_casts::without_casts;

pub fn upgrade(editor: &mut Editor, name: &Name, upgrade: &Upgrade, scale: Scale) -> Option<()> {
    let kept = Kept::after(name, upgrade, editor.view.version());
    for_each_call(editor, scale, |editor, call| kept.drop_others(editor, call));
    let target = upgrade.instance().as_ref().map(Target::from);
    if upgrade.change == Change::Retyped {
        return rewrite::apply(editor, &target?, scale, Choice::Reinterpret);
    }
    let target = target.filter(|_| upgrade.change != Change::Splice);
    match scale {
        Scale::Call(at) => {
            let (scope, call) = (at.scope(), at.call);
            if let Some(target) = &target {
                call_instead(editor, call, target, scope.global.span)?;
            }
            upgrade_call(editor, scope.body, call, upgrade, target.as_ref(), scope.global.span)
        }
        Scale::Everywhere(_) => {
            let global = editor.view.global(name)?;
            match &target {
                Some(target) => rewrite::redeclare(editor, global, target)?,
                None => editor.delete_line(global.span)?,
            }
            for caller in editor.callers(name) {
                let body = &caller.body;
                let caller_span = editor.module.entity_at(body.locals.first()?.span)?.span;
                let is_current = |call: &Call| {
                    target.as_ref().is_some_and(|target| {
                        target.ty == call.details.signature && upgrade.change != Change::Call(&[])
                    })
                };
                for call in caller.calls().filter(|call| !is_current(call)) {
                    let own = upgrade_of(&editor.view, name, &call.details.signature)
                        .filter(|own| own.ty == upgrade.ty)?;
                    upgrade_call(editor, body, call, &own, target.as_ref(), caller_span)?;
                }
            }
            Some(())
        }
    }
}

fn for_each_call(editor: &mut Editor, scale: Scale, mut visit: impl FnMut(&mut Editor, Call)) {
    match scale {
        Scale::Call(at) => visit(editor, at.call),
        Scale::Everywhere(name) => {
            for caller in editor.callers(name) {
                caller.calls().for_each(|call| visit(editor, call));
            }
        }
    }
}

/// Makes an intrinsic return a literal struct, from which the named one is then built.
pub fn upgrade_struct_result(editor: &mut Editor, target: &Target, scale: Scale) -> Option<()> {
    let kept = Kept::after_struct_result(editor.view.version());
    for_each_call(editor, scale, |editor, call| kept.drop_others(editor, call));
    rewrite::apply(editor, target, scale, Choice::Reinterpret)
}

/// Drops from the calls of `name` what LLVM drops when it corrects the suffix of that name.
pub fn drop_remangled_markers(editor: &mut Editor, name: &Name, intrinsic: Intrinsic) {
    let kept = Kept::after_remangling(intrinsic, editor.view.version());
    for_each_call(editor, Scale::Everywhere(name), |editor, call| kept.drop_others(editor, call));
}

/// Whether LLVM's auto-upgrade writes something else than [`upgrade`]: it folds instructions on
/// constants, and moves the callee to the program address space.
pub fn differs_from_llvm(editor: &mut Editor, upgrade: &Upgrade, scale: Scale) -> bool {
    let accesses_memory =
        |line: &str| ["store", "atomicrmw", "cmpxchg"].iter().any(|it| line.starts_with(it));
    let can_fold =
        matches!(upgrade.change, Change::Instructions([first, ..]) if !accesses_memory(first));
    let mut differs = false;
    for_each_call(editor, scale, |editor, call| {
        let program_space = editor.view.data_layout().program_space;
        differs |= can_fold && call.arguments.iter().all(Operand::is_constant)
            || call.instruction.details().address_space.is_some_and(|it| *it != program_space);
    });
    differs
}

/// Redirects one call, and declares its new callee after `caller` if need be.
fn call_instead(editor: &mut Editor, call: Call, target: &Target, caller: Span) -> Option<()> {
    let name = target.name.as_ref()?;
    if call.callee.global() != Some(name) {
        ensure_declared(editor, name, &target.ty, caller)?;
    }
    editor.replace(call.callee.span, format_args!("@{name}"))
}

fn upgrade_call(
    editor: &mut Editor,
    body: &Body,
    call: Call,
    upgrade: &Upgrade,
    target: Option<&Target>,
    caller: Span,
) -> Option<()> {
    match upgrade.change {
        Change::Call(steps) => {
            let target = target?;
            let expected = FunctionType::of(&target.ty)?;
            (FunctionType::of(&upgrade.ty)?.parameters == expected.parameters).then_some(())?;
            if upgrade.successor?.name().starts_with("llvm.lifetime.")
                && !keep_marker(editor, body, call)?
            {
                return editor.remove_instruction(body, call.instruction, None);
            }
            reshape(editor, call, steps, target)?;
            rewrite::results::rewrite(editor, body, call, target, Choice::Reinterpret)
        }
        Change::Instructions(lines) => expand(editor, body, call, lines),
        Change::Splice => split_splice(editor, call, upgrade, caller),
        Change::Deleted => editor.remove_instruction(body, call.instruction, None),
        Change::Retyped | Change::Expanded(_) | Change::DebugRecord => None,
    }
}

fn reshape(editor: &mut Editor, call: Call, steps: &[Step], target: &Target) -> Option<()> {
    for step in steps {
        if let &Step::DropZero(argument) = step {
            (call.arguments.get(argument)?.unsigned()? == 0).then_some(())?;
        }
        if let &Step::Align { argument, pointers } = step {
            let bytes = match call.arguments.get(argument)?.unsigned()? {
                0 => get_implied_alignment(editor, call, target)?,
                bytes => bytes,
            };
            if bytes != 0 {
                bytes.is_power_of_two().then_some(())?;
                pointers.iter().try_for_each(|&pointer| align(editor, call, pointer, bytes))?;
            }
        }
    }
    let mut last = None;
    let elements = sources(steps, call.arguments.len()).into_iter().map(|source| match source {
        Source::Old(position) if last.replace(position) != Some(position) => {
            Element::Kept(position)
        }
        Source::Old(position) => {
            let argument = &call.arguments[position];
            Element::New(format!("{} {}", argument.ty, editor.view.text(argument.span)))
        }
        Source::Filler(filler) => Element::New(format!("{} {}", filler.ty(), filler.text())),
    });
    let (elements, spans) =
        (elements.collect_vec(), call.arguments.iter().map(Operand::full_span).collect_vec());
    editor.reshape_list(call.details.arguments_span, &spans, &elements)
}

/// What an alignment argument of 0 means: the ABI alignment of an element in a gather or scatter,
/// and 0 (unknown) in the memory intrinsics.
fn get_implied_alignment(editor: &Editor, call: Call, target: &Target) -> Option<u128> {
    let accessed = match target.intrinsic?.name() {
        "llvm.masked.gather" => &call.instruction.ty,
        "llvm.masked.scatter" => &call.arguments.first()?.ty,
        // LLVM aborts on these.
        "llvm.masked.load" | "llvm.masked.store" => return None,
        _ => return Some(0),
    };
    Some(editor.view.layout(accessed.scalar())?.alignment.into())
}

fn align(editor: &mut Editor, call: Call, pointer: usize, bytes: u128) -> Option<()> {
    match find_attribute(call.details.attributes.parameter(pointer), AttributeKind::Align) {
        Some(existing) => editor.replace(existing.span, format_args!("align {bytes}")),
        None => editor.replace(
            call.arguments.get(pointer)?.type_span.after(),
            format_args!(" align {bytes}"),
        ),
    }
}

/// A lifetime marker moves to the `alloca` under its pointer. False if there is none.
fn keep_marker(editor: &mut Editor, body: &Body, call: Call) -> Option<bool> {
    let pointer = call.arguments.get(1)?;
    let slot = without_casts(body, pointer)?;
    if body.definition_of(slot).is_none_or(|definition| definition.opcode != Opcode::Alloca) {
        return Some(matches!(pointer.value, Value::Poison));
    }
    (slot.ty == pointer.ty).then_some(())?;
    editor.replace_bytes(pointer.span, editor.module.text(slot.span))?;
    Some(true)
}

fn split_splice(editor: &mut Editor, call: Call, upgrade: &Upgrade, caller: Span) -> Option<()> {
    let offset = call.arguments.get(2).filter(|_| upgrade.fits)?;
    let lanes = offset.signed()?;
    let name: &[u8] =
        if lanes < 0 { b"llvm.vector.splice.right" } else { b"llvm.vector.splice.left" };
    let instance = Intrinsic::lookup(name, editor.view.version())?
        .infer(b"", std::slice::from_ref(&upgrade.ty));
    editor.replace(offset.span, lanes.abs())?;
    call_instead(editor, call, &Target::from(&instance), caller)
}
