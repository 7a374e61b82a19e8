//! Checks every constant against its type annotation, wherever it appears.

mod aggregate;
pub(crate) mod escapes;
mod expression;
mod float;
pub(crate) mod fold;
mod hoist;
pub(crate) mod identity;
mod integer;
mod pointer;
pub(crate) mod scalar;

use llvet_ir::{
    Body, Entity, EntityKind, Instruction, MetadataOperand, Operand, Setting, Spanned, Type, Value,
};

use super::stop::{Checked, Reported};
use crate::{Checker, RuleGroup, Scope};

/// The operands of instructions are checked along with the instructions.
pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &scalar::CONSTANT_TYPE,
        &integer::TRUNCATED_INTEGER,
        &float::FLOAT_LITERAL,
        &aggregate::AGGREGATE_CONSTANT,
        &escapes::C_ESCAPE,
        &expression::REMOVED_CONSTANT_EXPRESSION,
        &pointer::POINTER_CONSTANT,
    ],
    entity: check_entity,
    ..RuleGroup::EMPTY
};

/// Where the outermost constant appears.
#[derive(Clone, Copy)]
pub(crate) enum ConstantContext<'a> {
    /// The span of a variable's type can be edited without regard to its users.
    Global(&'a Operand),
    /// An instruction, and the index of its operand.
    Operand(&'a Scope<'a>, &'a Instruction, usize),
    /// LLVM parses the constants here, but does not verify them.
    Metadata,
    /// As if each removed expression had become an instruction.
    Hoisted,
}

impl ConstantContext<'_> {
    /// If the type annotation of `constant` is also the result type: the other type that users
    /// expect.
    fn find_intended_type(self, constant: &Operand) -> Option<Type> {
        let Self::Operand(scope, user, index) = self else { return None };
        let is_whole = user.operands[index].span == constant.span;
        let used =
            scope.used_type(user.result.filter(|_| is_whole && types_result(user, constant))?)?;
        (used != user.ty).then_some(used.clone())
    }
}

/// Whether the type annotation of `operand` also determines the result type of `user`.
pub(crate) fn types_result(user: &Instruction, operand: &Operand) -> bool {
    user.ty == operand.ty && user.explicit_type().is_none_or(|it| it.span == operand.type_span)
}

#[derive(Clone, Copy)]
pub(crate) struct Constants<'a> {
    pub checker: &'a Checker<'a>,
    pub context: ConstantContext<'a>,
}

fn check_entity(checker: &Checker, entity: &Entity) {
    if let EntityKind::Global(global) = &entity.kind {
        for operand in global.operands() {
            let _ = Constants { checker, context: ConstantContext::Global(operand) }.check(operand);
        }
    }
    if let EntityKind::Setting(Setting::Assembly, assembly) = &entity.kind {
        escapes::check_assembly(checker, assembly);
    }
    if let EntityKind::UseListOrder(order) = &entity.kind {
        check_unverified(checker, &order.value);
    }
    entity.metadata().for_each(|metadata| check_metadata(checker, metadata));
}

/// For a constant that LLVM parses but does not verify.
pub(crate) fn check_unverified(checker: &Checker, operand: &Operand) {
    let _ = Constants { checker, context: ConstantContext::Metadata }.check(operand);
}

pub(crate) fn check_metadata(checker: &Checker, metadata: &MetadataOperand) {
    metadata.walk(&mut |inner| {
        if let Some(operand) = inner.operand() {
            check_unverified(checker, operand);
        }
    });
}

impl Constants<'_> {
    #[inline]
    pub fn check(self, operand: &Operand) -> Checked {
        match operand.value {
            Value::Local(_) | Value::Global(_) => Ok(()),
            Value::Integer(_) => self.scalar(operand),
            _ => self.check_any(operand),
        }
    }

    /// Checks each operand directly inside `whole`, continuing after an error.
    fn check_elements(self, whole: &Operand) -> Checked {
        let error_count = whole.elements().filter(|element| self.check(element).is_err()).count();
        if error_count == 0 { Ok(()) } else { Err(Reported) }
    }

    fn check_any(self, operand: &Operand) -> Checked {
        match &operand.value {
            Value::Expression(expression) => self.expression(operand, expression),
            _ if operand.ty.is_unknown() => self.check_elements(operand),
            Value::Unknown | Value::Local(_) | Value::Global(_) | Value::BlockAddress(_) => Ok(()),
            Value::Metadata(metadata) => {
                check_metadata(self.checker, metadata);
                Ok(())
            }
            Value::Aggregate(kind, _) | Value::PackedAggregate(kind, _) => {
                self.aggregate(operand, *kind)
            }
            Value::String(string) => self.string(operand, string),
            Value::Splat(lane) => self.splat(operand, lane),
            Value::PointerAuthentication(elements) => self.signed_pointer(operand, elements),
            Value::DsoLocalEquivalent(name) => self.local_equivalent(operand, name),
            Value::NoCfi(name) => self.wrapped_global(operand, name),
            Value::InlineAssembly(_) => self.inline_assembly(operand),
            _ => self.scalar(operand),
        }
    }
}

/// The type annotation of `operand`, with its span.
pub(crate) fn explicit_type(operand: &Operand) -> Spanned<&Type> {
    Spanned { value: &operand.ty, span: operand.type_span }
}

/// Whether the name rules have reported `operand`, so that its type annotation is unreliable.
pub(crate) fn has_type_mismatch(body: Option<&Body>, operand: &Operand) -> bool {
    match (&operand.value, body) {
        (Value::Local(local), Some(body)) => !body[*local].ty.agrees(&operand.ty),
        (Value::Global(_), _) => !operand.ty.is_pointer(),
        _ => false,
    }
}
