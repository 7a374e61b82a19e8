//! Lowers syntax to the IR. Lowering never fails: an invalid construct becomes unknown.

mod attributes;
mod body;
mod entities;
mod environment;
mod globals;
mod initializers;
mod instructions;
mod long_lists;
mod metadata;
mod result_type;
mod source_map;
mod summary;
mod types;
mod values;

use std::ops::Range;
use std::str::FromStr;

use ascii::AsciiStr;
pub use body::{
    BodyContext, Excerpt, LoweredBody, clear_templates, ends_in_terminator, lower_body,
    lower_body_incrementally,
};
use bstr::ByteSlice;
pub use entities::lower_outline;
pub use environment::Environment;
use llvet_ir::{
    Feature, ItemId, Name, Span, Spanned, StringLiteral, StringPool, Type, parse_integer,
};
use llvet_syntax::ast::{self, AstNode};
use llvet_syntax::{SyntaxError, Tree};
use rustc_hash::FxHashMap;
pub use source_map::SourceMap;

/// The errors and side tables from parsing and lowering, for the rules to report.
#[derive(Debug, Default, PartialEq)]
pub struct SideTables {
    pub syntax_errors: Vec<Spanned<SyntaxError>>,
    pub lowering_errors: Vec<LoweringError>,
    /// Each `/* */` of an item, those in its bodies too.
    pub block_comments: Vec<Span>,
    /// Each use of a name such as `%T`, aliases included, as a [`llvet_ir::TypeKind::Named`].
    pub type_uses: Vec<Spanned<Type>>,
    /// Each type in the source whose validity depends on the version or on definitions.
    pub restricted_types: Vec<Spanned<Type>>,
    /// Each use of syntax that only some versions accept and that the IR does not record.
    pub required_features: Vec<Spanned<Feature>>,
}

impl SideTables {
    /// The number of entries that lowering added.
    fn count_lowered(&self) -> usize {
        self.lowering_errors.len()
            + self.type_uses.len()
            + self.restricted_types.len()
            + self.required_features.len()
    }
}

/// Text that the grammar accepts but that the IR cannot represent.
#[derive(Debug, PartialEq)]
pub struct LoweringError {
    pub kind: LoweringErrorKind,
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoweringErrorKind {
    Type,
    Number,
    Name,
    /// A keyword that is out of order, duplicated, or meaningless in its position.
    Keyword,
    LocalInConstant,
}

struct Lowerer<'a> {
    item: ItemId,
    strings: StringPool<'a>,
    environment: &'a Environment,
    /// Whether a local name is allowed here: in an instruction, but not inside a constant.
    allows_locals: bool,
    /// See `View::with_pointees`.
    keeps_pointees: bool,
    /// Types by their source text, so that their occurrences share one allocation.
    shared_types: FxHashMap<&'a [u8], Type>,
    long_lists: long_lists::LongLists<'a>,
    side_tables: SideTables,
}

impl<'a> Lowerer<'a> {
    fn new(item: ItemId, strings: StringPool<'a>, environment: &'a Environment) -> Self {
        Self {
            item,
            strings,
            environment,
            allows_locals: false,
            keeps_pointees: false,
            shared_types: FxHashMap::default(),
            long_lists: Default::default(),
            side_tables: SideTables::default(),
        }
    }

    fn record_syntax_errors(&mut self, tree: &Tree) {
        let spanned = |(range, error): &(Range<u32>, SyntaxError)| Spanned {
            span: Span::new(self.item, range.clone()),
            value: error.clone(),
        };
        self.side_tables.syntax_errors.extend(tree.errors.iter().map(spanned));
    }

    fn span<'n>(&self, node: impl AstNode<'n>) -> Span {
        Span::new(self.item, node.range())
    }

    fn spanned<'n, T>(&self, node: impl AstNode<'n>, value: T) -> Spanned<T> {
        Spanned { value, span: self.span(node) }
    }

    /// A string token that has no `!` or `c` before it.
    fn spanned_string(&self, node: ast::String) -> Spanned<StringLiteral> {
        self.spanned(node, self.strings.get_literal(node.range(), false))
    }

    /// The enum variant that a node's text spells, at the node's span.
    fn keyword<'n, T: FromStr>(&self, node: impl AstNode<'n>) -> Option<Spanned<T>> {
        word(node.text()).map(|value| self.spanned(node, value))
    }

    fn report_error<'n>(
        &mut self,
        kind: LoweringErrorKind,
        node: impl AstNode<'n>,
        message: String,
    ) {
        self.side_tables.lowering_errors.push(LoweringError {
            kind,
            span: self.span(node),
            message,
        });
    }

    fn require_feature<'n>(&mut self, feature: Feature, node: impl AstNode<'n>) {
        self.side_tables.required_features.push(self.spanned(node, feature));
    }

    /// The name of a token with a sigil.
    fn name<'n>(&mut self, node: impl AstNode<'n>) -> Name {
        self.check_name(node, &node.text()[1..]);
        Name::parse(&node.text()[1..])
    }

    fn spanned_name<'n>(&mut self, node: impl AstNode<'n>) -> Spanned<Name> {
        let name = self.name(node);
        self.spanned(node, name)
    }

    /// The number of a token such as `!7`, `#7` or `^7`.
    fn id<'n>(&mut self, node: impl AstNode<'n>) -> u32 {
        let digits = node.text()[1..].trim_ascii_start();
        self.check_name(node, digits);
        parse_id(digits)
    }

    #[inline]
    fn check_name<'n>(&mut self, node: impl AstNode<'n>, text: &[u8]) {
        if text.starts_with(b"\"") || text.len() >= 10 && text[0].is_ascii_digit() {
            self.check_quoted_or_long_name(node, text);
        }
    }

    #[inline(never)]
    fn check_quoted_or_long_name<'n>(&mut self, node: impl AstNode<'n>, text: &[u8]) {
        let message = match text {
            [b'"', ..] if llvet_ir::unescape(text).find_byte(0).is_some() => {
                "a name cannot contain a NUL byte".into()
            }
            [b'0'..=b'9', ..] if parse_integer(text).bits() > 32 => {
                format!("this number is too large: the limit is {}", u32::MAX)
            }
            _ => return,
        };
        self.report_error(LoweringErrorKind::Name, node, message);
    }

    /// An integer token that must lie between 0 and `limit`.
    fn unsigned(&mut self, node: ast::IntegerLiteral, limit: u64, what: &str) -> Option<u64> {
        let value = unsigned(node.text()).filter(|&value| value <= limit);
        if value.is_none() {
            self.report_error(
                LoweringErrorKind::Number,
                node,
                format!("{what} must be between 0 and {limit}"),
            );
        }
        value
    }

    /// Runs `lower` with local names forbidden.
    fn in_constant<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.allows_locals, false);
        let lowered = lower(self);
        self.allows_locals = outer;
        lowered
    }
}

fn word<T: FromStr>(text: &[u8]) -> Option<T> {
    AsciiStr::from_ascii(text).ok()?.as_str().parse().ok()
}

#[inline]
fn decimal(digits: &[u8]) -> Option<u64> {
    digits.iter().try_fold(0, |number: u64, &digit| {
        number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
    })
}

#[inline]
fn parse_id(digits: &[u8]) -> u32 {
    decimal(digits).and_then(|number| number.try_into().ok()).unwrap_or(u32::MAX)
}

#[inline]
fn unsigned(text: &[u8]) -> Option<u64> {
    match text {
        [b'u', ..] => parse_integer(text).try_into().ok(),
        _ => decimal(text),
    }
}
