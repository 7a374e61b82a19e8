//! Phis precede all other instructions in their block and have one entry for each incoming edge.

use itertools::{EitherOrBoth, Itertools};
use llvet_edit::Editor;
use llvet_ir::{BlockId, Instruction, Opcode, Operand, Span};

use crate::limits::MAX_MISSING_PHI_ENTRIES;
use crate::rules::constants::identity::differ;
use crate::rules::debug_calls::skip_debug_calls;
use crate::{Checker, Rule, Safety, Scope, Severity};

pub static PHI_PLACEMENT: Rule = Rule {
    name: "phi-placement",
    severity: Severity::Error,
    summary: "A `phi` comes after another kind of instruction.",
    explanation: "All phis of a block choose their values at once, as control enters it, so they \
        precede all its other instructions.",
    wrong: "define i8 @f(i8 %x) {\nentry:\n  br label %b\nb:\n  %y = add i8 %x, 1\n  %p = phi i8 [ %x, %entry ]\n  ret i8 %p\n}\n",
    right: "define i8 @f(i8 %x) {\nentry:\n  br label %b\nb:\n  %p = phi i8 [ %x, %entry ]\n  %y = add i8 %x, 1\n  ret i8 %p\n}\n",
};

pub static PHI_ENTRIES: Rule = Rule {
    name: "phi-entries",
    severity: Severity::Error,
    summary: "The entries of a `phi` are not the edges into its block.",
    explanation: "A phi needs one entry for each edge that leads directly to its block. A `switch` \
        that leads there twice needs two entries, with the same value.",
    wrong: "define i8 @f(i1 %c) {\nentry:\n  br i1 %c, label %a, label %b\na:\n  br label %b\nb:\n  %p = phi i8 [ 1, %a ]\n  ret i8 %p\n}\n",
    right: "define i8 @f(i1 %c) {\nentry:\n  br i1 %c, label %a, label %b\na:\n  br label %b\nb:\n  %p = phi i8 [ 1, %a ], [ 0, %entry ]\n  ret i8 %p\n}\n",
};

#[derive(Clone, Copy)]
struct Entry<'a> {
    from: BlockId,
    value: &'a Operand,
    label: &'a Operand,
}

/// How a phi's entries differ from the edges into its block.
struct Mismatch<'a> {
    phi: &'a Instruction,
    missing: Vec<BlockId>,
    extra: Vec<Entry<'a>>,
}

/// `blocks` are those that contain a phi.
pub fn check_phis(checker: &Checker, scope: &Scope, blocks: &[BlockId], are_edges_resolved: bool) {
    let body = scope.body;
    let (mut entries, mut misplaced) = (Vec::new(), Vec::new());
    for &block in blocks {
        let mut first_other = None;
        let (mut mismatches, mut missing) = (Vec::new(), 0);
        let mut is_cut_short = false;
        for instruction in skip_debug_calls(checker.view, body.instructions_of(block)) {
            match (instruction.opcode, first_other) {
                (Opcode::Phi, Some(other)) => misplaced.push((instruction, other)),
                (Opcode::Phi, None) if are_edges_resolved && missing < MAX_MISSING_PHI_ENTRIES => {
                    let mismatch = compare(checker, scope, instruction, &mut entries);
                    mismatches.extend(mismatch.inspect(|it| missing += it.missing.len()));
                }
                (Opcode::Phi, None) => is_cut_short = true,
                (Opcode::Invalid, _) => {}
                _ => first_other = first_other.or(Some(instruction)),
            }
        }
        // One missing edge is one error, however many phis it affects.
        let sources =
            |mismatch: &Mismatch| Vec::from_iter(mismatch.extra.iter().map(|entry| entry.from));
        for alike in mismatches.chunk_by(|a, b| a.missing == b.missing && sources(a) == sources(b))
        {
            report_mismatch(checker, scope, alike, is_cut_short);
        }
    }
    report_misplaced(checker, scope, &misplaced);
}

/// `phis` pairs each phi with the first non-phi instruction of its block.
fn report_misplaced(checker: &Checker, scope: &Scope, phis: &[(&Instruction, &Instruction)]) {
    // A phi whose incoming blocks are not its block's predecessors likely belongs to another block.
    let is_at_home = |phi: &Instruction| {
        let sources = phi.incoming().map(|(_, label)| scope.body.block_of(label)).sorted();
        sources.eq(scope.flow().predecessors(phi.block).iter().copied().map(Some))
    };
    let movable = phis.iter().filter(|(phi, _)| is_at_home(phi)).collect_vec();
    let title = match movable.len() {
        1 => "Move the phi to the top of its block",
        _ => "Move the function's phis to the top of their blocks",
    };
    for (phi, other) in phis {
        let message = format_args!(
            "'phi' must precede all non-phi instructions of its block, such as this block's '{}'",
            other.opcode
        );
        let report = checker.report(&PHI_PLACEMENT, phi.opcode_span(), message);
        report.related(other.opcode_span(), "the first other instruction");
        if is_at_home(phi) {
            report.fix(Safety::Safe, title, |editor| {
                editor.reserve_job(scope.global.span, title)?;
                movable
                    .iter()
                    .try_for_each(|(phi, to)| editor.move_instruction(scope.body, phi, to))
            });
        }
    }
}

fn compare<'a>(
    checker: &Checker,
    scope: &Scope<'a>,
    phi: &'a Instruction,
    entries: &mut Vec<Entry<'a>>,
) -> Option<Mismatch<'a>> {
    entries.clear();
    for (value, label) in phi.incoming() {
        let Some(from) = scope.body.block_of(label) else {
            if label.local().is_none() && !label.is_unknown() {
                checker.report(&PHI_ENTRIES, label.span, "expected the name of a block");
            }
            return None;
        };
        entries.push(Entry { from, value, label });
    }
    entries.sort_by_key(|entry| entry.from);
    let edges = scope.flow().predecessors(phi.block);
    if entries.iter().map(|entry| &entry.from).eq(edges) {
        let conflict = entries
            .array_windows()
            .find(|[a, b]| a.from == b.from && differ(checker.view, a.value, b.value));
        let [first, second] = conflict?;
        let message = format_args!(
            "both entries for '%{}' must have the same value",
            scope.body.block_name(first.from)
        );
        checker
            .report(&PHI_ENTRIES, second.value.span, message)
            .related(first.value.span, "the other value");
        return None;
    }
    let mut mismatch = Mismatch { phi, missing: Vec::new(), extra: Vec::new() };
    for pair in entries.iter().merge_join_by(edges, |entry, edge| entry.from.cmp(edge)) {
        match pair {
            EitherOrBoth::Left(entry) => mismatch.extra.push(*entry),
            EitherOrBoth::Right(edge) => mismatch.missing.push(*edge),
            EitherOrBoth::Both(..) => {}
        }
    }
    Some(mismatch)
}

fn report_mismatch(checker: &Checker, scope: &Scope, alike: &[Mismatch], is_cut_short: bool) {
    let body = scope.body;
    let Mismatch { phi, missing, extra } = &alike[0];
    let own = body.block_name(phi.block);
    let names = |blocks: &[BlockId]| {
        let shown = blocks
            .iter()
            .dedup()
            .take(4)
            .map(|&block| format!("'%{}'", body.block_name(block)))
            .join(", ");
        if blocks.len() > 4 { format!("{shown} and others") } else { shown }
    };
    let (span, message) = match extra.first() {
        None => (
            phi.opcode_span(),
            format!("this phi lacks an entry for the edge from {}", names(missing)),
        ),
        Some(entry) => {
            let is_predecessor =
                scope.flow().predecessors(phi.block).binary_search(&entry.from).is_ok();
            let error = if is_predecessor {
                "has more entries than edges to"
            } else {
                "does not branch to"
            };
            let lack = if missing.is_empty() {
                String::new()
            } else {
                format!("; expected {}", names(missing))
            };
            (entry.label.span, format!("{} {error} '%{own}'{lack}", names(&[entry.from])))
        }
    };
    let report = checker.report(&PHI_ENTRIES, span, message);
    for edge in missing.iter().dedup().filter_map(|&block| body.terminator(block)) {
        report.related(edge.opcode_span(), format_args!("this leads to '%{own}'"));
    }
    for other in &alike[1..] {
        report.related(other.phi.opcode_span(), "this phi has the same error");
    }
    // The total size of the missing entries can be quadratic in the source length.
    if is_cut_short {
        return;
    }
    let title = match (&missing[..], &extra[..]) {
        ([], [_]) => "Remove the entry".into(),
        ([], _) => "Remove the entries".into(),
        (_, []) => {
            format!("Add an entry for {}, with poison where no value is known", names(missing))
        }
        ([_], [_]) => format!("Change to {}", names(missing)),
        _ => "Match the entries to the edges, with poison where no value is known".into(),
    };
    // The error may be in a branch instead of the phi.
    report.fix(Safety::Unsafe, title, |editor| {
        alike.iter().try_for_each(|mismatch| fix_phi(editor, scope, mismatch))
    });
}

fn fix_phi(
    editor: &mut Editor,
    scope: &Scope,
    Mismatch { phi, missing, extra }: &Mismatch,
) -> Option<()> {
    let body = scope.body;
    let existing = phi
        .incoming()
        .map(|(value, label)| (body.block_of(label), value))
        .collect::<rustc_hash::FxHashMap<_, _>>();
    let mut removed = Vec::new();
    let mut added = Vec::new();
    for pair in extra.iter().zip_longest(missing) {
        let (entry, edge) = pair.left_and_right();
        let Some(&edge) = edge else {
            removed.extend(entry.map(|entry| brackets(editor, phi, entry)));
            continue;
        };
        let is_available = |value: &&Operand| {
            body.definition_of(value)
                .is_none_or(|source| scope.flow().dominates(source.block, edge))
        };
        let value = existing
            .get(&Some(edge))
            .copied()
            .or(entry.map(|entry| entry.value).filter(is_available));
        let value = value.map_or(&b"poison"[..], |value| editor.module.text(value.span));
        let name = format!("%{}", body.block_name(edge));
        match entry {
            Some(entry) => {
                editor.replace_bytes(entry.value.span, value)?;
                editor.replace(entry.label.span, name)?;
            }
            None => added.extend([b", [ ", value, b", ", name.as_bytes(), b" ]"].concat()),
        }
    }
    let all: Vec<Span> = phi
        .incoming()
        .map(|(value, label)| brackets(editor, phi, &Entry { from: phi.block, value, label }))
        .collect();
    if !added.is_empty() {
        let end = all.last().copied().or(phi.explicit_type().map(|ty| ty.span))?;
        return editor.replace_bytes(end.after(), &added[usize::from(all.is_empty())..]);
    }
    removed.sort_by_key(|span| span.start);
    let is_removed =
        |span: &Span| removed.binary_search_by_key(&span.start, |other| other.start).is_ok();
    let runs =
        all.chunk_by(|a, b| is_removed(a) == is_removed(b)).filter(|run| is_removed(&run[0]));
    runs.into_iter().try_for_each(|run| editor.delete_element(run[0].to(run[run.len() - 1])))
}

/// An entry with its square brackets.
fn brackets(editor: &Editor, phi: &Instruction, entry: &Entry) -> Span {
    let before = editor.module.text(Span { end: entry.value.span.start, ..phi.span });
    let after = editor.module.text(Span { start: entry.label.span.end, ..phi.span });
    let open = before.iter().rposition(|&byte| byte == b'[').unwrap_or_default() as u32;
    let close = after.iter().position(|&byte| byte == b']').unwrap_or_default() as u32;
    Span { start: phi.span.start + open, end: entry.label.span.end + close + 1, ..phi.span }
}
