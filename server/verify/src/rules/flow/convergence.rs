//! Convergence control tokens.

use llvet_analysis::Flow;
use llvet_intrinsics::Intrinsic;
use llvet_ir::{
    AttributeKind, BlockId, Bundle, Call, Feature, Instruction, Span, Type, find_attribute,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Checker, Rule, Scope, Severity};

pub static CONVERGENCE: Rule = Rule {
    name: "convergence",
    severity: Severity::Error,
    summary: "Convergence control tokens are misused.",
    explanation: "Tokens come from the `llvm.experimental.convergence.*` intrinsics and go to \
        convergent calls in a `convergencectrl` bundle. Either all convergent calls of a function \
        have one or none has. Regions nest, and only the `loop` intrinsic at a cycle's header \
        may use a token from outside the cycle.",
    wrong: "declare void @g() convergent\n\ndefine void @f() convergent {\n  %t = call token @llvm.experimental.convergence.entry()\n  call void @g()\n  ret void\n}\n\ndeclare token @llvm.experimental.convergence.entry()\n",
    right: "declare void @g() convergent\n\ndefine void @f() convergent {\n  %t = call token @llvm.experimental.convergence.entry()\n  call void @g() [ \"convergencectrl\"(token %t) ]\n  ret void\n}\n\ndeclare token @llvm.experimental.convergence.entry()\n",
};

/// A call's use of a token.
struct Control<'a> {
    span: Span,
    source: &'a Instruction,
}

/// `entry`, `anchor` or `loop`, for a call that defines a convergence token.
fn maker(instruction: &Instruction) -> Option<&[u8]> {
    instruction.as_call()?.callee.global()?.bytes().strip_prefix(b"llvm.experimental.convergence.")
}

pub fn check_convergence(checker: &Checker, scope: &Scope, calls: &[(usize, Call)]) {
    if !checker.version().has(Feature::ConvergenceTokens) {
        return;
    }
    let is_control = |bundle: &Bundle| bundle.tag.value == *"convergencectrl";
    let calls = || calls.iter().map(|(_, call)| *call);
    let is_controlled = |call: Call| {
        (call.instruction.ty == Type::TOKEN && maker(call.instruction).is_some())
            || call.details.bundles.iter().any(is_control)
    };
    let Some(first_controlled) = calls().find(|&call| is_controlled(call)) else { return };
    let report = |span, message: &str| checker.report(&CONVERGENCE, span, message);
    let mut controls = FxHashMap::default();
    let mut last_convergent_block = None;
    for call in calls() {
        let (instruction, span) = (call.instruction, call.callee.span);
        let bundles =
            Vec::from_iter(call.details.bundles.iter().filter(|bundle| is_control(bundle)));
        match bundles[..] {
            [] => {}
            [bundle] => match call.bundle_operands(bundle) {
                [token] if token.local().is_some_and(|local| scope.body[local].ty != token.ty) => {}
                [token] => {
                    match scope.body.definition_of(token).filter(|source| maker(source).is_some()) {
                        Some(source) => drop(
                            controls.insert(instruction.span, Control { span: token.span, source }),
                        ),
                        None => {
                            _ = report(
                                token.span,
                                "expected a token from an 'llvm.experimental.convergence' intrinsic",
                            )
                        }
                    }
                }
                _ => _ = report(bundle.span, "a 'convergencectrl' bundle takes exactly one token"),
            },
            [_, second, ..] => {
                _ = report(second.span, "a call can have only one 'convergencectrl' bundle")
            }
        }
        let is_convergent = is_convergent(checker, call);
        let is_first = last_convergent_block != Some(instruction.block);
        let error = match maker(instruction) {
            Some(b"entry")
                if has_convergent(checker, scope.function.attributes.function()) == Some(false)
                    && !scope.function.is_broken =>
            {
                Some("this intrinsic needs a 'convergent' function")
            }
            Some(b"entry") if instruction.block != BlockId(0) => {
                Some("this intrinsic must be in the entry block")
            }
            Some(b"entry" | b"loop") if !is_first => {
                Some("this intrinsic must be the first convergent call of its block")
            }
            Some(b"entry" | b"anchor") if !bundles.is_empty() => {
                Some("this intrinsic takes no 'convergencectrl' bundle")
            }
            Some(b"loop") if bundles.is_empty() => {
                Some("this intrinsic needs a 'convergencectrl' bundle")
            }
            None if !bundles.is_empty()
                && is_convergent == Some(false)
                && checker.version().has(Feature::ConvergentTokenUsers) =>
            {
                Some("only a convergent call can take a convergence token")
            }
            _ => None,
        };
        if let Some(error) = error {
            report(span, error);
        } else if is_convergent == Some(true) && !is_controlled(call) {
            report(span, "this convergent call needs a 'convergencectrl' bundle, as its function uses tokens")
                .related(first_controlled.callee.span, "a token is used here");
        }
        if is_convergent == Some(true) {
            last_convergent_block = Some(instruction.block);
        }
    }
    check_regions(checker, scope, &controls);
}

fn has_convergent(checker: &Checker, attributes: &[llvet_ir::Attribute]) -> Option<bool> {
    let attribute = find_attribute(checker.view.with_groups(attributes), AttributeKind::Convergent);
    (attribute.is_some() || !checker.lacks_group(attributes)).then_some(attribute.is_some())
}

/// `None` if the callee or an attribute group is undefined or malformed.
fn is_convergent(checker: &Checker, call: Call) -> Option<bool> {
    if has_convergent(checker, call.details.attributes.function())? {
        return Some(true);
    }
    let Some(name) = call.callee.global() else { return Some(false) };
    if let Some(intrinsic) = Intrinsic::lookup(name.bytes(), checker.view) {
        return Some(intrinsic.attributes().function().any(|attribute| attribute == "convergent"));
    }
    let callee = checker.view.global(name).filter(|callee| !callee.is_broken())?;
    callee.function().map_or(Some(false), |it| has_convergent(checker, it.attributes.function()))
}

/// Walks the blocks with the stack of tokens whose regions are still open.
fn check_regions(checker: &Checker, scope: &Scope, controls: &FxHashMap<Span, Control>) {
    let flow = scope.flow();
    let mut open_at: FxHashMap<BlockId, Vec<&Instruction>> = FxHashMap::default();
    let mut hearts = FxHashSet::default();
    for block in flow.reverse_postorder() {
        let mut open = open_at.remove(&block).unwrap_or_default();
        for instruction in scope.body.instructions_of(block) {
            if let Some(control) = controls
                .get(&instruction.span)
                .filter(|control| flow.dominates(control.source.block, block))
            {
                let depth = open.iter().rposition(|token| token.span == control.source.span);
                let error = match depth {
                    None => Some("this token's region has ended, as an outer token was used since"),
                    Some(_) => {
                        find_cycle_error(flow, instruction, control.source.block, &mut hearts)
                    }
                };
                open.truncate(depth.map_or(open.len(), |depth| depth + 1));
                if let Some(error) = error {
                    checker
                        .report(&CONVERGENCE, control.span, error)
                        .related(control.source.opcode_span(), "the token is made here");
                }
            }
            open.extend(maker(instruction).map(|_| instruction));
        }
        for &next in flow.successors(block) {
            let dominating = || {
                open.iter().copied().take_while(|token| flow.dominates(token.block, next)).collect()
            };
            open_at
                .entry(next)
                .or_insert_with(dominating)
                .retain(|token| open.iter().any(|other| other.span == token.span));
        }
    }
}

/// The error, if any, for a use in a cycle that excludes `outside`, the block that defines the
/// token.
fn find_cycle_error(
    flow: &Flow,
    user: &Instruction,
    outside: BlockId,
    hearts: &mut FxHashSet<BlockId>,
) -> Option<&'static str> {
    let reach = |edges: fn(&Flow, BlockId) -> &[BlockId]| {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![user.block]);
        while let Some(block) = pending.pop() {
            let inside = edges(flow, block)
                .iter()
                .filter(|&&next| next != outside && flow.dominates(outside, next));
            pending.extend(inside.filter(|&&next| seen.insert(next)));
        }
        seen
    };
    let cycle = &reach(Flow::successors) & &reach(Flow::predecessors);
    if user.block == outside || !cycle.contains(&user.block) {
        None
    } else if maker(user) != Some(b"loop") {
        Some(
            "in a cycle, only 'llvm.experimental.convergence.loop' can use a token from outside it",
        )
    } else if !cycle.iter().all(|&block| flow.dominates(user.block, block)) {
        Some("a token from outside a cycle must be used in the block that dominates the cycle")
    } else if !hearts.insert(user.block) {
        Some("a cycle can use only one token from outside it")
    } else {
        None
    }
}
