//! A function or a call, as the owner of attributes.

use llvet_intrinsics::FunctionType;
use llvet_ir::{
    Attribute, AttributeKind, AttributeLists, AttributePosition, Function, Global, Type,
    find_attribute,
};

use super::spelling::{Setting, check_list};
use super::{AttributeSet, POSITION, function, parameters, reject, values};
use crate::Checker;
use crate::rules::calls::CallContext;

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Function(&'a Global, &'a Function),
    Call(&'a CallContext<'a>),
}

pub struct AttributeOwner<'a> {
    pub checker: &'a Checker<'a>,
    pub owner: Owner<'a>,
    pub attributes: &'a AttributeLists,
    /// `None` where the attributes are parsed but not verified.
    pub signature: Option<FunctionType<'a>>,
}

impl<'a> AttributeOwner<'a> {
    pub fn check(&self) {
        let checker = self.checker;
        let setting = match self.owner {
            Owner::Function(global, _) if global.name.is_reserved() => Setting::Intrinsic,
            _ => Setting::Code,
        };
        let check_value = |list: &[Attribute], position, ty| {
            if list.is_empty() {
                return AttributeSet::default();
            }
            let valid_kinds = check_list(checker, list, position, setting);
            if self.signature.is_some() {
                values::check(checker, list, valid_kinds, ty);
            }
            valid_kinds
        };
        let result = self.signature.map_or(&Type::UNKNOWN, |signature| signature.result);
        let result_kinds = check_value(self.attributes.result(), AttributePosition::Result, result);
        if result_kinds.has(AttributeKind::ElementType)
            && result.is_pointer()
            && matches!(self.owner, Owner::Function(..))
            && let Some(attribute) =
                find_attribute(self.attributes.result(), AttributeKind::ElementType)
        {
            reject(checker, &POSITION, attribute, function::CALL_ONLY_REASON);
        }
        let mut has_roles = false;
        for index in 0..self.parameter_count() {
            let list = self.attributes.parameter(index);
            has_roles |=
                check_value(list, AttributePosition::Parameter, self.parameter_type(index))
                    .meets(parameters::ROLES);
        }
        let function_attributes = self.attributes.function();
        let valid_kinds =
            check_list(checker, function_attributes, AttributePosition::Function, setting);
        function::check_unmerged(self, valid_kinds);
        if let Some(signature) = self.signature {
            if has_roles {
                parameters::check(self, signature);
            }
            if !function_attributes.is_empty() {
                function::check(self, signature);
            }
        }
    }

    /// For a call, the argument count, which may exceed the parameter count of its function type.
    pub fn parameter_count(&self) -> usize {
        match self.owner {
            Owner::Function(_, function) => function.parameters.len(),
            Owner::Call(context) => context.call.arguments.len(),
        }
    }

    pub fn parameter_type(&self, index: usize) -> &Type {
        match self.owner {
            Owner::Function(_, function) => &function.parameters[index].ty.value,
            Owner::Call(context) => context.argument_type(index),
        }
    }

    pub fn is_intrinsic(&self) -> bool {
        match self.owner {
            Owner::Function(global, _) => global.name.is_reserved(),
            Owner::Call(context) => context.is_intrinsic,
        }
    }
}
