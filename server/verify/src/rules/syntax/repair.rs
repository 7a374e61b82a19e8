//! Runs the recognizers of common mistakes on a broken statement, and builds their fixes.

use std::fmt::Display;

use itertools::Itertools;
use llvet_edit::Editor;
use llvet_ir::Span;
use llvet_syntax::{Detail, SyntaxErrorKind, parse, parse_statements};

use super::statement::Statement;
use super::{SYNTAX, forms, old_syntax, opcodes, operand_types, punctuation};
use crate::fix_validation::Origins;
use crate::limits::MAX_REPAIRS_PER_STATEMENT;
use crate::{Checker, Edit, NewerFeature, Safety, apply_edits};

/// The first that matches names the cause.
const RECOGNIZERS: &[fn(&Attempt) -> Option<Cause>] = &[
    punctuation::recognize_escaped_quote,
    punctuation::recognize_c_comment,
    punctuation::recognize_missing_colon,
    punctuation::recognize_unmatched_brace,
    opcodes::recognize_foreign_opcode,
    opcodes::recognize_missing_operation,
    opcodes::recognize_infix_operator,
    opcodes::recognize_copy,
    old_syntax::recognize_missing_pointee,
    old_syntax::recognize_typed_metadata,
    operand_types::recognize_missing_result_type,
    operand_types::recognize_extra_type,
    operand_types::recognize_missing_type,
    operand_types::recognize_valueless_type,
    punctuation::recognize_missing_sigil,
    punctuation::recognize_missing_string_prefix,
    punctuation::recognize_missing_comma,
    forms::recognize_bad_integer,
    forms::recognize_missing_value,
    opcodes::recognize_missing_keyword,
];

pub type Replacement = (Span, String);

/// A recognized mistake, with its repairs. The first is the preferred one.
pub struct Cause {
    span: Span,
    message: String,
    repairs: Vec<Repair>,
}

struct Repair {
    safety: Safety,
    title: String,
    replacements: Vec<Replacement>,
}

impl Cause {
    pub fn new(span: Span, message: impl Display) -> Self {
        Self { span, message: message.to_string(), repairs: Vec::new() }
    }

    pub fn with_repair(
        mut self,
        safety: Safety,
        title: impl Display,
        replacements: impl Into<Vec<Replacement>>,
    ) -> Self {
        self.repairs.push(Repair {
            safety,
            title: title.to_string(),
            replacements: replacements.into(),
        });
        self
    }
}

/// A statement with the repairs made so far. Token indices are those of the original.
pub struct Attempt<'a> {
    pub statement: &'a Statement<'a>,
    /// The token that the parser rejects after the repairs.
    pub error_index: usize,
    replacements: Vec<Replacement>,
}

impl Attempt<'_> {
    /// Whether the parser gets past the rejected token after `replacements`.
    pub fn is_resolved_by(&self, replacements: &[Replacement]) -> bool {
        self.find_error_after(replacements).is_none_or(|index| index > self.error_index)
    }

    /// Whether a repair has been made at the start of the token at `index`.
    pub fn has_replacement_at(&self, index: usize) -> bool {
        self.replacements.iter().any(|(span, _)| span.start == self.statement.get_span(index).start)
    }

    /// Whether the whole statement parses after `replacements`.
    pub fn is_completed_by(&self, replacements: &[Replacement]) -> bool {
        self.find_error_after(replacements).is_none()
    }

    /// The index of the token that the parser rejects after `replacements`, if there is one.
    fn find_error_after(&self, replacements: &[Replacement]) -> Option<usize> {
        let (statement, base) = (self.statement, self.statement.span.start);
        let edits = self.replacements.iter().chain(replacements).map(|(span, text)| Edit {
            range: (span.start - base) as usize..(span.end - base) as usize,
            text: text.clone().into_bytes(),
        });
        let edits = edits.sorted_by_key(|edit| (edit.range.start, edit.range.end)).collect_vec();
        if edits.array_windows().any(|[edit, next]| next.range.start < edit.range.end) {
            return Some(self.error_index);
        }
        let mut text = apply_edits(statement.names.view.text(statement.span), &edits);
        if !statement.is_in_body() && statement.get_text(0) == "define" {
            text.extend(b" {\n}");
        }
        let tree = match statement.is_in_body() {
            true => parse_statements(&text, 0..text.len() as u32),
            false => parse(&text, Detail::Outline),
        };
        let (range, error) =
            tree.errors.iter().find(|it| it.1.kind != SyntaxErrorKind::UnicodeSpace)?;
        let offset = base + Origins::new(&edits).of(range.start as usize).offset as u32;
        Some(statement.find_error_index(error.kind, offset).min(statement.token_count()))
    }

    fn recognize(&self) -> Option<Cause> {
        RECOGNIZERS.iter().find_map(|recognize| recognize(self))
    }
}

/// Reports the cause of the error in `statement`. Returns whether it is a recognized one.
pub fn report_cause(checker: &Checker, statement: &Statement) -> bool {
    let attempt =
        Attempt { statement, error_index: statement.error_index, replacements: Vec::new() };
    let Some(Cause { span, message, repairs }) = attempt.recognize() else { return false };
    let report = checker.report(&SYNTAX, span, message);
    report.may_be_newer(NewerFeature::Syntax);
    for Repair { safety, title, replacements } in repairs {
        report.fix(safety, title, |editor| {
            complete_repair(editor, Attempt { replacements, ..attempt }, safety)
        });
    }
    true
}

/// Makes the replacements of `attempt`, and those for the later mistakes in the statement that
/// are no riskier than `safety`. `None` if one is not recognized, which discredits the repair.
fn complete_repair(editor: &mut Editor, mut attempt: Attempt, safety: Safety) -> Option<()> {
    for _ in 0..MAX_REPAIRS_PER_STATEMENT {
        let Some(error_index) = attempt.find_error_after(&[]) else { break };
        attempt.error_index = error_index;
        let repair = attempt.recognize()?.repairs.into_iter().next()?;
        let is_repeated = |it| attempt.replacements.contains(it);
        (!repair.replacements.iter().any(is_repeated)).then_some(())?;
        if repair.safety > safety {
            break;
        }
        attempt.replacements.extend(repair.replacements);
    }
    attempt.replacements.into_iter().try_for_each(|(span, text)| editor.replace(span, text))
}
