//! Lowers attributes and calling conventions.

use llvet_ir::{
    Argument, ArgumentForm, Attribute, AttributeKind, AttributeWord, CallingConvention, Span,
    Spanned,
};
use llvet_syntax::ast::{self, AstNode};
use llvet_syntax::{Kind, Node};
use smallvec::SmallVec;

use super::{Lowerer, LoweringErrorKind, decimal, unsigned, word};

type Arguments = SmallVec<Spanned<Argument>, 1>;

/// The number of attributes in a call or a function's header, with those of its parameters.
pub(super) fn count_attributes(node: Node) -> usize {
    let count_child = |child: Node| match child.kind() {
        Kind::Arguments | Kind::Argument | Kind::Parameters | Kind::Parameter => {
            count_attributes(child)
        }
        kind => ast::AnyAttribute::can_cast(kind).into(),
    };
    node.children().map(count_child).sum()
}

impl Lowerer<'_> {
    pub(super) fn attribute(&mut self, node: ast::AnyAttribute) -> Attribute {
        use ast::AttributeVariant as Variant;
        let mut attribute = Attribute {
            kind: AttributeKind::String,
            span: self.span(node),
            form: ArgumentForm::Bare,
            arguments: SmallVec::new(),
        };
        let arguments = &mut attribute.arguments;
        let name = match node.variant() {
            Variant::GroupId(id) => {
                let number = Argument::Unsigned(self.id(id).into());
                arguments.push(self.spanned(id, number));
                return Attribute { kind: AttributeKind::Group, ..attribute };
            }
            Variant::StringAttribute(pair) => {
                self.argument(pair.key().into(), arguments);
                pair.value().into_iter().for_each(|value| self.argument(value.into(), arguments));
                return attribute;
            }
            Variant::Alignment(alignment) => {
                self.argument(alignment.value().into(), arguments);
                alignment.keyword().text()
            }
            Variant::Attribute(named) => {
                named.arguments().for_each(|argument| self.argument(argument, arguments));
                named.name().text()
            }
        };
        attribute.kind = word(name).unwrap_or(AttributeKind::Unknown);
        attribute.form = match node.text()[name.len()..].trim_ascii_start() {
            [b'=', ..] => ArgumentForm::Equals,
            [.., b')'] => ArgumentForm::Parenthesized,
            _ => ArgumentForm::Bare,
        };
        attribute
    }

    fn argument(&mut self, node: ast::AttributeArgument, arguments: &mut Arguments) {
        use ast::AttributeArgumentVariant as Variant;
        let argument = match node.variant() {
            Variant::AttributeWords(words) => return self.words(words, arguments),
            Variant::AttributeRange(range) => {
                arguments.push(self.spanned(range, Argument::Range));
                self.argument(range.start().into(), arguments);
                return self.argument(range.end().into(), arguments);
            }
            Variant::String(string) => Argument::String(self.spanned_string(string).value),
            Variant::IntegerLiteral(integer) => unsigned(integer.text())
                .map_or_else(|| Argument::parse_signed_or_big(integer.text()), Argument::Unsigned),
            Variant::Type(ty) => Argument::Type(self.ty(ty).into()),
        };
        arguments.push(self.spanned(node, argument));
    }

    fn words(&self, node: ast::AttributeWords, arguments: &mut Arguments) {
        if let Some(key) = node.key() {
            let end = key.range().start + key.name().len() as u32;
            let value = Argument::Key(AttributeWord::parse(key.name()));
            arguments.push(Spanned { value, span: Span { end, ..self.span(key) } });
        }
        let lower_word = |word: ast::Word, variant: fn(AttributeWord) -> Argument| {
            self.spanned(word, variant(AttributeWord::parse(word.text())))
        };
        let mut next: fn(AttributeWord) -> Argument = Argument::Word;
        for word in node.words() {
            match word.variant() {
                ast::WordOrPairVariant::WordPair(pair) => {
                    arguments.push(lower_word(pair.left(), Argument::Word));
                    arguments.push(lower_word(pair.right(), Argument::WordAfterBar));
                }
                ast::WordOrPairVariant::Word(word) => {
                    arguments.push(lower_word(word, next));
                    next = Argument::NextWord;
                }
            }
        }
    }

    /// The `align 4` of a global or a memory access. Unlike the attribute, it has no other form.
    pub(super) fn alignment(&mut self, slot: &mut Option<Spanned<u64>>, node: ast::Alignment) {
        let (keyword, number) = (node.keyword(), node.value());
        self.align(slot, number);
        let before = &node.text()
            [keyword.text().len()..(number.range().start - node.range().start) as usize];
        if let [.., b'(' | b'='] = before.trim_ascii_end() {
            let message = format!("expected 'align {}'", number.text().escape_ascii());
            self.report_error(LoweringErrorKind::Keyword, number, message);
        }
    }

    /// Stores `number` in `slot`, unless that holds an invalid alignment.
    pub(super) fn align(&mut self, slot: &mut Option<Spanned<u64>>, number: ast::IntegerLiteral) {
        let value = self.unsigned(number, u64::MAX, "an alignment");
        if slot.is_none_or(|earlier| earlier.value.is_power_of_two()) {
            *slot = value.map(|value| self.spanned(number, value));
        }
    }

    pub(super) fn calling_convention(
        &mut self,
        node: ast::CallingConvention,
    ) -> Spanned<CallingConvention> {
        let keyword = node.name().text();
        let length = node.number().filter(|_| keyword == b"riscv_vls_cc");
        let by_length = length.and_then(|length| {
            let convention =
                unsigned(length.text()).and_then(CallingConvention::riscv_vector_length);
            if convention.is_none() {
                let message = "a vector length is a power of two from 32 to 65536";
                self.report_error(LoweringErrorKind::Number, length, message.into());
            }
            convention
        });
        let convention =
            by_length.or(CallingConvention::from_keyword(keyword)).unwrap_or_else(|| {
                let number = match node.number() {
                    Some(number) => self.unsigned(number, u32::MAX.into(), "a calling convention"),
                    None => {
                        self.check_name(node, &keyword[2..]);
                        decimal(&keyword[2..])
                    }
                };
                CallingConvention(number.unwrap_or_default() as u32)
            });
        self.spanned(node, convention)
    }
}
