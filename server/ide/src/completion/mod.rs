//! Completions at the cursor. The grammar determines the valid token kinds, and the checker's
//! tables determine which keywords the selected LLVM version accepts there.

mod availability;
mod calls;
mod context;
mod debug_info;
mod names;
mod snippet;
mod target_strings;
mod targets;
mod types;
mod values;
mod words;

use std::ops::Range;

use llvet_ir::Type;
use llvet_verify::{Analysis, Edit};
pub use snippet::Snippet;

use crate::Markup;
use crate::cursor::Cursor;
use crate::glossary::Entry;
use context::CompletionContext;

/// The maximum number of names from one source. The editor repeats the request as the user types.
const MAX_NAMES: usize = 50;

#[derive(Debug)]
pub struct Completions {
    /// The text that each item replaces.
    pub range: Range<usize>,
    /// The best first.
    pub items: Vec<Completion>,
}

#[derive(Debug)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    pub documentation: Markup,
    pub insertion: Snippet,
    /// Changes elsewhere in the module, such as an intrinsic's declaration.
    pub edits: Vec<Edit>,
    rank: Rank,
    /// The type of a value, to be inserted before it where that is missing.
    operand_type: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Keyword,
    Type,
    Constant,
    Variable,
    Block,
    Function,
    Attribute,
    Field,
    Metadata,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// Matches the context, such as a value of the expected type.
    Fitting,
    Usual,
    Unlikely,
}

pub fn completions(analysis: &Analysis, offset: usize) -> Option<Completions> {
    let cursor = Cursor::new(analysis.module(), offset)?;
    if let Some(completions) = target_strings::complete(&cursor) {
        return Some(completions);
    }
    let context = CompletionContext::new(&cursor)?;
    let mut items = Vec::new();
    for source in [values::add, calls::add, debug_info::add, words::add, names::add] {
        source(&context, &mut items);
    }
    let starts_as_typed = |label: &str| {
        label
            .trim_start_matches(['%', '@', '!', '#', '$', '"'])
            .as_bytes()
            .starts_with(context.typed)
    };
    items.sort_by_key(|item| (!starts_as_typed(&item.label), item.rank));
    Some(Completions { range: cursor.range(context.replaced), items })
}

impl Completion {
    pub(crate) fn new(label: impl Into<String>, kind: CompletionKind, rank: Rank) -> Self {
        let label = label.into();
        let insertion = Snippet::default().text(&label);
        let (detail, documentation, edits) = Default::default();
        Self {
            label,
            kind,
            detail,
            documentation,
            insertion,
            edits,
            rank,
            operand_type: Type::UNKNOWN,
        }
    }

    pub(crate) fn detail(self, detail: impl std::fmt::Display) -> Self {
        Self { detail: crate::markup::printable(detail), ..self }
    }

    fn of_type(self, operand_type: &Type) -> Self {
        Self { operand_type: operand_type.clone(), ..self }
    }

    fn documented(mut self, entry: Option<&Entry>) -> Self {
        entry.inspect(|entry| entry.describe(&mut self.documentation));
        self
    }

    /// Leaves the cursor between parentheses after the label.
    fn with_parentheses(self) -> Self {
        Self { insertion: self.insertion.text("(").placeholder("").text(")"), ..self }
    }
}
