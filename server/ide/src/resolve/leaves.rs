//! Walks the tokens of a span, each with its position in the syntax and what it names.

use llvet_db::{Module, View};
use llvet_ir::{EntityKind, Name, Span, Symbol, unescape};
use llvet_syntax::ast::{self, AstNode};
use llvet_syntax::{Kind, Node};

use super::{Form, Fragment, Occurrence, Target, fragments};

/// A token other than a comment. Punctuation is left out.
pub struct Leaf {
    pub span: Span,
    pub kind: Kind,
    pub parent: Kind,
    /// It is in a position that allows only a block.
    pub is_block: bool,
    pub occurrence: Option<Occurrence>,
}

/// Visits the tokens that touch a span, in the order of the text.
pub fn leaves(module: &Module, within: Span, visit: &mut impl FnMut(Leaf)) {
    let view = module.view();
    fragments(module, within, &mut |fragment| {
        Walk { view: &view, fragment, within }.children(fragment.root, visit);
    });
}

struct Walk<'a> {
    view: &'a View<'a>,
    fragment: Fragment<'a>,
    within: Span,
}

/// A token with its neighbours.
#[derive(Clone, Copy)]
struct TokenContext<'a> {
    node: Node<'a>,
    parent: Node<'a>,
    /// The two siblings before it, the nearer one first.
    before: [Option<Node<'a>>; 2],
}

impl<'a> Walk<'a> {
    fn children(&self, parent: Node<'a>, visit: &mut impl FnMut(Leaf)) {
        let mut before = [None; 2];
        for node in parent.children() {
            let span = self.fragment.span(node);
            if span.start > self.within.end {
                break;
            }
            if span.end >= self.within.start {
                if !node.is_leaf() {
                    self.children(node, visit);
                } else if node.kind() != Kind::Punctuation {
                    visit(self.leaf(TokenContext { node, parent, before }, span));
                }
            }
            before = [Some(node), before[0]];
        }
    }

    fn leaf(&self, token: TokenContext, mut span: Span) -> Leaf {
        let (kind, parent) = (token.node.kind(), token.parent.kind());
        let named = self.target(token, span);
        let is_block = match named {
            Some((Target::Local(..), Form::Label)) => true,
            Some((Target::Local(..), _)) => token.is_block_operand(),
            _ => false,
        };
        let occurrence = named.map(|(target, form)| {
            let is_definition = match target {
                Target::Local(..) => form == Form::Label || self.defines_value(token, span),
                _ => span == self.fragment.entity.name_span,
            };
            let end = span.end - u32::from(form == Form::Label);
            Occurrence { target, span: Span { end, ..span }, form, is_definition }
        });
        span.end = span.end.min(self.fragment.entity.span.end);
        Leaf { span, kind, parent, is_block, occurrence }
    }

    fn target(&self, token: TokenContext, span: Span) -> Option<(Target, Form)> {
        let (text, entity) = (token.node.text(), self.fragment.entity);
        let name = || Name::parse(text[1..].trim_ascii_start());
        let target = match (token.node.kind(), token.parent.kind()) {
            (Kind::GlobalName, _) => Target::Global(name()),
            (Kind::ComdatName, _) => Target::Comdat(name()),
            (Kind::GroupId, _) => Target::AttributeGroup(name().number()?),
            (Kind::MetadataId, _) => Target::Node(name().number()?),
            (Kind::SummaryId, _) => Target::Summary(name().number()?),
            (Kind::MetadataName, _) if span == entity.name_span => match &entity.kind {
                EntityKind::NamedMetadata(name, _) => Target::NamedMetadata(name.clone()),
                _ => return None,
            },
            (Kind::LocalName, _) => self.percent_name(token, span, name())?,
            (Kind::Label, Kind::FunctionBody) => {
                return Some((self.local(Name::parse(&text[..text.len() - 1]))?, Form::Label));
            }
            (Kind::Keyword, Kind::Comdat) if token.parent_as::<ast::Comdat>()?.name().is_none() => {
                return Some((Target::Comdat(entity.global()?.name.clone()), Form::BareComdat));
            }
            (Kind::String, Kind::SummaryField) if self.names_summarized_global(token) => {
                let name = Name::Text(unescape(&text[1..text.len() - 1]).into());
                return Some((Target::Global(name), Form::String));
            }
            _ => return None,
        };
        Some((target, Form::Sigil))
    }

    /// Types share their sigil with values and blocks.
    fn percent_name(&self, token: TokenContext, span: Span, name: Name) -> Option<Target> {
        if let Some(function) = token.function_of_block() {
            let function = self.view.global(&Name::parse(&function.text()[1..]))?;
            return Some(Target::Local(function.name_span, name));
        }
        let is_type = match token.parent.kind() {
            Kind::NamedType | Kind::TypeDefinition => true,
            Kind::Error if self.function_name().is_none() => {
                self.fragment.entity.symbol().is_some()
            }
            Kind::Error => {
                self.view.definition(Symbol::Type(&name)).is_some()
                    && !token.follows_type()
                    && !(span.start > self.fragment.entity.head().end && token.names_result())
            }
            _ => false,
        };
        if is_type { Some(Target::Type(name)) } else { self.local(name) }
    }

    fn function_name(&self) -> Option<Span> {
        let global = self.fragment.entity.global()?;
        global.function().map(|_| global.name_span)
    }

    fn local(&self, name: Name) -> Option<Target> {
        Some(Target::Local(self.function_name()?, name))
    }

    fn defines_value(&self, token: TokenContext, span: Span) -> bool {
        match token.parent.kind() {
            Kind::Result | Kind::Parameter => true,
            Kind::Error => token.names_result() || self.fragment.entity.head().contains(span),
            _ => false,
        }
    }

    /// The string in `^0 = gv: (name: "f", …)`.
    fn names_summarized_global(&self, token: TokenContext) -> bool {
        let has_key = |field: ast::SummaryField, name: &[u8]| field.key().name() == name;
        let entry = self.fragment.root.children().find_map(ast::SummaryEntry::cast);
        token.parent_as().is_some_and(|field| has_key(field, b"name"))
            && entry.is_some_and(|entry| has_key(entry.field(), b"gv"))
    }
}

impl<'a> TokenContext<'a> {
    fn parent_as<T: AstNode<'a>>(self) -> Option<T> {
        T::cast(self.parent)
    }

    /// The text of the next token, if both are in a statement that did not parse.
    fn next_error_token(self) -> Option<&'a [u8]> {
        self.parent_as::<ast::Error>()?;
        Some(ast::ErrorToken::cast(self.node)?.next_token()?.text())
    }

    /// The `@f` of `blockaddress(@f, %block)` and of `uselistorder_bb @f, %block`.
    fn function_of_block(self) -> Option<ast::GlobalName<'a>> {
        if let Some(address) = self.parent_as::<ast::BlockAddress>() {
            return Some(address.function());
        }
        if let Some(order) = self.parent_as::<ast::BlockUseListOrder>() {
            return Some(order.function());
        }
        // Elsewhere a comma is followed by a type, and a type by more than `)`.
        let [_comma, function] = self.before;
        function.filter(|_| self.next_error_token() == Some(b")")).and_then(ast::GlobalName::cast)
    }

    fn is_block_operand(self) -> bool {
        if let Some(incoming) = self.parent_as::<ast::Incoming>() {
            return incoming.block().range() == self.node.range();
        }
        matches!(self.parent.kind(), Kind::BlockAddress | Kind::BlockUseListOrder)
            || self.before[0].is_some_and(|before| before.text() == b"label")
    }

    fn names_result(self) -> bool {
        self.next_error_token() == Some(b"=")
    }

    /// Among the bare tokens of a broken statement.
    fn follows_type(self) -> bool {
        self.before[0].is_some_and(|before| {
            before.kind().is_type()
                || matches!(before.kind(), Kind::LocalName)
                || matches!(before.text(), b"ptr" | b">" | b"]" | b"}" | b"*")
        })
    }
}
