//! How unwind edges leave and enter nested funclets.

use llvet_intrinsics::Intrinsic;
use llvet_ir::{BlockId, Body, Instruction, Opcode, Span};

use super::pads::{leader, unwind_operand};
use crate::{Checker, Rule, Scope, Severity};

pub static FUNCLET_UNWINDING: Rule = Rule {
    name: "funclet-unwinding",
    severity: Severity::Error,
    summary: "An unwind edge does not respect the nesting of funclets.",
    explanation: "An unwind edge may leave any number of pads but enters exactly one. All edges \
        that leave a pad have one destination, and pads cannot handle their own exceptions, \
        directly or in a ring.",
    wrong: "declare void @g()\n\ndefine void @f() personality ptr @g {\n  ret void\nclean:\n  %p = cleanuppad within none []\n  cleanupret from %p unwind label %clean\n}\n",
    right: "declare void @g()\n\ndefine void @f() personality ptr @g {\n  ret void\nclean:\n  %p = cleanuppad within none []\n  cleanupret from %p unwind to caller\n}\n",
};

/// A pad, identified by its block. `None` is the function itself, or its caller as a destination.
type Pad = Option<BlockId>;

#[derive(Clone, Copy)]
struct Exit {
    to: Pad,
    span: Span,
}

pub fn check(checker: &Checker, scope: &Scope) {
    let body = scope.body;
    let mut parents: Vec<Pad> = vec![None; body.blocks.len()];
    for pad in body
        .instructions
        .iter()
        .filter(|pad| pad.opcode.is_pad() && pad.opcode != Opcode::LandingPad)
    {
        parents[pad.block.index()] =
            body.definition_of(&pad.operands[0]).map(|parent| parent.block);
    }
    let report = |span: Span, message: &str| checker.report(&FUNCLET_UNWINDING, span, message);
    let pad_span = |block| {
        leader(checker.view, body, block).map_or(scope.global.name_span, |pad| pad.opcode_span())
    };
    if let Some(block) = find_ring(&parents) {
        if let Some(block) = noticed_ring(checker, body, &parents, block) {
            report(pad_span(block), "this pad is nested within itself");
        }
        return;
    }

    let mut exits: Vec<Option<Exit>> = vec![None; parents.len()];
    for instruction in &body.instructions {
        check_token_uses(checker, body, instruction);
        let Some((from, exit)) = unwind_edge(body, instruction) else { continue };
        let outside = exit.to.and_then(|to| parents[to.index()]);
        let left = || {
            std::iter::successors(from, |pad| parents[pad.index()])
                .take_while(|&pad| Some(pad) != outside)
        };
        let innermost_kept = left().last().map_or(from, |outermost| parents[outermost.index()]);
        if exit.to.is_some() && !is_exempt(checker, instruction) {
            let error = match instruction.opcode {
                Opcode::CleanupRet if from == outside => {
                    Some("a 'cleanupret' must leave its cleanup, but this pad is inside it")
                }
                _ if left().any(|pad| Some(pad) == exit.to) => {
                    Some("a pad cannot handle the exceptions raised within it")
                }
                _ if innermost_kept != outside => {
                    Some("an unwind edge can enter only one pad, but this one is nested in another")
                }
                _ => None,
            };
            if let Some(error) = error {
                report(exit.span, error);
                continue;
            }
        }
        for pad in left() {
            // A `catchswitch` determines the unwind destination of its catches, so the walk stops
            // at one.
            let first = *exits[pad.index()].get_or_insert(exit);
            if first.to != exit.to {
                let message = "all unwind edges that leave a pad must have the same destination";
                report(exit.span, message).related(first.span, "another edge leaves it here");
                break;
            }
            if leader(checker.view, body, pad).is_some_and(|pad| pad.opcode == Opcode::CatchPad) {
                check_catch_exit(checker, body, parents[pad.index()], exit);
                break;
            }
        }
    }

    let sibling = |(exit, parent): (&Option<Exit>, &Pad)| {
        exit.and_then(|exit| exit.to).filter(|to| parents[to.index()] == *parent)
    };
    let siblings: Vec<Pad> = exits.iter().zip(&parents).map(sibling).collect();
    if let Some(block) = find_ring(&siblings) {
        report(pad_span(block), "these pads unwind to each other in a ring");
    }
}

/// LLVM detects cyclically nested pads if all are cleanups, or if an unwind edge traverses the
/// cycle.
fn noticed_ring(checker: &Checker, body: &Body, parents: &[Pad], ring: BlockId) -> Option<BlockId> {
    let is_cleanup = |pad: &BlockId| {
        leader(checker.view, body, *pad).is_some_and(|pad| pad.opcode == Opcode::CleanupPad)
    };
    let cleanups = Vec::from_iter(parents.iter().map(|parent| parent.filter(is_cleanup)));
    let never_arrives = |(from, exit): (Pad, Exit)| {
        exit.to.is_some_and(|to| {
            let mut pads = std::iter::successors(Some(from), |pad| Some(parents[(*pad)?.index()]))
                .take(parents.len() + 1)
                .take_while(|&pad| pad != Some(to));
            !pads.any(|pad| pad == parents[to.index()])
        })
    };
    let mut edges = body.instructions.iter().filter_map(|user| unwind_edge(body, user));
    find_ring(&cleanups).or_else(|| edges.any(never_arrives).then_some(ring))
}

/// The pad that an instruction unwinds from, and where to.
fn unwind_edge(body: &Body, instruction: &Instruction) -> Option<(Pad, Exit)> {
    let unwind = unwind_operand(instruction);
    let to = unwind.and_then(|unwind| body.block_of(unwind));
    let from = match instruction.opcode {
        Opcode::CleanupRet => body.definition_of(&instruction.operands[0]),
        // With `unwind to caller` it may also mean that it never unwinds.
        Opcode::CatchSwitch => Some(unwind.and(Some(instruction))?),
        Opcode::Invoke => {
            let call = instruction.as_call()?;
            match call.details.bundles.iter().find(|bundle| bundle.tag.value == *"funclet") {
                Some(bundle) => Some(
                    body.definition_of(call.bundle_operands(bundle).first()?)
                        .filter(|pad| pad.opcode.is_pad())?,
                ),
                None => None,
            }
        }
        _ => return None,
    };
    Some((
        from.map(|pad| pad.block),
        Exit { to, span: unwind.map_or(instruction.opcode_span(), |unwind| unwind.span) },
    ))
}

/// An intrinsic that cannot throw needs no `funclet` bundle.
fn is_exempt(checker: &Checker, instruction: &Instruction) -> bool {
    let name = instruction.as_call().and_then(|call| call.reserved_name());
    let intrinsic = name.and_then(|name| Intrinsic::lookup(name.bytes(), checker.view));
    intrinsic.is_some_and(|intrinsic| {
        intrinsic.attributes().function().any(|attribute| attribute == "nounwind")
    })
}

fn check_catch_exit(checker: &Checker, body: &Body, switch: Pad, exit: Exit) {
    let Some(switch) = switch.and_then(|block| body.terminator(block)) else { return };
    if unwind_operand(switch).and_then(|unwind| body.block_of(unwind)) != exit.to {
        let message =
            "an unwind edge that leaves a catch must go where its 'catchswitch' unwinds to";
        checker
            .report(&FUNCLET_UNWINDING, exit.span, message)
            .related(switch.opcode_span(), "the 'catchswitch'");
    }
}

fn check_token_uses(checker: &Checker, body: &Body, user: &Instruction) {
    use Opcode::*;
    if matches!(user.opcode, Call | Invoke | CleanupRet | CatchRet | CatchSwitch | CleanupPad) {
        return;
    }
    for operand in &user.operands {
        if body.definition_of(operand).is_some_and(|source| {
            matches!(source.opcode, CatchPad | CleanupPad) && source.ty == operand.ty
        }) {
            checker.report(
                &FUNCLET_UNWINDING,
                operand.span,
                format_args!("a '{}' cannot use a pad's token", user.opcode),
            );
        }
    }
}

/// A block on a cycle of a graph in which each block has at most one successor.
fn find_ring(next: &[Pad]) -> Option<BlockId> {
    let mut visited_from = vec![None; next.len()];
    (0..next.len() as u32).find_map(|start| {
        let mut path = std::iter::successors(Some(BlockId(start)), |block| next[block.index()]);
        let met = path.find(|block| {
            let earlier = &mut visited_from[block.index()];
            earlier.is_some() || earlier.replace(start).is_some()
        });
        met.filter(|block| visited_from[block.index()] == Some(start))
    })
}
