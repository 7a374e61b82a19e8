//! Reads metadata with an expected structure, and stops at the first error.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::RangeInclusive;

use llvet_db::View;
use llvet_ir::{
    Feature, Metadata, MetadataNode, MetadataOperand, NodeKind, Operand, Span, Type, Value,
};

use crate::counted;
use crate::limits::MAX_METADATA_CHAIN;
use crate::rules::constants::identity::differ;
use crate::rules::downgrade::metadata::Translation;
use crate::{Checker, Report, Rule};

pub enum MetadataError {
    /// An operand is undefined or malformed, which has been reported.
    Unknown,
    /// The metadata is invalid at this span, wherever it is used.
    Content(Span, String),
    /// The metadata is invalid for this use.
    Use(String),
    /// This use needs a feature that the version lacks.
    UnsupportedUse(Feature),
    /// Only newer versions accept the text at this span.
    Unsupported(Span, String, Translation),
}

pub type Checked<T = ()> = Result<T, MetadataError>;

impl MetadataError {
    #[cold]
    pub fn at(span: Span, message: impl Display) -> Self {
        Self::Content(span, message.to_string())
    }

    /// `user` is the attachment or entry that refers to the metadata.
    pub fn report<'a>(
        self,
        checker: &'a Checker,
        rule: &'static Rule,
        user: Span,
    ) -> Option<Report<'a>> {
        match self {
            Self::Unknown => None,
            Self::Use(message) => Some(checker.report(rule, user, message)),
            Self::UnsupportedUse(feature) => Some(checker.report_unsupported(rule, user, feature)),
            Self::Unsupported(span, message, translation) => {
                let report = Self::Content(span, message).report(checker, rule, user)?;
                translation.add_fix(checker, report.mark_versions_named(), span);
                Some(report)
            }
            Self::Content(span, message) => {
                let report = checker.report(rule, span, message);
                if !user.contains(span) {
                    report.related(user, "used here");
                }
                Some(report)
            }
        }
    }
}

pub fn ensure(holds: bool, span: Span, message: impl Display) -> Checked {
    if holds { Ok(()) } else { Err(MetadataError::at(span, message)) }
}

pub fn ensure_use(holds: bool, message: impl Display) -> Checked {
    if holds { Ok(()) } else { Err(MetadataError::Use(message.to_string())) }
}

/// Requires an operand count in `counts`; `usize::MAX` means no upper bound.
pub fn ensure_count(node: &MetadataNode, counts: RangeInclusive<usize>, what: &str) -> Checked {
    let count = operands(node).len();
    if counts.contains(&count) {
        return Ok(());
    }
    let expected = match counts.into_inner() {
        (0, 0) => "none".into(),
        (min, usize::MAX) => format!("at least {min}"),
        (min, max) if min == max => min.to_string(),
        (min, max) => format!("{min} or {max}"),
    };
    let found = counted(count, "operand");
    Err(MetadataError::at(node.span, format_args!("{what} has {found}, expected {expected}")))
}

/// The operands of a node that [`Reader::tuple`] gave.
pub fn operands(node: &MetadataNode) -> &[MetadataOperand] {
    if node.kind == NodeKind::Tuple { &node.operands } else { &[] }
}

pub fn is_node(operand: &MetadataOperand) -> bool {
    matches!(operand.value, Metadata::Reference(_) | Metadata::Node(_))
}

pub fn is_string(operand: &MetadataOperand) -> bool {
    operand.metadata_string().is_some()
}

/// In each method, `what` names the operand in a message.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub view: &'a View<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(checker: &Checker<'a>) -> Self {
        Self { view: checker.view }
    }

    pub fn has(self, feature: Feature) -> bool {
        self.view.version().has(feature)
    }

    pub fn require_feature(self, feature: Feature, span: Span) -> Checked {
        if self.has(feature) {
            Ok(())
        } else {
            let message = feature.format_unsupported_message(self.view.version());
            Err(MetadataError::Unsupported(span, message, Translation::None))
        }
    }

    /// `None` if `operand` is not a node. An undefined node is of unknown kind.
    pub fn kind(self, operand: &MetadataOperand) -> Option<NodeKind> {
        let kind = match &operand.value {
            Metadata::Reference(number) => {
                self.view.node_kind(*number).unwrap_or(NodeKind::Unknown)
            }
            Metadata::Node(node) => node.kind,
            _ => return None,
        };
        Some(kind)
    }

    /// The node of an operand, unless it is undefined, broken or of an unknown kind.
    pub fn get_valid_node(self, operand: &'a MetadataOperand) -> Option<&'a MetadataNode> {
        self.view.resolve(operand).filter(|node| !node.is_broken && node.kind != NodeKind::Unknown)
    }

    /// To LLVM, expressions and assignment ids are nodes without operands, so they pass too.
    pub fn tuple(self, operand: &'a MetadataOperand, what: &str) -> Checked<&'a MetadataNode> {
        use NodeKind::{DIAssignID, DIExpression, Tuple};
        match self.get_valid_node(operand) {
            Some(node) if matches!(node.kind, Tuple | DIExpression | DIAssignID) => Ok(node),
            None if is_node(operand) => Err(MetadataError::Unknown),
            _ => Err(self.unexpected(operand, what, "a tuple")),
        }
    }

    pub fn string<'o>(self, operand: &'o MetadataOperand, what: &str) -> Checked<Cow<'o, [u8]>> {
        self.as_string(operand).ok_or_else(|| self.unexpected(operand, what, "a string"))
    }

    pub fn as_string(self, operand: &MetadataOperand) -> Option<Cow<'_, [u8]>> {
        Some(operand.metadata_string()?.bytes())
    }

    pub fn is_text(self, operand: &MetadataOperand, text: &str) -> bool {
        operand.metadata_string().is_some_and(|string| string == text)
    }

    pub fn constant(self, operand: &'a MetadataOperand, what: &str) -> Checked<&'a Operand> {
        match operand.operand() {
            Some(constant) if !constant.is_unknown() => Ok(constant),
            _ => Err(self.unexpected(operand, what, "a constant")),
        }
    }

    /// An integer literal, with its type and its value read as unsigned.
    pub fn integer(self, operand: &MetadataOperand, what: &str) -> Checked<(Type, u128)> {
        let unexpected = || self.unexpected(operand, what, "an integer constant");
        let constant = operand.operand().ok_or_else(unexpected)?;
        let is_integer = constant.ty.is_integer();
        match (constant.unsigned(), &constant.value) {
            (Some(value), _) => Ok((constant.ty.clone(), value)),
            (None, Value::Undef | Value::Poison) => Err(unexpected()),
            (None, Value::Expression(_)) if references_global(constant) => Err(unexpected()),
            _ if constant.ty.is_byte() => Err(unexpected()),
            // The constant folds to an integer, is very wide, or is invalid for its type.
            _ if is_integer || matches!(constant.value, Value::Integer(_)) => {
                Err(MetadataError::Unknown)
            }
            _ => Err(unexpected()),
        }
    }

    /// An integer literal of one type.
    pub fn integer_of(self, ty: &Type, operand: &MetadataOperand, what: &str) -> Checked<u128> {
        let (found, value) = self.integer(operand, what)?;
        ensure(found == ty, operand.span, format_args!("{what} is '{found}', expected '{ty}'"))?;
        Ok(value)
    }

    #[cold]
    pub fn unexpected(
        self,
        operand: &MetadataOperand,
        what: &str,
        expected: &str,
    ) -> MetadataError {
        let is_unknown = self.kind(operand) == Some(NodeKind::Unknown)
            || operand.operand().is_some_and(Operand::is_unknown);
        if is_unknown {
            return MetadataError::Unknown;
        }
        let found = self.describe(operand);
        MetadataError::at(operand.span, format_args!("{what} is {found}, expected {expected}"))
    }

    pub fn describe(self, operand: &MetadataOperand) -> String {
        match (&operand.value, self.kind(operand)) {
            (_, Some(NodeKind::Tuple)) => "a tuple".into(),
            (_, Some(NodeKind::Unknown)) => "a node".into(),
            (_, Some(kind)) => format!("a !{kind}"),
            (Metadata::String(string), _) if string.has_prefix() => "a metadata string".into(),
            (Metadata::String(_), _) => "a string".into(),
            (Metadata::List(_), _) => "a list".into(),
            (Metadata::Flags { .. } | Metadata::FlagList(_), _) => "a set of flags".into(),
            (Metadata::Value(value), _) => match value.value {
                Value::Undef | Value::Poison => format!("'{}'", self.view.text(value.span)),
                Value::Expression(_) => "a constant expression".into(),
                _ => format!("a value of type '{}'", value.ty),
            },
            _ => format!("'{}'", self.view.text(operand.span)),
        }
    }

    /// Whether LLVM uniques `first` and `second` to one node, as it does equal non-`distinct`
    /// nodes.
    pub fn is_same_node(self, first: &'a MetadataNode, second: &'a MetadataNode) -> bool {
        self.compare_nodes(first, second, &mut { MAX_METADATA_CHAIN })
    }

    pub fn is_same(self, first: &'a MetadataOperand, second: &'a MetadataOperand) -> bool {
        self.compare(first, second, &mut { MAX_METADATA_CHAIN })
    }

    fn compare_nodes(
        self,
        first: &'a MetadataNode,
        second: &'a MetadataNode,
        steps: &mut usize,
    ) -> bool {
        if first.id() == second.id() || *steps == 0 {
            return true;
        }
        *steps -= 1;
        !(first.is_distinct || second.is_distinct)
            && (first.kind, first.operands.len()) == (second.kind, second.operands.len())
            && first.operands.iter().zip(&second.operands).all(|(first, second)| {
                first.field == second.field && self.compare(first, second, steps)
            })
    }

    fn compare(
        self,
        first: &'a MetadataOperand,
        second: &'a MetadataOperand,
        steps: &mut usize,
    ) -> bool {
        if is_node(first) && is_node(second) {
            let nodes = self.get_valid_node(first).zip(self.get_valid_node(second));
            return nodes.is_none_or(|(first, second)| self.compare_nodes(first, second, steps));
        }
        match (&first.value, &second.value) {
            (Metadata::Null, Metadata::Null) => true,
            (Metadata::String(first), Metadata::String(second)) => first == second,
            (Metadata::Boolean(first), Metadata::Boolean(second)) => first == second,
            (Metadata::List(first), Metadata::List(second)) => {
                self.compare_nodes(first, second, steps)
            }
            (Metadata::Value(first), Metadata::Value(second)) => {
                first.ty.agrees(&second.ty) && !differ(self.view, first, second)
            }
            _ => {
                let [first, second] = [first, second].map(|it| {
                    it.unsigned_value().map(Into::into).or_else(|| it.value.to_big_integer())
                });
                first.is_some() && first == second
            }
        }
    }
}

fn references_global(constant: &Operand) -> bool {
    let mut found = false;
    constant.walk(&mut |operand| found |= operand.global().is_some());
    found
}
