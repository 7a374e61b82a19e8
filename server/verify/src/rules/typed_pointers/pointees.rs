//! Where a typed pointer must point to a certain type. Each check returns `None` once it has
//! reported, so that an instruction has at most one diagnostic.

use llvet_intrinsics::FunctionType;
use llvet_ir::{
    Body, Call, Entity, GlobalKind, Instruction, MetadataOperand, Opcode, Operand, Type, TypeKind,
    Value,
};

use super::TYPED_POINTER;
use crate::{Checker, Report, Safety};

pub struct Pointees<'a> {
    pub checker: &'a Checker<'a>,
    pub body: Option<&'a Body>,
}

impl Pointees<'_> {
    pub fn check_entity(&self, entity: &Entity) -> Option<()> {
        entity.metadata().for_each(|metadata| self.check_metadata(metadata));
        let global = entity.global()?;
        global.operands().try_for_each(|operand| self.check_operand(operand, None))?;
        match &global.kind {
            GlobalKind::Alias(target) => self.points_to(target, &global.value_type, None),
            _ => Some(()),
        }
    }

    fn check_metadata(&self, metadata: &MetadataOperand) {
        metadata.walk(&mut |element| {
            _ = element.operand().map(|value| self.check_operand(value, None))
        });
    }

    pub fn check_instruction(&self, user: &Instruction) -> Option<()> {
        let call = user.as_call();
        for (index, operand) in user.operands.iter().enumerate().skip(call.is_some().into()) {
            self.check_operand(operand, Some((user, index)))?;
        }
        if let Some(call) = call {
            return self.check_call(call);
        }
        let annotated = user.explicit_type().map_or(&Type::UNKNOWN, |annotated| annotated.value);
        match (user.opcode, &*user.operands) {
            (Opcode::Load | Opcode::GetElementPtr, [pointer, ..]) => {
                self.points_to(pointer, annotated, Some((user, 0)))
            }
            (Opcode::Store, [value, pointer]) => {
                self.points_to(pointer, &value.ty, Some((user, 1)))
            }
            (Opcode::AtomicRmw, [pointer, value]) => {
                self.points_to(pointer, &value.ty, Some((user, 0)))
            }
            (Opcode::CmpXchg, [pointer, old, new]) => {
                self.points_to(pointer, &old.ty, Some((user, 0)))?;
                self.expect(new, &old.ty, "the compared value is")
            }
            (Opcode::Select, [_, first, second]) => {
                self.expect(second, &first.ty, "the other arm is")
            }
            (Opcode::InsertElement, [vector, lane, _]) => {
                self.expect(lane, vector.ty.scalar(), "the vector holds")
            }
            (Opcode::InsertValue, [aggregate, value]) => {
                let mut indices = user.details().indices.iter();
                let member = indices
                    .try_fold(&aggregate.ty, |ty, index| self.checker.view.member(ty, index.value));
                self.expect(value, member.unwrap_or(&Type::UNKNOWN), "the aggregate holds")
            }
            _ => Some(()),
        }
    }

    fn check_call(&self, call: Call) -> Option<()> {
        let (callee, called) = (call.callee, &call.details.signature);
        if let Value::Expression(expression) = &callee.value {
            self.check_instruction(expression)?;
        }
        let defined = pointee(self.defined_type(callee));
        // Any other difference from an intrinsic's declaration is an error in every version.
        let is_wrong = match call.reserved_name() {
            Some(_) => differ_in_pointees(defined, called),
            None => !defined.agrees(called),
        };
        if is_wrong {
            let name = self.checker.view.text(callee.span);
            let message =
                format_args!("'{name}' points to '{defined}', but is called as '{called}'");
            self.checker.report(&TYPED_POINTER, callee.span, message);
            return None;
        }
        let parameters = FunctionType::of(called).map_or(&[][..], |function| function.parameters);
        let mut pairs = call.arguments.iter().zip(parameters);
        pairs.try_for_each(|(argument, ty)| self.expect(argument, ty, "the function takes"))
    }

    /// Checks the type annotation of `operand` against its definition, and the elements of a
    /// constant.
    fn check_operand(&self, operand: &Operand, user: Option<(&Instruction, usize)>) -> Option<()> {
        let (defined, annotated) = (self.defined_type(operand), &operand.ty);
        if differ_in_pointees(defined, annotated) {
            let value = self.checker.view.text(operand.span);
            let message =
                format_args!("'{value}' has type '{defined}', but is used as '{annotated}'");
            let report = self.checker.report(&TYPED_POINTER, operand.span, message);
            self.add_cast_fix(&report, user, annotated);
            return None;
        }
        match &operand.value {
            Value::Expression(expression) => self.check_instruction(expression),
            Value::Metadata(metadata) => {
                self.check_metadata(metadata);
                Some(())
            }
            Value::Aggregate(_, elements) => {
                elements.iter().zip(0..).try_for_each(|(element, index)| {
                    self.check_operand(element, None)?;
                    let member = self.checker.view.member(annotated, index);
                    self.expect(
                        element,
                        member.unwrap_or(annotated.scalar()),
                        "the constant's type has",
                    )
                })
            }
            _ => Some(()),
        }
    }

    /// `source` describes what requires `expected`, and precedes that type in the message.
    pub fn expect(&self, operand: &Operand, expected: &Type, source: &str) -> Option<()> {
        if !differ_in_pointees(&operand.ty, expected) {
            return Some(());
        }
        let message = format_args!("this is '{}', but {source} '{expected}'", operand.ty);
        self.checker.report(&TYPED_POINTER, operand.type_span, message);
        None
    }

    fn points_to(
        &self,
        pointer: &Operand,
        expected: &Type,
        user: Option<(&Instruction, usize)>,
    ) -> Option<()> {
        let found = &pointer.ty;
        let is_wrong = |_: &u32| !pointee(found).agrees(expected);
        let Some(space) = found.address_space().filter(is_wrong) else { return Some(()) };
        let expected_type = found.with_scalar(&Type::typed_pointer(expected.clone(), space));
        let message = format_args!("this pointer is '{found}', expected '{expected_type}'");
        let report = self.checker.report(&TYPED_POINTER, pointer.type_span, message);
        self.add_cast_fix(&report, user, &expected_type);
        None
    }

    fn add_cast_fix(&self, report: &Report, user: Option<(&Instruction, usize)>, to: &Type) {
        if let (Some(body), Some((user, index))) = (self.body, user)
            && user.operands[index].local().is_some()
            && to.scalar().is_pointer()
        {
            report.fix(Safety::Unsafe, format_args!("Convert to '{to}' with bitcast"), |editor| {
                editor.convert_operand(body, user, index, to, Opcode::BitCast)
            });
        }
    }

    fn defined_type<'t>(&'t self, operand: &'t Operand) -> &'t Type {
        let ty = match &operand.value {
            Value::Local(local) => self.body.map(|body| &body[*local].ty),
            Value::Global(name) => self.checker.view.global(name).map(|global| &global.ty),
            Value::Expression(expression) => Some(&expression.ty),
            _ => None,
        };
        ty.unwrap_or(&Type::UNKNOWN)
    }
}

fn pointee(ty: &Type) -> &Type {
    match ty.scalar().kind() {
        TypeKind::TypedPointer { pointee, .. } => pointee,
        _ => &Type::UNKNOWN,
    }
}

/// Types that also differ as opaque pointers are reported by other rules.
fn differ_in_pointees(left: &Type, right: &Type) -> bool {
    left != right && is_same_but_for_pointees(left, right)
}

fn is_same_but_for_pointees(left: &Type, right: &Type) -> bool {
    use TypeKind::{Array, Function, Struct, TypedPointer, Vector};
    let has_same_kind = match (left.kind(), right.kind()) {
        (TypedPointer { space, .. }, TypedPointer { space: other, .. }) => return space == other,
        (Array { length, .. }, Array { length: other, .. }) => length == other,
        (Vector { .. }, Vector { .. }) => left.lanes() == right.lanes(),
        (Struct { packed, .. }, Struct { packed: other, .. }) => packed == other,
        (Function { variadic, .. }, Function { variadic: other, .. }) => variadic == other,
        _ => return left == right,
    };
    let (left, right) = (|| left.kind().components(), || right.kind().components());
    has_same_kind
        && left().count() == right().count()
        && left().zip(right()).all(|(left, right)| is_same_but_for_pointees(left, right))
}
