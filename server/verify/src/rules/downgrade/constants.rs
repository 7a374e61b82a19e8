//! Constants and operations that only a newer version has.

use llvet_ir::{Instruction, Opcode, Operand, Span};
use llvet_syntax::Kind;

use crate::{Report, Safety};

pub fn add_splat_fix(report: &Report, splat: &Operand, lane: &Operand) {
    report.fix(Safety::Safe, "Expand the splat", |editor| {
        let text = editor.format_splat(&splat.ty, editor.module.text(lane.full_span()))?;
        editor.replace_bytes(splat.span, text)
    });
}

/// `offsets` covers the two integers of `inrange(…)`, which only restricts how a result is used.
pub fn add_in_range_fix(report: &Report, expression: &Instruction, offsets: Span) {
    report.fix(Safety::Safe, "Remove 'inrange'", |editor| {
        let before = editor.tokens(expression.opcode_span().to(offsets.before()));
        let (_, keyword) = before.filter(|it| editor.module.text(it.1) == b"inrange").last()?;
        let mut after = editor.tokens(offsets.after().to(expression.span));
        let (_, parenthesis) = after.find(|(kind, _)| *kind != Kind::Comment)?;
        editor.delete_word(keyword.to(parenthesis))
    });
}

/// `ptrtoint` to the index type has the value of `ptrtoaddr`, and only captures more.
pub fn add_opcode_fix(report: &Report, instruction: &Instruction) {
    if instruction.opcode == Opcode::PtrToAddr {
        let (span, opcode) = (instruction.opcode_span(), Opcode::PtrToInt);
        report.fix_by_replacing(Safety::Safe, format_args!("Change to '{opcode}'"), span, opcode);
    }
}
