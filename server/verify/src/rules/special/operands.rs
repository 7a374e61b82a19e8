//! Arguments that must be a certain kind of value: a stack slot, a function, a pad.

use llvet_ir::{BlockId, Flag, Global, Opcode, Operand, TypeKind, Value};

use super::constants::INTRINSIC_CONSTANT;
use super::context::call_of;
use super::{IntrinsicCall, Row, since};
use crate::{Rule, Safety, Severity};

pub static INTRINSIC_OPERAND: Rule = Rule {
    name: "intrinsic-operand",
    severity: Severity::Error,
    summary: "An argument of an intrinsic is not the kind of value that it works on.",
    explanation: "Some intrinsics describe an object instead of computing with it, so the \
        argument must name the object itself: an `alloca` for `llvm.lifetime.start`, a \
        thread-local global for `llvm.threadlocal.address`, a function for `llvm.init.trampoline`.",
    wrong: "declare void @llvm.lifetime.start.p0(ptr)\n\ndefine void @f(ptr %p) {\n  \
        call void @llvm.lifetime.start.p0(ptr %p)\n  ret void\n}\n",
    right: "declare void @llvm.lifetime.start.p0(ptr)\n\ndefine void @f() {\n  \
        %p = alloca i32\n  call void @llvm.lifetime.start.p0(ptr %p)\n  ret void\n}\n",
};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(22, "lifetime.start lifetime.end", check_lifetime),
    since(15, "gcroot", check_root),
    since(15, "localrecover", check_recovery),
    since(15, "localescape", |context| {
        let escaped = context.arguments.iter().filter(|argument| !is_null(argument));
        escaped.for_each(|argument| _ = check_static_slot(context, argument));
        None
    }),
    since(15, "stackprotector", |context| {
        let slot = context.definition_by(context.without_casts(&context.arguments[1])?, Opcode::Alloca);
        context.needs(&context.arguments[1], slot.is_some(), "an 'alloca' to keep the guard in")
    }),
    since(15, "init.trampoline", |context| {
        let target = context.global(context.without_casts(&context.arguments[1])?)?;
        context.needs(&context.arguments[1], target.and_then(Global::function).is_some(), "a function")
    }),
    since(19, "threadlocal.address", |context| {
        let global = context.global(&context.arguments[0])?;
        let holds = global.is_some_and(|global| global.qualifiers.rare().thread_local.is_some());
        context.needs(&context.arguments[0], holds, "a 'thread_local' global")
    }),
    since(15, "eh.exceptioncode eh.exceptionpointer", |context| {
        let pad = context.definition_by(&context.arguments[0], Opcode::CatchPad);
        context.needs(&context.arguments[0], pad.is_some(), "the token of a 'catchpad'")
    }),
];

impl IntrinsicCall<'_> {
    pub fn needs(
        &self,
        operand: &Operand,
        holds: bool,
        expected: impl std::fmt::Display,
    ) -> Option<()> {
        if holds {
            return Some(());
        }
        let report = self.report(
            &INTRINSIC_OPERAND,
            operand.span,
            format_args!("needs {expected}, but this is '{}'", self.view.text(operand.span)),
        );
        let global = self.global(operand).flatten().map(|global| global.name_span);
        if let Some(definition) = operand.local().map(|local| self.body[local].span).or(global) {
            report.related(definition, "defined here");
        }
        None
    }
}

pub(super) fn is_null(operand: &Operand) -> bool {
    operand.ty.is_pointer() && matches!(operand.value, Value::Null | Value::Zero)
}

pub(super) fn check_tile_constants(context: &IntrinsicCall) {
    let tiles = context.arguments.iter().filter(|argument| *argument.ty.kind() == TypeKind::X86Amx);
    tiles.for_each(|tile| {
        _ = context.needs(tile, !tile.is_constant(), "a tile that is not a constant")
    });
}

fn check_lifetime(context: &IntrinsicCall) -> Option<()> {
    // LLVM drops a marker of the old form if it is not on a stack slot.
    let pointer = context.arguments.first().filter(|_| !context.is_legacy)?;
    let definition = context.body.definition_of(pointer);
    if matches!(pointer.value, Value::Poison)
        || definition.and_then(|it| call_of(it, "llvm.structured.alloca")).is_some()
        || context.definition_by(pointer, Opcode::Alloca).is_some()
    {
        return None;
    }
    let rest = "marks only the result of an 'alloca' itself, or 'poison'";
    let report = context.report(&INTRINSIC_OPERAND, pointer.span, rest);
    let slot = context.without_casts(pointer)?;
    if context.definition_by(slot, Opcode::Alloca).is_some() && slot.ty == pointer.ty {
        let name = context.view.text(slot.span);
        report.fix(Safety::Safe, format_args!("Mark '{name}' itself"), |editor| {
            editor.replace_bytes(pointer.span, name.to_vec())
        });
    }
    report.fix(Safety::Unsafe, "Remove the marker", |editor| {
        editor.delete_line(context.call.instruction.span)
    });
    None
}

fn check_root(context: &IntrinsicCall) -> Option<()> {
    let (root, description) = (&context.arguments[0], &context.arguments[1]);
    let slot = context.definition_by(context.without_casts(root)?, Opcode::Alloca);
    context.needs(root, slot.is_some(), "an 'alloca'")?;
    context.needs(description, description.is_constant(), "a constant")?;
    let held = slot?.explicit_type()?;
    let expected = format_args!(
        "a constant other than 'null', to describe a root that holds '{}'",
        held.value
    );
    context.needs(
        description,
        held.is_pointer() || held.is_unknown() || !is_null(description),
        expected,
    )
}

fn check_static_slot(context: &IntrinsicCall, argument: &Operand) -> Option<()> {
    let slot = context.definition_by(context.without_casts(argument)?, Opcode::Alloca);
    let is_static = slot.is_some_and(|slot| {
        let has_fixed_size = slot.operands.iter().all(|count| count.signed().is_some());
        slot.block == BlockId(0) && has_fixed_size && slot.flag(Flag::Inalloca).is_none()
    });
    context.needs(argument, is_static, "an 'alloca' of constant size in the entry block")
}

fn check_recovery(context: &IntrinsicCall) -> Option<()> {
    let argument = &context.arguments[0];
    let parent = context.global(context.without_casts(argument)?)?;
    let body = parent.and_then(|parent| context.view.body(parent));
    context.needs(argument, body.is_some(), "a function that is defined in this module")?;
    let body = body.filter(|body| !body.has_uncertain_flow)?;
    let escape =
        body.instructions.iter().find_map(|instruction| call_of(instruction, "llvm.localescape"));
    let (count, index) = (escape.map_or(0, |escape| escape.arguments.len()), context.unsigned(2)?);
    let name = &parent?.name;
    let rest = format_args!(
        "asks for slot {index}, but '@{name}' passes only {count} to 'llvm.localescape'"
    );
    // LLVM keeps the index plus one in 32 bits, so the largest wraps around.
    let holds = index < count as u128 || index == u32::MAX.into();
    context.require(holds, &INTRINSIC_CONSTANT, context.arguments[2].span, rest)
}
