//! Each block ends in a terminator, and the entry block has no predecessors.

use itertools::Itertools;
use llvet_edit::Editor;
use llvet_ir::{BlockId, Body, Feature, Instruction, Opcode, Operand, Span, Type};

use crate::{Checker, Rule, Safety, Scope, Severity};

pub static MISSING_TERMINATOR: Rule = Rule {
    name: "missing-terminator",
    severity: Severity::Error,
    summary: "A block does not end in a terminator.",
    explanation: "Control never falls through to the next label: each block ends in `br`, `ret`, \
        `unreachable` or another terminator. An instruction after a terminator starts a new block, \
        which needs one too.",
    wrong: "define void @f(ptr %p) {\n  store i8 0, ptr %p\ndone:\n  ret void\n}\n",
    right: "define void @f(ptr %p) {\n  store i8 0, ptr %p\n  br label %done\ndone:\n  ret void\n}\n",
};

pub static ENTRY_BLOCK: Rule = Rule {
    name: "entry-block",
    severity: Severity::Error,
    summary: "A branch leads to the function's first block.",
    explanation: "The first block runs once, on entry. A loop needs a block before it.",
    wrong: "define void @f() {\nloop:\n  br label %loop\n}\n",
    right: "define void @f() {\nentry:\n  br label %loop\nloop:\n  br label %loop\n}\n",
};

/// Returns whether every block has its terminator.
pub fn check(checker: &Checker, scope: &Scope) -> bool {
    let body = scope.body;
    if body.blocks.is_empty() {
        check_empty(checker, scope);
        return false;
    }
    let mut is_complete = true;
    for block in body.block_ids().filter(|&block| body.terminator(block).is_none()) {
        is_complete = false;
        report_open_block(checker, scope, block);
    }
    let sources = scope.flow().predecessors(BlockId(0)).iter().dedup();
    let destinations =
        sources.flat_map(|&from| body.terminator(from)).flat_map(Instruction::destinations);
    for destination in destinations.filter(|to| body.block_of(to) == Some(BlockId(0))) {
        report_entry(checker, body, destination, "no branch may lead to");
    }
    is_complete
}

/// For an instruction that yields a label. LLVM treats every user of a block as a predecessor.
pub fn check_label_result(checker: &Checker, body: &Body, user: &Instruction) {
    // In LLVM, the incoming blocks of a phi are not operands.
    let step = if user.opcode == Opcode::Phi { 2 } else { 1 };
    let mut values = user.operands.iter().step_by(step);
    if checker.version().has(Feature::UnusableEntryBlock)
        && let Some(value) = values.find(|value| body.block_of(value) == Some(BlockId(0)))
    {
        report_entry(checker, body, value, "cannot be used as a value");
    }
}

fn report_entry(checker: &Checker, body: &Body, used: &Operand, restriction: &str) {
    let name = body.block_name(BlockId(0));
    let message = format_args!("'%{name}' is the entry block, which {restriction}");
    checker
        .report(&ENTRY_BLOCK, used.span, message)
        .related(body[body.blocks[0].local].span, "the entry block starts here")
        .fix(Safety::Unsafe, "Add a new entry block before it", |editor| {
            add_entry_block(editor, body)
        });
}

fn check_empty(checker: &Checker, scope: &Scope) {
    let Some(braces) = scope.function.body else { return };
    let is_whole = !scope.function.is_broken && scope.function.is_closed;
    if is_whole && !scope.body.has_syntax_errors {
        let close = Span { start: braces.end - 1, ..braces };
        checker.report(
            &MISSING_TERMINATOR,
            close,
            "a function's body needs at least one block, ending in a terminator",
        );
    }
}

fn report_open_block(checker: &Checker, scope: &Scope, block: BlockId) {
    let body = scope.body;
    let last = body.instructions_of(block).last();
    if last.map_or(body.has_uncertain_flow, |last| last.opcode == Opcode::Invalid) {
        return;
    }
    // The missing brace has been reported, and the rest of the block may follow the parsed body.
    let is_closed = scope.function.is_closed;
    let is_label_doubled = last.is_none() && body[body[block].local].is_ambiguous;
    if is_label_doubled || (!is_closed && block.index() + 1 == body.blocks.len()) {
        return;
    }
    let record =
        || body.records.iter().rfind(|record| record.block == block).map(|record| record.span);
    let Some(last_span) = last.map(|last| last.span).or(body[block].label).or_else(record) else {
        return;
    };
    let span = last.map_or(last_span, |last| last.opcode_span());
    let previous = block.0.checked_sub(1).and_then(|previous| body.terminator(BlockId(previous)));
    if let (None, Some(previous)) = (body[block].label, previous) {
        let first = body.instructions_of(block).first().map_or(span, |first| first.opcode_span());
        let message = format_args!(
            "this follows the '{}' that ends its block, and starts a block that never ends",
            previous.opcode
        );
        checker
            .report(&MISSING_TERMINATOR, first, message)
            .related(previous.opcode_span(), "the block ends here");
        return;
    }
    let message = format_args!(
        "block '%{}' ends without a terminator such as 'br' or 'ret'",
        body.block_name(block)
    );
    let report = checker.report(&MISSING_TERMINATOR, span, message);
    let append = |title: String, terminator: String| {
        report.fix(Safety::Unsafe, title, |editor| match last {
            Some(last) => editor.insert_line_after(last.span, terminator),
            None => editor.insert_indented_after(last_span, b"  ", terminator),
        });
    };
    let next = Some(BlockId(block.0 + 1)).filter(|next| next.index() < body.blocks.len());
    if let Some(next) = next.filter(|&next| can_be_entered(body, block, next)) {
        let name = body.block_name(next);
        append(format!("Branch to '%{name}'"), format!("br label %{name}"));
    }
    let result = last.filter(|last| last.ty == scope.result_type()).and_then(|last| last.result);
    if let Some(name) = result.map(|local| &body[local].name) {
        append(format!("Return '%{name}'"), format!("ret {} %{name}", scope.result_type()));
    } else if scope.result_type() == Type::VOID {
        append("Add 'ret void'".into(), "ret void".into());
    }
    append("Add 'unreachable'".into(), "unreachable".into());
}

fn can_be_entered(body: &Body, from: BlockId, block: BlockId) -> bool {
    body.instructions_of(block).iter().all(|instruction| match instruction.opcode {
        Opcode::Phi => {
            instruction.incoming().any(|(_, source)| body.block_of(source) == Some(from))
        }
        opcode => !opcode.is_pad(),
    })
}

fn add_entry_block(editor: &mut Editor, body: &Body) -> Option<()> {
    let old = &body.blocks[0];
    let first = body.instructions.first().filter(|first| first.opcode != Opcode::Phi)?;
    let (entry, name) = (editor.fresh_local(body, "entry"), body.block_name(BlockId(0)));
    let start = body[old.local].span;
    let line = editor.line(start).before();
    let newline = bstr::BStr::new(editor.newline(start));
    let indentation = bstr::BStr::new(editor.indentation(first.span));
    let label = if old.label.is_none() { format!("{name}:{newline}") } else { String::new() };
    let text = format!("{entry}:{newline}{indentation}br label %{name}{newline}{label}");
    editor.replace(if editor.starts_line(start) { line } else { start.before() }, text)
}
