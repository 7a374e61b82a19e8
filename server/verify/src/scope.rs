//! The context of the rules on a function body.

use std::cell::OnceCell;

use llvet_analysis::Flow;
use llvet_ir::{Body, Function, Global, Instruction, LocalId, Opcode, Span, Type, TypeKind};

/// A function with its lowered body.
pub struct Scope<'a> {
    pub global: &'a Global,
    pub function: &'a Function,
    pub body: &'a Body,
    flow: OnceCell<Flow>,
    used_types: OnceCell<Vec<Option<Type>>>,
    common_return: OnceCell<Option<Span>>,
}

impl<'a> Scope<'a> {
    pub fn new(global: &'a Global, function: &'a Function, body: &'a Body) -> Self {
        let (flow, used_types, common_return) = Default::default();
        Self { global, function, body, flow, used_types, common_return }
    }

    /// The type annotation of `local` at its first use.
    pub fn used_type(&self, local: LocalId) -> Option<&Type> {
        let collect = || {
            let mut types = vec![None; self.body.locals.len()];
            for operand in self.body.instructions.iter().flat_map(|user| &user.operands) {
                if let Some(used) = operand.local().filter(|_| !operand.ty.is_unknown()) {
                    types[used.index()].get_or_insert_with(|| operand.ty.clone());
                }
            }
            types
        };
        self.used_types.get_or_init(collect)[local.index()].as_ref()
    }

    /// The first `ret`, if there are several and all give a value of one type.
    pub fn common_return(&self) -> Option<Span> {
        *self.common_return.get_or_init(|| {
            let ty = |ret: &'a Instruction| ret.operands.first().map(|value| &value.ty);
            let mut returns = self.body.instructions.iter().filter(|it| it.opcode == Opcode::Ret);
            let (first, second) = returns.next().zip(returns.next())?;
            let expected = Some(ty(first)?);
            returns.chain([second]).all(|other| ty(other) == expected).then_some(first.span)
        })
    }

    pub fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| Flow::new(self.body))
    }

    pub fn result_type(&self) -> &'a Type {
        match self.global.value_type.kind() {
            TypeKind::Function { result, .. } => result,
            _ => &Type::UNKNOWN,
        }
    }
}
