//! Replaces an operand with a value derived from it: what it points to, or whether it is nonzero.

use std::sync::Arc;

use llvet_db::View;
use llvet_ir::{
    Body, Definition, Global, GlobalKind, Instruction, LocalId, Name, Opcode, Operand, Span, Type,
};
use llvet_lower::LoweredBody;

use crate::{Editor, conversions};

/// The type of the value that `operand` points to, if its definition gives one.
pub fn find_pointee<'a>(view: &View<'a>, body: &'a Body, operand: &Operand) -> Option<&'a Type> {
    match operand.local() {
        Some(local) => find_local_pointee(view, body, local),
        None => find_global_pointee(view.global(operand.global()?)?),
    }
}

/// The value type of a variable.
pub fn find_global_pointee(global: &Global) -> Option<&Type> {
    matches!(global.kind, GlobalKind::Variable { .. }).then_some(&global.value_type.value)
}

/// The type that the `alloca` which defines `local` allocates, or its `getelementptr` selects.
pub fn find_local_pointee<'a>(view: &View<'a>, body: &'a Body, local: LocalId) -> Option<&'a Type> {
    let Definition::Instruction(id) = body[local].definition else { return None };
    let definition = Some(&body[id]).filter(|definition| definition.ty.is_pointer())?;
    let ty = definition.explicit_type()?.value;
    match definition.opcode {
        Opcode::Alloca => Some(ty),
        Opcode::GetElementPtr => definition.operands.iter().skip(2).try_fold(ty, |ty, index| {
            view.member(ty, if ty.is_struct() { index.signed()?.try_into().ok()? } else { 0 })
        }),
        _ => None,
    }
}

/// Whether [`Editor::load_operand`] yields an `expected` from the address of a `pointee`.
pub fn is_loadable_as(view: &View, pointee: &Type, expected: &Type) -> bool {
    let is_number = |ty: &Type| ty.is_integer() || ty.is_float();
    !expected.is_pointer()
        && (is_number(pointee) && is_number(expected)
            || pointee == expected && !expected.is_unknown() && view.is_sized(expected))
}

/// A value as text, and the instructions that compute it.
struct Derivation {
    lines: Vec<Vec<u8>>,
    ty: Type,
    value: Vec<u8>,
}

impl Editor<'_> {
    /// The body of the function that contains `span`.
    pub fn get_enclosing_body(&self, span: Span) -> Option<Arc<LoweredBody>> {
        self.view.body(self.module.entity_at(span)?.global()?)
    }

    /// Replaces the pointer that is operand `index` of `user` with the value that it points to,
    /// converted to `expected`.
    pub fn load_operand(
        &mut self,
        body: &Body,
        user: &Instruction,
        index: usize,
        expected: &Type,
    ) -> Option<()> {
        let operand = user.operands.get(index)?;
        let pointee = find_pointee(&self.view, body, operand).unwrap_or(expected).clone();
        is_loadable_as(&self.view, &pointee, expected).then_some(())?;
        let mut derivation = self.start_derivation(body, operand);
        let pointer = match self.module.has_typed_pointers() {
            true => Type::typed_pointer(pointee.clone(), derivation.ty.address_space()?),
            false => derivation.ty.clone(),
        };
        let name = match operand.global().map(|name| str::from_utf8(name.bytes())) {
            Some(Ok(name)) if !name.is_empty() => self.fresh_local(body, &format!("{name}.value")),
            _ => self.derived_local(body, operand.local(), "value"),
        };
        derivation.push(name, format!("load {pointee}, {pointer} "), "", &pointee);
        if pointee != expected && expected == Type::I1 {
            self.derive_nonzero(body, &mut derivation)?;
        } else if let Some(&cast) = conversions(&pointee, expected).first() {
            let name = self.derived_local(body, operand.local(), cast.into());
            derivation.push(
                name,
                format!("{cast} {pointee} "),
                &format!(" to {expected}"),
                expected,
            );
        }
        self.finish_derivation(body, user, index, derivation)
    }

    /// Replaces operand `index` of `user` with the result of comparing it as not equal to zero,
    /// which must have the type `expected`.
    pub fn test_operand(
        &mut self,
        body: &Body,
        user: &Instruction,
        index: usize,
        expected: &Type,
    ) -> Option<()> {
        let mut derivation = self.start_derivation(body, user.operands.get(index)?);
        self.derive_nonzero(body, &mut derivation).filter(|()| derivation.ty == expected)?;
        self.finish_derivation(body, user, index, derivation)
    }

    fn start_derivation(&self, body: &Body, operand: &Operand) -> Derivation {
        let (ty, value) = (self.actual_type(body, operand), self.module.text(operand.span));
        Derivation { lines: Vec::new(), ty: ty.clone(), value: value.into() }
    }

    fn derive_nonzero(&self, body: &Body, derivation: &mut Derivation) -> Option<()> {
        let ty = derivation.ty.clone();
        let (comparison, zero) = match ty.scalar() {
            lane if lane.is_integer() => ("icmp ne", ", 0"),
            lane if lane.is_pointer() => ("icmp ne", ", null"),
            lane if lane.is_float() => ("fcmp une", ", zeroinitializer"),
            _ => return None,
        };
        let zero = if ty.is_vector() { ", zeroinitializer" } else { zero };
        let name = self.fresh_local(body, "nonzero");
        derivation.push(name, format!("{comparison} {ty} "), zero, &ty.with_scalar(&Type::I1));
        Some(())
    }

    fn finish_derivation(
        &mut self,
        body: &Body,
        user: &Instruction,
        index: usize,
        Derivation { lines, ty, value }: Derivation,
    ) -> Option<()> {
        let operand = &user.operands[index];
        self.insert_for_operand(body, user, index, bstr::join("\n", lines))?;
        if operand.ty != ty {
            self.retype_operand(operand, &ty)?;
        }
        self.replace_bytes(operand.span, value)
    }
}

impl Derivation {
    /// Adds the instruction `name`, of type `ty`, whose text surrounds the current value.
    fn push(&mut self, name: Name, prefix: String, suffix: &str, ty: &Type) {
        let start = format!("%{name} = {prefix}");
        self.lines.push([start.as_bytes(), &self.value, suffix.as_bytes()].concat());
        (self.ty, self.value) = (ty.clone(), format!("%{name}").into_bytes());
    }
}
