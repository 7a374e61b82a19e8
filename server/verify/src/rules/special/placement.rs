//! Intrinsics that are valid only in certain functions, or at certain positions in them.

use llvet_ir::{BlockId, CallingConvention, Entity, Instruction, Opcode, Span, Type};

use super::{IntrinsicCall, Row, since};
use crate::rules::flow::leader;
use crate::{Checker, Facts, Rule, Safety, Severity};

pub static INTRINSIC_PLACEMENT: Rule = Rule {
    name: "intrinsic-placement",
    severity: Severity::Error,
    summary: "An intrinsic is called in a function, or at a position, where it cannot work.",
    explanation: "`llvm.va_start` needs a variadic function and the garbage-collection intrinsics \
        one with a `gc` name. `llvm.localescape` comes once, in the entry block, and \
        `llvm.experimental.deoptimize` just before the `ret` of its result. In a Windows \
        exception handler, intrinsics that become calls need a `\"funclet\"` bundle.",
    wrong: "declare void @llvm.va_start.p0(ptr)\n\ndefine void @f(ptr %list) {\n  \
        call void @llvm.va_start.p0(ptr %list)\n  ret void\n}\n",
    right: "declare void @llvm.va_start.p0(ptr)\n\ndefine void @f(ptr %list, ...) {\n  \
        call void @llvm.va_start.p0(ptr %list)\n  ret void\n}\n",
};

/// The personalities whose handlers are funclets.
const SCOPED_PERSONALITIES: [&str; 6] = [
    "_except_handler3",
    "_except_handler4",
    "__C_specific_handler",
    "__CxxFrameHandler3",
    "ProcessCLRException",
    "__gxx_wasm_personality_v0",
];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(19, "va_start", |context| {
        let holds = context.scope.function.ellipsis.is_some();
        context.caller(holds, "needs a function whose parameters end in '...'")
    }),
    since(15, "gcroot gcread gcwrite experimental.gc.statepoint experimental.gc.result", |context| {
        let holds = context.scope.global.qualifiers.rare().gc.is_some();
        context.caller(holds, "needs a function that names its garbage collector, with 'gc \"name\"'")
    }),
    since(15, "localescape", check_escape),
    since(15, "experimental.deoptimize", check_deoptimize),
    since(17, "callbr.landingpad", check_landing),
    since(17, "objc.autorelease objc.autoreleasePoolPop objc.autoreleasePoolPush \
               objc.autoreleaseReturnValue objc.copyWeak objc.destroyWeak objc.initWeak \
               objc.loadWeak objc.loadWeakRetained objc.moveWeak objc.release objc.retain \
               objc.retainAutorelease objc.retainAutoreleaseReturnValue \
               objc.retainAutoreleasedReturnValue objc.retainBlock objc.storeStrong objc.storeWeak \
               objc.unsafeClaimAutoreleasedReturnValue objc.retainedObject objc.unretainedObject \
               objc.unretainedPointer objc.retain.autorelease objc.sync.enter objc.sync.exit",
        check_funclet_bundle),
];

impl IntrinsicCall<'_> {
    pub fn require_placement(&self, holds: bool, rest: impl std::fmt::Display) -> Option<()> {
        self.require(holds, &INTRINSIC_PLACEMENT, self.call.callee.span, rest)
    }

    /// Reports the call, with a label at the calling function's header, unless `holds`.
    pub fn caller(&self, holds: bool, rest: impl std::fmt::Display) -> Option<()> {
        if !holds && !self.scope.function.is_broken {
            let report = self.report(&INTRINSIC_PLACEMENT, self.call.callee.span, rest);
            report.related(self.scope.global.name_span, "it is called in this function");
        }
        holds.then_some(())
    }
}

fn check_escape(context: &IntrinsicCall) -> Option<()> {
    let is_in_entry = context.block() == BlockId(0) || context.body.has_uncertain_flow;
    context.require_placement(is_in_entry, "must be in the entry block")?;
    let span = context.call.callee.span;
    let first = *context.shared.first_escape.get_or_init(|| span);
    if first != span {
        let rest = "can be called only once in a function; pass all the slots to one call";
        context.report(&INTRINSIC_PLACEMENT, span, rest).related(first, "the first call");
    }
    None
}

fn check_deoptimize(context: &IntrinsicCall) -> Option<()> {
    let (result, returned) = (context.result(), context.scope.result_type());
    let expected = format_args!("the result type of the function that it leaves, '{returned}'");
    context.expect(result, result.agrees(returned), expected)?;
    let returns_it = context.next()??.opcode == Opcode::Ret && {
        let value = context.next()??.operands.first().filter(|value| !value.is_unknown());
        *result == Type::VOID || value?.local() == context.call.instruction.result
    };
    context.require_placement(returns_it, "must be followed at once by a 'ret' of its result")
}

fn check_landing(context: &IntrinsicCall) -> Option<()> {
    let jump = context.definition_by(&context.arguments[0], Opcode::CallBr);
    context.needs(&context.arguments[0], jump.is_some(), "the result of a 'callbr'")?;
    if context.body.has_uncertain_flow {
        return None;
    }
    let mut indirect = jump?.destinations().skip(1);
    let is_target = indirect.any(|target| context.body.block_of(target) == Some(context.block()));
    context.require_placement(is_target, "must be in an indirect destination of its 'callbr'")?;
    let is_only_way = context.only_predecessor(context.block()).is_some();
    context.require_placement(is_only_way, "must be in a block that only its 'callbr' leads to")?;
    context.require_placement(
        context.is_first_in_block(),
        "must be the first instruction of its block",
    )
}

fn check_funclet_bundle(context: &IntrinsicCall) -> Option<()> {
    let personality = context.without_casts(context.scope.function.personality.as_deref()?)?;
    let name = context.global(personality)??.name.bytes();
    let name = name.strip_prefix(b"#").unwrap_or(name);
    let is_scoped = SCOPED_PERSONALITIES.iter().any(|candidate| candidate.as_bytes() == name);
    if !is_scoped
        || context.body.has_uncertain_flow
        || context.bundles(context.call, "funclet").next().is_some()
    {
        return None;
    }
    let pads = context.shared.funclet_pads.get_or_init(|| funclet_pads(context));
    let pad = leader(context.view, context.body, pads[context.block().index()]?)?;
    let rest =
        "becomes a call, so inside a funclet it needs a \"funclet\" bundle with the pad's token";
    let report = context.report(&INTRINSIC_PLACEMENT, context.call.callee.span, rest);
    report.related(pad.opcode_span(), "the funclet starts here");
    let token = &context.body[pad.result?].name;
    let bundle = format!("\"funclet\"(token %{token})");
    report.fix(Safety::Safe, format_args!("Add '{bundle}'"), |editor| {
        let details = context.call.details;
        match details.bundles.last() {
            Some(last) => editor.replace(last.span.after(), format_args!(", {bundle}")),
            None => {
                let last = details.attributes.function().last().map(|attribute| attribute.span);
                editor.replace(
                    last.unwrap_or(details.arguments_span).after(),
                    format_args!(" [ {bundle} ]"),
                )
            }
        }
    });
    None
}

/// For each block, the block whose `catchpad` or `cleanuppad` starts a funclet that it runs in.
fn funclet_pads(context: &IntrinsicCall) -> Vec<Option<BlockId>> {
    let mut pads = vec![None; context.body.blocks.len()];
    // A block is visited at most twice: outside any funclet, and inside one.
    let mut visited = vec![[false; 2]; pads.len()];
    let mut pending = vec![(BlockId(0), None)];
    while let Some((block, inherited)) = pending.pop() {
        let pad = match leader(context.view, context.body, block).map(|first| first.opcode) {
            Some(Opcode::CatchPad | Opcode::CleanupPad) => Some(block),
            Some(Opcode::CatchSwitch | Opcode::LandingPad) => None,
            _ => inherited,
        };
        if std::mem::replace(&mut visited[block.index()][usize::from(pad.is_some())], true) {
            continue;
        }
        pads[block.index()] = pad.or(pads[block.index()]);
        let onward = match context.body.terminator(block) {
            Some(leave) if leave.opcode == Opcode::CatchRet => enclosing_pad(context, leave),
            _ => pad,
        };
        pending.extend(context.scope.flow().successors(block).iter().map(|&next| (next, onward)));
    }
    pads
}

/// Where a `catchret` returns to: the parent of the `catchswitch` of its `catchpad`.
fn enclosing_pad(context: &IntrinsicCall, leave: &Instruction) -> Option<BlockId> {
    let parent = |child: &Instruction| context.body.definition_of(child.operands.first()?);
    Some(parent(parent(parent(leave)?)?)?.block)
}

struct DeoptimizeDeclaration(CallingConvention, Span);

pub(super) fn record_deoptimize(checker: &Checker, entity: &Entity) {
    let Some(global) = entity.global() else { return };
    if let Some(function) = global.function().filter(|function| !function.is_broken)
        && global.name.bytes().starts_with(b"llvm.experimental.deoptimize.")
    {
        let convention = function.calling_convention();
        checker.record(DeoptimizeDeclaration(convention, global.name_span));
    }
}

pub(super) fn check_deoptimize_conventions(checker: &Checker, facts: &Facts) {
    let mut declarations = facts.of::<DeoptimizeDeclaration>();
    let Some(DeoptimizeDeclaration(expected, first)) = declarations.next() else { return };
    for DeoptimizeDeclaration(found, span) in declarations.filter(|other| other.0 != *expected) {
        let message = format_args!(
            "all declarations of 'llvm.experimental.deoptimize' share one calling convention, \
             but this has '{found}' and the first has '{expected}'"
        );
        checker
            .report(&INTRINSIC_PLACEMENT, *span, message)
            .related(*first, "the first declaration");
    }
}
