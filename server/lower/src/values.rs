//! Lowers operands and constants.

use llvet_ir::{
    AggregateKind, BlockAddress, FloatKind, FloatLiteral, InlineAssembly, Instruction, LocalId,
    Operand, Spanned, Type, TypeKind, Value, parse_integer,
};
use llvet_syntax::Kind;
use llvet_syntax::ast::{self, AstNode};

use super::{Lowerer, LoweringErrorKind, decimal};

impl<'a> Lowerer<'a> {
    pub(super) fn typed_value(&mut self, node: impl Into<ast::Operand<'a>>) -> Operand {
        let node = node.into();
        let ty = self.spanned_type(node.ty());
        self.operand(ty, node.value())
    }

    /// A value without a type annotation.
    pub(super) fn implied_operand(&mut self, ty: Type, node: ast::Value<'a>) -> Operand {
        self.operand(self.spanned(node, ty), node)
    }

    /// A value, or metadata where the type is `metadata`.
    #[inline]
    pub(super) fn operand(&mut self, ty: Spanned<Type>, node: ast::Value<'a>) -> Operand {
        // The common kinds avoid the large stack frame of `value`.
        let value = match node.kind() {
            Kind::LocalName if self.allows_locals => {
                self.check_name(node, &node.text()[1..]);
                Value::Local(LocalId::UNLINKED)
            }
            Kind::Integer => lower_integer(node.text()),
            _ => self.value(&ty.value, node),
        };
        Operand { ty: ty.value, type_span: ty.span, value, span: self.span(node) }
    }

    /// `node` is not a local name where one is allowed.
    #[inline(never)]
    fn value(&mut self, ty: &Type, node: ast::Value<'a>) -> Value {
        use ast::ValueVariant as Variant;
        match node.variant() {
            Variant::LocalName(_) => {
                let message = "a local value cannot be used here: only constants and globals can";
                self.report_error(LoweringErrorKind::LocalInConstant, node, message.into());
                Value::Unknown
            }
            Variant::GlobalName(name) => Value::Global(self.name(name)),
            Variant::IntegerLiteral(literal) => lower_integer(literal.text()),
            Variant::FloatLiteral(literal) => {
                let kind =
                    if let TypeKind::Float(kind) = ty.kind() { *kind } else { FloatKind::Double };
                Value::Float(FloatLiteral::parse(literal.text(), kind))
            }
            Variant::KeywordConstant(keyword) => match keyword.text() {
                b"true" => Value::Boolean(true),
                b"false" => Value::Boolean(false),
                b"null" => Value::Null,
                b"none" => Value::None,
                b"undef" => Value::Undef,
                b"poison" => Value::Poison,
                _ => Value::Zero,
            },
            Variant::StringConstant(constant) => {
                Value::String(self.strings.get_literal(constant.string().range(), true))
            }
            Variant::ArrayConstant(list) => self.aggregate(AggregateKind::Array, list.into()),
            Variant::VectorConstant(list) => self.aggregate(AggregateKind::Vector, list.into()),
            Variant::StructConstant(list) => self.aggregate(AggregateKind::Struct, list.into()),
            Variant::PackedStructConstant(list) => {
                self.aggregate(AggregateKind::PackedStruct, list.into())
            }
            Variant::PointerAuthentication(list) => {
                Value::PointerAuthentication(self.elements(list.into()).into())
            }
            Variant::Splat(splat) => {
                Value::Splat(self.in_constant(|this| this.typed_value(splat.element())).into())
            }
            Variant::ConstantExpression(node) => {
                let mut expression = Box::new(Instruction::invalid(self.span(node)));
                self.in_constant(|this| this.instruction(node.into(), &mut expression));
                Value::Expression(expression)
            }
            Variant::BlockAddress(address) => Value::BlockAddress(Box::new(BlockAddress {
                function: self.spanned_name(address.function()),
                block: self.spanned_name(address.block()),
            })),
            Variant::GlobalWrapper(wrapper) => {
                let name = self.spanned_name(wrapper.global()).into();
                if wrapper.is_no_cfi() {
                    Value::NoCfi(name)
                } else {
                    Value::DsoLocalEquivalent(name)
                }
            }
            Variant::InlineAssembly(assembly) => Value::InlineAssembly(Box::new(InlineAssembly {
                template: self.spanned_string(assembly.template()),
                constraints: self.spanned_string(assembly.constraints()),
                has_side_effects: assembly.has_side_effects(),
                aligns_stack: assembly.aligns_stack(),
                is_intel_dialect: assembly.is_intel_dialect(),
                can_unwind: assembly.can_unwind(),
            })),
            Variant::Metadata(metadata) => Value::Metadata(self.metadata(metadata.into()).into()),
        }
    }

    fn aggregate(&mut self, kind: AggregateKind, node: ast::ConstantList<'a>) -> Value {
        Value::Aggregate(kind, self.elements(node).into())
    }

    fn elements(&mut self, node: ast::ConstantList<'a>) -> Vec<Operand> {
        let elements = node.elements();
        let mut operands = Vec::with_capacity(elements.clone().count());
        self.in_constant(|this| operands.extend(elements.map(|element| this.typed_value(element))));
        operands
    }
}

#[inline]
pub(crate) fn lower_integer(text: &[u8]) -> Value {
    let small = match text {
        [b'-', digits @ ..] => decimal(digits).and_then(|value| 0_i64.checked_sub_unsigned(value)),
        _ => decimal(text).and_then(|value| value.try_into().ok()),
    };
    small.map_or_else(|| parse_big_or_hex_integer(text), Value::Integer)
}

#[cold]
fn parse_big_or_hex_integer(text: &[u8]) -> Value {
    match i64::try_from(parse_integer(text)) {
        Ok(value) => Value::Integer(value),
        Err(error) => Value::BigInteger(error.into_original().into()),
    }
}
