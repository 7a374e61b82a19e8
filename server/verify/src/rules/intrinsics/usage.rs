//! The valid uses of an intrinsic: declarations, calls, and few others.

use itertools::Itertools;
use llvet_edit::Editor;
use llvet_intrinsics::legacy::Change;
use llvet_intrinsics::{FunctionType, Intrinsic};
use llvet_ir::{Body, Call, Feature, Global, Name, Opcode, Operand, Span, Type, Value, Version};
use llvet_syntax::Kind;

use super::{Resolution, is_intrinsic_declaration, resolve};
use crate::{CallScope, Checker, Rule, Safety, Severity};

pub static DEFINITION: Rule = Rule {
    name: "intrinsic-definition",
    severity: Severity::Error,
    summary: "A function whose name starts with `llvm.` has a body.",
    explanation: "These names are reserved for intrinsics, which LLVM implements itself. Give the \
        function another name, or make it a declaration.",
    wrong: "define void @llvm.trap() {\n  unreachable\n}\n",
    right: "define void @trap() {\n  unreachable\n}\n",
};

pub static USE: Rule = Rule {
    name: "intrinsic-use",
    severity: Severity::Error,
    summary: "An intrinsic is used other than as the callee of a plain call.",
    explanation: "An intrinsic has no address; pass a function that calls it instead. Only the few \
        that can unwind may be the callee of an `invoke`.",
    wrong: "declare void @llvm.trap()\n@handler = global ptr @llvm.trap\n",
    right: "declare void @abort()\n@handler = global ptr @abort\n",
};

/// The intrinsics that an `invoke` may call, each with the first version that allows it.
const INVOKABLE: &[(&str, Version)] = &[
    ("llvm.coro.await.suspend.bool", Version::OLDEST),
    ("llvm.coro.await.suspend.handle", Version::OLDEST),
    ("llvm.coro.await.suspend.void", Version::OLDEST),
    ("llvm.coro.destroy", Version::OLDEST),
    ("llvm.coro.resume", Version::OLDEST),
    ("llvm.donothing", Version::OLDEST),
    ("llvm.experimental.gc.statepoint", Version::OLDEST),
    ("llvm.experimental.patchpoint", Version::OLDEST),
    ("llvm.experimental.patchpoint.i64", Version::OLDEST),
    ("llvm.experimental.patchpoint.void", Version::OLDEST),
    ("llvm.fake.use", Version::of(20)),
    ("llvm.seh.scope.begin", Version::OLDEST),
    ("llvm.seh.scope.end", Version::OLDEST),
    ("llvm.seh.try.begin", Version::OLDEST),
    ("llvm.seh.try.end", Version::OLDEST),
    ("llvm.wasm.rethrow", Version::OLDEST),
    ("llvm.wasm.throw", Version::of(21)),
];

pub fn report_definition(checker: &Checker, global: &Global) {
    let name = &global.name;
    let message =
        format_args!("@{name} has a body, but names that start with 'llvm.' can only be declared");
    let report = checker.report(&DEFINITION, global.name_span, message);
    // LLVM deletes a function that it upgrades, with its body.
    if let Resolution::Legacy(upgrade) = resolve(checker.view, name, &global.value_type)
        && upgrade.change != Change::DebugRecord
    {
        report.severity(Severity::Warning);
    }
    // Calls may have been intended for the real intrinsic, which they would no longer reach.
    report.fix(Safety::Unsafe, "Rename the function out of the 'llvm.' namespace", |editor| {
        let fresh = editor.fresh_global(&without_prefix(name));
        editor.replace(global.name_span, format_args!("@{fresh}"))?;
        editor.redirect_uses(name, &fresh)
    });
}

fn without_prefix(name: &Name) -> String {
    let stem = String::from_utf8_lossy(name.bytes());
    Some(stem.trim_start_matches("llvm."))
        .filter(|stem| !stem.is_empty())
        .unwrap_or("function")
        .into()
}

pub fn check_opcode(checker: &Checker, at: &CallScope, name: &Name) {
    let call = at.call;
    let (opcode, version) = (call.instruction.opcode, checker.version());
    let base = || Intrinsic::lookup(name.bytes(), checker.view).map(Intrinsic::name);
    // Which intrinsics a fork's verifier lets `invoke` call is not in their definitions.
    let is_custom_and_throws = || {
        Intrinsic::lookup(name.bytes(), checker.view).is_some_and(|intrinsic| {
            intrinsic.has_custom_signature(version)
                && !intrinsic.attributes().function().contains(&"nounwind")
        })
    };
    let is_allowed = match opcode {
        Opcode::Invoke => {
            let base = base();
            is_custom_and_throws()
                || INVOKABLE
                    .iter()
                    .any(|&(candidate, since)| base == Some(candidate) && version >= since)
        }
        Opcode::CallBr => {
            version.has(Feature::CallBrOfIntrinsics) && base() == Some("llvm.amdgcn.kill")
        }
        _ => true,
    };
    if !is_allowed {
        let message = format_args!(
            "@{name} is the callee of '{opcode}', expected 'call': the intrinsic cannot leave its block"
        );
        let report = checker.report(&USE, call.instruction.opcode_span(), message);
        if opcode == Opcode::Invoke {
            report.fix(Safety::Unsafe, "Call it, and go on at the normal destination", |editor| {
                replace_invoke(editor, at.scope().body, call)
            });
        }
    }
}

fn replace_invoke(editor: &mut Editor, body: &Body, call: Call) -> Option<()> {
    let instruction = call.instruction;
    let (normal, unwind) = instruction.destinations().collect_tuple()?;
    let pad = body.instructions_of(body.block_of(unwind)?).first()?;
    (pad.opcode != Opcode::Phi).then_some(())?;
    let tokens = editor.tokens(call.details.arguments_span.to(normal.type_span.before()));
    let tokens = tokens.filter(|(kind, _)| *kind != Kind::Comment).map(|(_, span)| span);
    let [end_of_call, _to] = tokens.array_windows().last()?;
    editor.replace(instruction.opcode_span(), "call")?;
    editor.delete(end_of_call.after().to(unwind.span))?;
    let target = body.block_name(body.block_of(normal)?);
    editor.insert_line_after(instruction.span, format!("br label %{target}"))
}

/// Checks operand `index` of an instruction. `call` is that instruction, if it is a call.
pub fn check_operand(checker: &Checker, call: Option<Call>, index: usize, operand: &Operand) {
    // This bundle names the runtime function that is to follow the call.
    let is_attached = |call: Call| {
        let mut bundles = call.details.bundles.iter().filter(|it| it.operands.contains(&index));
        bundles.any(|bundle| bundle.tag.value == *"clang.arc.attachedcall")
    };
    if operand.global().is_none() || !call.is_some_and(|call| index == 0 || is_attached(call)) {
        check_constant(checker, operand);
    }
}

/// Metadata may refer to an intrinsic, so it is not traversed.
pub fn check_constant(checker: &Checker, operand: &Operand) {
    let (name, span) = match &operand.value {
        Value::Global(name) => (name, operand.span),
        Value::DsoLocalEquivalent(name) | Value::NoCfi(name) => (&name.value, name.span),
        _ => {
            return operand
                .inner_operands()
                .iter()
                .for_each(|inner| check_constant(checker, inner));
        }
    };
    if !name.is_reserved() {
        return;
    }
    crate::rules::globals::check_reserved_use(checker, name, span);
    if let Some(global) =
        checker.view.global(name).filter(|global| is_intrinsic_declaration(global))
    {
        let message = format_args!("@{name} is used as a value, but an intrinsic has no address");
        checker.report(&USE, span, message).related(global.name_span, "declared here").fix(
            Safety::Unsafe,
            "Use a function that calls the intrinsic",
            |editor| wrap(editor, global, span),
        );
    }
}

fn wrap(editor: &mut Editor, global: &Global, used: Span) -> Option<()> {
    let FunctionType { result, parameters, variadic } = FunctionType::of(&global.value_type.value)?;
    let intrinsic = Intrinsic::lookup(global.name.bytes(), &editor.view);
    let is_plain = |ty: &Type| ![Type::METADATA, Type::TOKEN].contains(ty);
    let can_forward = !variadic
        && is_plain(result)
        && parameters.iter().all(is_plain)
        && intrinsic.is_none_or(|intrinsic| intrinsic.attributes().immediates().is_empty());
    if !can_forward {
        return None;
    }
    let wrapper = editor.fresh_global(&format!("{}.wrapper", without_prefix(&global.name)));
    let list =
        parameters.iter().enumerate().map(|(index, ty)| format!("{ty} %a{index}")).join(", ");
    let (binding, value) = if result == Type::VOID { ("", "") } else { ("%result = ", " %result") };
    let name = &global.name;
    editor.replace(used, format_args!("@{wrapper}"))?;
    editor.insert_line_after(
        global.span,
        format!("\ndefine internal {result} @{wrapper}({list}) {{\n  {binding}call {result} @{name}({list})\n  ret {result}{value}\n}}"),
    )
}
