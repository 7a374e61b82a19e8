//! The numbers of unnamed values, blocks and globals.

use llvet_ir::{
    BlockId, Body, Definition, Entity, Feature, Instruction, LocalId, Name, NamingError, Opcode,
    Span, Type,
};
use rustc_hash::FxHashSet;

use crate::rules::flow::is_computed_for;
use crate::{Checker, Facts, Report, Rule, Safety, Scope, Severity};

pub static NUMBERING: Rule = Rule {
    name: "numbering",
    severity: Severity::Error,
    summary: "Unnamed values are not numbered in rising order.",
    explanation: "Parameters, blocks and results without a name take the next number, whether or \
        not it is written: an entry block without a label takes one, and so does a call whose \
        result is ignored. A skipped number is only a hint where the version allows it.",
    wrong: "define i8 @f(i8 %0) {\n  %1 = add i8 %0, 1\n  ret i8 %1\n}\n",
    right: "define i8 @f(i8 %0) {\n  %2 = add i8 %0, 1\n  ret i8 %2\n}\n",
};

pub static VOID_RESULT: Rule = Rule {
    name: "void-result",
    severity: Severity::Error,
    summary: "An instruction that yields no value is given a name.",
    explanation: "`store`, `br`, a call of a `void` function and their like have no result.",
    wrong: "define void @f(ptr %p) {\n  %r = store i8 0, ptr %p\n  ret void\n}\n",
    right: "define void @f(ptr %p) {\n  store i8 0, ptr %p\n  ret void\n}\n",
};

/// A global with a number, or with an empty name, which takes the next one.
struct Unnamed(Option<u32>, Span);

/// For an instruction of type `void`.
pub fn check_void_result(checker: &Checker, body: &Body, instruction: &Instruction) {
    if let Some((local, span)) = instruction.result.zip(instruction.result_span()) {
        let message =
            format_args!("this '{}' yields no value, so it cannot have a name", instruction.opcode);
        let report = checker.report(&VOID_RESULT, span, message);
        // If the callee returns a value, the call's `void` may be the error instead.
        let callee = instruction.as_call().map(|call| (call, call.callee.global()));
        let is_void = callee.is_none_or(|(call, name)| {
            let global = name.and_then(|name| checker.view.global(name));
            global.is_some_and(|global| *global.value_type == call.details.signature)
        });
        let safety = if is_void { Safety::Safe } else { Safety::Unsafe };
        report.fix(safety, format_args!("Remove '%{} ='", body[local].name), |editor| {
            (!body[local].is_used).then(|| editor.remove_result(body, instruction))?
        });
    }
}

pub fn check_locals(checker: &Checker, scope: &Scope) {
    let body = scope.body;
    // Unparsed text may or may not have consumed a number, and so may an unlabeled, unterminated
    // block.
    let is_implicit_and_open =
        |block: BlockId| body[block].label.is_none() && body.terminator(block).is_none();
    if body.naming_errors.is_empty()
        || scope.function.is_broken
        || body.block_ids().skip(1).any(is_implicit_and_open)
        || body
            .instructions
            .iter()
            .any(|other| other.ty.is_unknown() && other.result_span().is_none())
    {
        return;
    }
    let numbers = body.naming_errors.iter().filter_map(|error| match *error {
        NamingError::Number { local, actual, expected } => Some((local, actual, expected)),
        NamingError::Duplicate { .. } => None,
    });
    // One fix covers all errors, so only the first gap is reported, and only if no number is too
    // low.
    let mut wrong: Vec<_> =
        numbers.clone().filter(|(_, actual, expected)| actual < expected).collect();
    if wrong.is_empty() {
        wrong.extend(numbers.take(1));
    }
    // After renumbering, a use of an undefined number could refer to another value.
    let may_capture = body
        .locals
        .iter()
        .any(|local| local.definition == Definition::Undefined && local.name.number().is_some());
    let implicit_block = ImplicitBlock::find(checker, body);
    let can_renumber =
        implicit_block.as_ref().is_none_or(|implicit_block| !implicit_block.upsets_a_phi)
            && (!may_capture || are_captures_valid(scope));
    for (local, actual, expected) in wrong {
        let report = report(checker, body[local].span, '%', actual, expected);
        if let Some(definition) = find_unnamed_definition(body, local, actual) {
            report
                .related(definition, format_args!("this has no name, so it takes number {actual}"));
        }
        let is_duplicate =
            body[local].is_ambiguous && find_unnamed_definition(body, local, actual).is_none();
        let safety = if is_duplicate || may_capture || implicit_block.is_some() {
            Safety::Unsafe
        } else {
            Safety::Safe
        };
        if let Some(copy) = implicit_block.as_ref().and_then(|implicit_block| implicit_block.copy) {
            let title = format_args!("Remove the second '{}'", copy.opcode);
            report.fix(Safety::Unsafe, title, |editor| editor.delete_line(copy.span));
        }
        if can_renumber {
            report.fix(safety, "Renumber the function's values", |editor| editor.renumber(body));
        }
    }
}

/// Whether each use of an undefined number is valid for the value that renumbering assigns it to.
fn are_captures_valid(scope: &Scope) -> bool {
    let body = scope.body;
    let numbered =
        (0..body.locals.len() as u32).map(LocalId).filter(|&id| body[id].name.number().is_some());
    let (lost, mut defined): (Vec<_>, Vec<_>) =
        numbered.partition(|&id| body[id].definition == Definition::Undefined);
    defined.sort_by_key(|&id| body[id].position());
    lost.into_iter().all(|lost| {
        let heir = body[lost].name.number().and_then(|number| defined.get(number as usize));
        heir.is_none_or(|&heir| {
            body.uses_of(lost).all(|(user, index)| {
                user.operands[index].ty.agrees(&body[heir].ty)
                    && is_computed_for(scope, heir, user, index)
            })
        })
    })
}

/// A block without predecessors that consumes a number intended for another local, because it
/// follows a terminator without a label.
struct ImplicitBlock<'a> {
    /// Its one instruction, if that repeats the terminator before it.
    copy: Option<&'a Instruction>,
    /// With a number of its own, the block would be a predecessor that a phi has no entry for.
    upsets_a_phi: bool,
}

impl<'a> ImplicitBlock<'a> {
    fn find(checker: &Checker, body: &'a Body) -> Option<Self> {
        let is_unlabelled = |&id: &BlockId| body[id].label.is_none();
        let mut unlabelled = body.block_ids().skip(1).filter(is_unlabelled);
        let block = unlabelled.find(|&id| body[body[id].local].is_ambiguous)?;
        let mut labelled = body.block_ids().filter(|id| !is_unlabelled(id));
        let has_duplicate = labelled.any(|other| body.block_name(other) == body.block_name(block));
        let is_named = body.references_to(body[block].local).iter().any(|it| it.ty == Type::LABEL);
        let terminator = body.terminator(block).filter(|_| has_duplicate || !is_named)?;

        let text = |instruction: &Instruction| checker.view.text(instruction.span);
        let previous = body.terminator(BlockId(block.0 - 1));
        let is_copy = body.instructions_of(block).len() == 1
            && previous.is_some_and(|previous| text(previous) == text(terminator));
        let targets: FxHashSet<_> =
            terminator.destinations().filter_map(|to| Some(&body[to.local()?].name)).collect();
        let mut phis = body.instructions.iter().filter(|it| it.opcode == Opcode::Phi);
        let upsets_a_phi = phis.any(|phi| targets.contains(body.block_name(phi.block)));
        Some(Self { copy: is_copy.then_some(terminator), upsets_a_phi })
    }
}

/// The block or instruction shortly before `local` that was implicitly assigned `number`.
fn find_unnamed_definition(body: &Body, local: LocalId, number: u32) -> Option<Span> {
    const REACH: usize = 64;
    let mut earlier = body.locals[..local.index()].iter().rev().take(REACH);
    let definition = earlier
        .find(|other| other.name == Name::Number(number))
        .filter(|other| other.span.is_empty())?;
    let first = body.instruction_at(definition.span.start).map(|id| &body[id]);
    Some(
        first
            .filter(|first| first.opcode != Opcode::Invalid)
            .map_or(definition.span, |first| first.opcode_span()),
    )
}

pub fn check_entity(checker: &Checker, entity: &Entity) {
    if let Some(global) =
        entity.global().filter(|global| global.name.bytes().is_empty() && !entity.is_broken)
    {
        checker.record(Unnamed(global.name.number(), global.name_span));
    }
}

/// Returns the numbers that were implicitly assigned to globals.
pub fn check_globals(checker: &Checker, facts: &Facts) -> FxHashSet<u32> {
    let mut implicit = FxHashSet::default();
    let mut expected = 0;
    for &Unnamed(actual, span) in facts.of::<Unnamed>().filter(|_| !checker.is_fragment()) {
        match actual {
            None => drop(implicit.insert(expected)),
            Some(actual) if actual == expected => {}
            Some(actual) if actual > expected && checker.version().has(gaps_after('@')) => {}
            Some(actual)
                if checker
                    .view
                    .is_defined_twice(llvet_ir::Symbol::Global(&Name::Number(actual))) => {}
            Some(actual) => drop(report(checker, span, '@', actual, expected)),
        }
        expected = actual.unwrap_or(expected).saturating_add(1);
    }
    implicit
}

fn gaps_after(sigil: char) -> Feature {
    if sigil == '@' { Feature::GlobalNumberGaps } else { Feature::NumberGaps }
}

fn report<'a>(
    checker: &'a Checker,
    span: Span,
    sigil: char,
    actual: u32,
    expected: u32,
) -> Report<'a> {
    let allows_gaps = checker.version().has(gaps_after(sigil));
    let message = if actual < expected {
        format!("'{sigil}{actual}' is out of order: the next free number is '{sigil}{expected}'")
    } else {
        let since = gaps_after(sigil).versions();
        format!(
            "'{sigil}{actual}' skips '{sigil}{expected}', which only LLVM {} and later allow",
            since.start()
        )
    };
    let report = checker.report(&NUMBERING, span, message);
    if actual > expected && allows_gaps {
        report.severity(Severity::Hint);
    }
    report
}
