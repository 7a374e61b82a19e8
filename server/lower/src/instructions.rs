//! Lowers instructions and constant expressions, each child by its kind.

use llvet_ir::{Bundle, Instruction, Opcode, Operand, Operation, Spanned, Type, parse_integer};
use llvet_syntax::Kind;
use llvet_syntax::ast::{self, AstNode};
use thin_vec::ThinVec;

use super::attributes::count_attributes;
use super::{Lowerer, word};

/// The capacity for the operands of `node`: growing or shrinking a vector copies it.
fn count_operands(opcode: Opcode, node: ast::Operation) -> usize {
    let count_part = |part: ast::OperationPart| match part.kind() {
        Kind::TypedValue | Kind::Clause => 1,
        Kind::Incoming => 2,
        Kind::Arguments => 1 + part.syntax().children().count(),
        _ => 0,
    };
    match opcode {
        Opcode::Load => 1,
        Opcode::Store | Opcode::ICmp | Opcode::FCmp => 2,
        _ if opcode.is_integer_binary() || opcode.is_float_binary() => 2,
        _ => node.parts().map(count_part).sum(),
    }
}

impl<'a> Lowerer<'a> {
    /// Fills in `instruction`, which starts as [`Instruction::invalid`], except for its result and
    /// its block. It is lowered in place, since moving it would take a call of `memcpy`.
    pub(super) fn instruction(&mut self, node: ast::Operation<'a>, instruction: &mut Instruction) {
        let mut operands = Vec::new();
        for part in node.parts() {
            self.instruction_part(instruction, &mut operands, node, part);
        }
        instruction.operands = operands.into();
        instruction.ty = self.type_of(instruction);
    }

    fn instruction_part(
        &mut self,
        instruction: &mut Instruction,
        operands: &mut Vec<Operand>,
        operation: ast::Operation,
        part: ast::OperationPart<'a>,
    ) {
        use ast::OperationPartVariant as Variant;
        match part.variant() {
            Variant::Result(result) => {
                instruction.result_length = result.name().text().len() as u32
            }
            Variant::Keyword(keyword) => {
                self.instruction_keyword(instruction, operands, operation, keyword)
            }
            Variant::Flag(flag) => self.flag(instruction, flag),
            Variant::TypedValue(value) => operands.push(self.typed_value(value)),
            Variant::MetadataOperand(metadata) => operands.push(self.typed_value(metadata)),
            Variant::Alignment(node) if instruction.opcode.is_call() => {
                instruction.call_mut().attributes.push(self.attribute(node.into()));
            }
            Variant::Alignment(node) => {
                let mut alignment = instruction.alignment();
                self.alignment(&mut alignment, node);
                instruction.alignment = alignment
                    .map(|it| (it.value, instruction.make_relative(it.span)))
                    .unwrap_or_default();
            }
            Variant::Incoming(incoming) => {
                let ty = instruction.explicit_type().expect("a phi starts with its type");
                operands.push(self.operand(ty.cloned(), incoming.value()));
                operands.push(self.implied_operand(Type::LABEL, incoming.block()));
            }
            Variant::Arguments(arguments) => self.arguments(instruction, operands, arguments),
            Variant::Bundle(node) => {
                let start = operands.len();
                operands.extend(node.operands().map(|operand| self.typed_value(operand)));
                let operands = start..operands.len();
                let bundle = Bundle {
                    tag: self.spanned_string(node.tag()),
                    span: self.span(node),
                    operands,
                };
                instruction.call_mut().bundles.push(bundle);
            }
            Variant::CallingConvention(convention) => {
                instruction.call_mut().convention = Some(self.calling_convention(convention));
            }
            Variant::Clause(clause) => {
                instruction.details_mut().filters.push(clause.is_filter());
                operands.push(self.typed_value(clause.value()));
            }
            Variant::Word(word) => {
                let operation = Operation::parse(instruction.opcode, word.text());
                instruction.details_mut().operation = Some(self.spanned(word, operation));
            }
            Variant::Ordering(ordering) => {
                instruction.details_mut().orderings.extend(self.keyword(ordering))
            }
            Variant::SyncScope(scope) => {
                instruction.details_mut().sync_scope = Some(self.spanned_string(scope.name()))
            }
            Variant::InRange(range) => {
                let bounds = [range.start(), range.end()]
                    .map(|bound| self.spanned(bound, parse_integer(bound.text())));
                instruction.details_mut().in_range = Some(bounds.into());
            }
            Variant::AddressSpace(node) => {
                let space = self.address_space(node).map(|space| self.spanned(node, space));
                instruction.details_mut().address_space = space;
            }
            Variant::Attachment(attachment) => {
                if instruction.attachments.is_empty() {
                    instruction.attachments =
                        ThinVec::with_capacity(operation.attachments().count());
                }
                instruction.attachments.push(self.attachment(attachment));
            }
            Variant::IntegerLiteral(literal)
                if matches!(instruction.opcode, Opcode::ExtractValue | Opcode::InsertValue) =>
            {
                let index = self.unsigned(literal, u32::MAX.into(), "an index").unwrap_or_default();
                instruction.details_mut().indices.push(self.spanned(literal, index));
            }
            Variant::IntegerLiteral(literal) => {
                self.untyped_operand(instruction, operands, literal.into())
            }
            Variant::Type(ty) => {
                let ty = self.explicit_type(instruction.opcode, ty);
                instruction.explicit_type = (ty.value, instruction.make_relative(ty.span));
            }
            Variant::AnyAttribute(attribute) => {
                instruction.call_mut().attributes.push(self.attribute(attribute));
            }
            Variant::Value(value) => self.untyped_operand(instruction, operands, value),
        }
    }

    fn instruction_keyword(
        &mut self,
        instruction: &mut Instruction,
        operands: &mut Vec<Operand>,
        operation: ast::Operation,
        node: ast::Keyword,
    ) {
        match node.text() {
            b"tail" | b"musttail" | b"notail" => self.flag(instruction, node),
            text if instruction.opcode == Opcode::Invalid => {
                instruction.opcode = word(text).unwrap_or(Opcode::Invalid);
                instruction.relative_opcode_span = instruction.make_relative(self.span(node));
                *operands = Vec::with_capacity(count_operands(instruction.opcode, operation));
                if instruction.opcode.is_call() {
                    instruction.call_mut().attributes.all =
                        Vec::with_capacity(count_attributes(operation.syntax()));
                }
            }
            b"caller" => instruction.details_mut().unwinds_to_caller = true,
            b"inrange" => instruction.details_mut().in_range_index = Some(self.span(node)),
            _ => {}
        }
    }

    fn flag<'n>(&self, instruction: &mut Instruction, node: impl AstNode<'n>) {
        // `inbounds nuw` fits, while the default capacity would double the allocation.
        if instruction.flags.is_empty() {
            instruction.flags = ThinVec::with_capacity(2);
        }
        instruction.flags.extend(self.keyword(node));
    }

    /// Appends a value that has no type annotation: a second operand, a callee or a pad.
    #[inline]
    fn untyped_operand(
        &mut self,
        instruction: &Instruction,
        operands: &mut Vec<Operand>,
        node: ast::Value<'a>,
    ) {
        let ty = match operands.first() {
            Some(first) => Spanned { value: first.ty.clone(), span: first.type_span },
            None if instruction.opcode.is_call() => {
                let space = instruction.details().address_space.map(|space| space.value);
                self.spanned(node, Type::pointer(space.unwrap_or(self.environment.program_space)))
            }
            None => self.spanned(node, Type::TOKEN),
        };
        operands.push(self.operand(ty, node));
    }

    fn arguments(
        &mut self,
        instruction: &mut Instruction,
        operands: &mut Vec<Operand>,
        list: ast::Arguments<'a>,
    ) {
        let explicit_type =
            instruction.explicit_type().map_or(Type::UNKNOWN, |ty| ty.value.clone());
        let call = instruction.call_mut();
        call.arguments_span = self.span(list);
        call.attributes.end_list();
        for item in list.items() {
            match item.variant() {
                ast::ArgumentItemVariant::Argument(argument) => {
                    let ty = self.spanned_type(argument.ty());
                    for attribute in argument.attributes() {
                        call.attributes.push(self.attribute(attribute));
                    }
                    call.attributes.end_list();
                    operands.push(self.operand(ty, argument.value()));
                }
                ast::ArgumentItemVariant::Ellipsis(ellipsis) => {
                    call.ellipsis = Some(self.span(ellipsis))
                }
            }
        }
        call.argument_count = operands.len() - 1;
        call.signature = match explicit_type.is_function() {
            true => explicit_type,
            false => Type::function(
                explicit_type,
                operands[1..].iter().map(|operand| operand.ty.clone()),
                false,
            ),
        };
    }
}
