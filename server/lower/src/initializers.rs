//! Lowers the initializer of a global variable, with its arrays and structs in packed form.

use llvet_ir::{AggregateKind, GlobalOffset, Operand, PackedNumber, Span, Value};
use llvet_syntax::Kind;
use llvet_syntax::ast::{self, AstNode};

use super::Lowerer;
use super::long_lists::estimate_length;

impl<'a> Lowerer<'a> {
    #[inline]
    pub(super) fn lower_initializer(&mut self, node: ast::TypedValue<'a>) -> Operand {
        let kind = match node.value().kind() {
            Kind::ArrayConstant => AggregateKind::Array,
            Kind::StructConstant => AggregateKind::Struct,
            Kind::PackedStructConstant => AggregateKind::PackedStruct,
            _ => return self.typed_value(node),
        };
        self.lower_aggregate(kind, node)
    }

    fn lower_aggregate(&mut self, kind: AggregateKind, node: ast::TypedValue<'a>) -> Operand {
        let ty = self.spanned_type(node.ty());
        let list = ast::ConstantList::cast_unchecked(node.value().syntax());
        let span = self.span(list);
        let mut elements = self.lower_elements(list, span);
        self.lower_list_chunks(
            list.syntax(),
            |this, tree| this.lower_elements(ast::ConstantList::from_root(tree), span),
            |chunk, chunk_count| elements.append(chunk, chunk_count),
        );
        let value = match elements.numbers.is_empty() {
            true => Value::Aggregate(kind, elements.operands.into()),
            false => Value::PackedAggregate(kind, elements.numbers.into()),
        };
        Operand { ty: ty.value, type_span: ty.span, value, span }
    }

    /// `list` is the aggregate at `span`, or a chunk of it.
    fn lower_elements(&mut self, list: ast::ConstantList<'a>, span: Span) -> ElementList {
        let capacity = list.elements().count();
        let mut elements = ElementList { span, numbers: Vec::new(), operands: Vec::new() };
        for node in list.elements() {
            elements.push(self.lower_initializer(node), capacity);
        }
        elements
    }
}

/// The elements of the aggregate at `span`. They are in `numbers` as long as all can be packed.
struct ElementList {
    span: Span,
    numbers: Vec<PackedNumber>,
    operands: Vec<Operand>,
}

impl ElementList {
    #[inline]
    fn push(&mut self, mut element: Operand, capacity: usize) {
        if self.operands.is_empty() {
            if let Some(number) = PackedNumber::new(&element, self.span) {
                self.numbers.reserve_exact(capacity - self.numbers.len());
                return self.numbers.push(number);
            }
            self.operands.reserve_exact(capacity);
            self.unpack_numbers();
        }
        if let Value::Expression(expression) = &element.value
            && let Some(address) = GlobalOffset::new(expression)
        {
            element.value = Value::GlobalOffset(address.into());
        }
        self.operands.push(element);
    }

    /// Appends `chunk`. `chunk_count` is the number of chunks if this is the first one, or else 0.
    fn append(&mut self, mut chunk: Self, chunk_count: usize) {
        if self.operands.is_empty() && chunk.operands.is_empty() {
            self.numbers.reserve_exact(estimate_length(chunk.numbers.len(), chunk_count));
            return self.numbers.append(&mut chunk.numbers);
        }
        self.unpack_numbers();
        chunk.unpack_numbers();
        self.operands.reserve_exact(estimate_length(chunk.operands.len(), chunk_count));
        self.operands.append(&mut chunk.operands);
    }

    fn unpack_numbers(&mut self) {
        let numbers = std::mem::take(&mut self.numbers);
        self.operands.extend(numbers.into_iter().map(|number| number.unpack(self.span)));
    }
}
