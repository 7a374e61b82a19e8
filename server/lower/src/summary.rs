//! Lowers ThinLTO summary entries.

use llvet_ir::{Spanned, SummaryElement, SummaryValue, parse_integer};
use llvet_syntax::ast::{self, AstNode};

use super::Lowerer;

impl Lowerer<'_> {
    pub(super) fn summary_element(&mut self, node: ast::SummaryElement) -> SummaryElement {
        use ast::SummaryElementVariant as Variant;
        let value = match node.variant() {
            Variant::SummaryField(field) => SummaryValue::Field {
                key: field.key().name().into(),
                value: self.summary_field_value(field).into(),
            },
            Variant::SummaryList(list) => SummaryValue::List(
                list.elements().map(|element| self.summary_element(element)).collect(),
            ),
            Variant::SummaryAccess(access) => {
                self.summary_reference(Some(access.access()), access.id())
            }
            Variant::SummaryId(id) => self.summary_reference(None, id),
            Variant::String(string) => SummaryValue::String(self.spanned_string(string).value),
            Variant::Word(word) => SummaryValue::Word(word.text().into()),
            Variant::IntegerLiteral(literal) => match literal.text() {
                text @ [b'-' | b's', ..] => SummaryValue::Signed(parse_integer(text)),
                text => SummaryValue::Unsigned(parse_integer(text)),
            },
        };
        self.spanned(node, value)
    }

    fn summary_field_value(&mut self, field: ast::SummaryField) -> SummaryElement {
        let value = field.value();
        let Some(end) = field.range_end() else { return self.summary_element(value) };
        let bounds = [value.text(), end.text()].map(parse_integer);
        Spanned {
            value: SummaryValue::Range(bounds.into()),
            span: self.span(value).to(self.span(end)),
        }
    }

    fn summary_reference(&mut self, access: Option<ast::Word>, id: ast::SummaryId) -> SummaryValue {
        let number = Spanned { value: self.id(id), span: self.span(id) };
        SummaryValue::Reference { access: access.map(|word| word.text().into()), number }
    }
}
