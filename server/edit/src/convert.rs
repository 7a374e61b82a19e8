//! Changes the type of a value, with casts for the users that need the old type.

use std::cmp::Ordering;

use llvet_ir::{Body, Instruction, IntPredicate, LocalId, Opcode, Operand, Span, Type, Value};
use rustc_hash::FxHashSet;

use crate::Editor;

/// The casts that turn one type into another, the preferred one first.
pub fn conversions(from: &Type, to: &Type) -> &'static [Opcode] {
    use Opcode::*;
    let total_bits = |ty: &Type| {
        let (lanes, scalable) = ty.lanes().unwrap_or((1, false));
        Some((u64::from(ty.scalar_bits()?) * u64::from(lanes), scalable))
    };
    if from.lanes() != to.lanes() {
        return if total_bits(from).is_some() && total_bits(from) == total_bits(to) {
            &[BitCast]
        } else {
            &[]
        };
    }
    let (from, to) = (from.scalar(), to.scalar());
    let width = from.scalar_bits().cmp(&to.scalar_bits());
    match width {
        _ if from == to => &[],
        Ordering::Equal if from.is_byte() || to.is_byte() => &[BitCast],
        _ if from.is_byte() && to.is_pointer() || from.is_pointer() && to.is_byte() => &[BitCast],
        Ordering::Less if from.is_integer() && to.is_integer() => &[ZExt, SExt],
        _ if from.is_integer() && to.is_integer() => &[Trunc],
        Ordering::Less if from.is_float() && to.is_float() => &[FpExt],
        Ordering::Greater if from.is_float() && to.is_float() => &[FpTrunc],
        _ if from.is_float() && to.is_float() => &[BitCast],
        _ if from == Type::I1 && to.is_float() => &[UiToFp, SiToFp],
        Ordering::Equal if from.is_integer() && to.is_float() => &[SiToFp, UiToFp, BitCast],
        _ if from.is_integer() && to.is_float() => &[SiToFp, UiToFp],
        Ordering::Equal if from.is_float() && to.is_integer() => &[FpToSi, FpToUi, BitCast],
        _ if from.is_float() && to.is_integer() => &[FpToSi, FpToUi],
        _ if from.is_pointer() && to.is_pointer() => &[AddrSpaceCast],
        _ if from.is_pointer() && to.is_integer() => &[PtrToInt],
        _ if from.is_integer() && to.is_pointer() => &[IntToPtr],
        _ => &[],
    }
}

impl Editor<'_> {
    /// Converts operand `index` of `user` to type `to` with `cast`. The source type is that of the
    /// value's definition, whatever the operand's type annotation; the annotation is updated too.
    pub fn convert_operand(
        &mut self,
        body: &Body,
        user: &Instruction,
        index: usize,
        to: &Type,
        cast: Opcode,
    ) -> Option<()> {
        let operand = user.operands.get(index)?;
        let from = self.actual_type(body, operand);
        let name = self.derived_local(body, operand.local(), cast.into());
        let (start, end) = (format!("%{name} = {cast} {from} "), format!(" to {to}"));
        self.insert_for_operand(
            body,
            user,
            index,
            [start.as_bytes(), self.module.text(operand.span), end.as_bytes()].concat(),
        )?;
        if operand.ty != to {
            self.retype_operand(operand, to)?;
        }
        self.replace(operand.span, format_args!("%{name}"))
    }

    /// For an instruction whose result type the caller changes to `new`: inserts `cast` so that its
    /// users still get a value of type `old`, under the same name or number.
    pub fn convert_result(
        &mut self,
        body: &Body,
        instruction: &Instruction,
        new: &Type,
        old: &Type,
        cast: Opcode,
    ) -> Option<()> {
        let local = instruction.result?;
        let uses = body.references_to(local);
        if uses.iter().all(|operand| operand.ty == new) {
            return Some(());
        }
        let is_numbered = body[local].name.number().is_some();
        // A cast that does not directly follow the definition would be numbered out of order.
        if is_numbered && matches!(instruction.opcode, Opcode::Phi | Opcode::Invoke) {
            let name = self.fresh_local(body, cast.into());
            uses.iter()
                .filter(|operand| operand.ty != new)
                .try_for_each(|operand| self.replace(operand.span, format_args!("%{name}")))?;
            return self.insert_after_definition(
                body,
                local,
                format!("%{name} = {cast} {new} %{} to {old}", body[local].name),
            );
        }
        let stem = if new.scalar() == Type::I1 { "bit" } else { "raw" };
        let raw = self.derived_local(body, Some(local), stem);
        match instruction.result_span() {
            Some(name) => self.replace(name, format_args!("%{raw}"))?,
            None => self.replace(instruction.span.before(), format_args!("%{raw} = "))?,
        }
        uses.iter()
            .filter(|operand| operand.ty == new)
            .try_for_each(|operand| self.replace(operand.span, format_args!("%{raw}")))?;
        self.insert_after_definition(
            body,
            local,
            format!("%{} = {cast} {new} %{raw} to {old}", body[local].name),
        )
    }

    /// For an instruction whose result type the caller changes to `new`, with `i1` lanes: rewrites
    /// its users to take `new` without a cast, if all of them can. Otherwise it changes nothing.
    pub fn pass_boolean(
        &mut self,
        body: &Body,
        instruction: &Instruction,
        new: &Type,
    ) -> Option<()> {
        let local = instruction.result?;
        if !self.users_take_boolean(body, local, new) {
            return None;
        }
        let mut direct = FxHashSet::default();
        for (user, index) in body.uses_of(local) {
            let operand = &user.operands[index];
            direct.insert(operand.span);
            match user.opcode {
                _ if operand.ty == new => {}
                Opcode::Trunc => self.remove_instruction(body, user, Some(local))?,
                _ => self.retype_operand(operand, new)?,
            }
        }
        let mut described = body.references_to(local).into_iter();
        described.try_for_each(|operand| match direct.contains(&operand.span) {
            true => Some(()),
            false => self.retype_operand(operand, new),
        })
    }

    fn users_take_boolean(&self, body: &Body, local: LocalId, new: &Type) -> bool {
        body.uses_of(local).all(|(user, index)| match user.opcode {
            _ if user.operands[index].ty == new => true,
            Opcode::Br => index == 0 && user.operands.len() > 1 && new == Type::I1,
            Opcode::Select if new == Type::I1 => index == 0,
            _ if user.ty.lanes() != new.lanes() => false,
            Opcode::Select => index == 0,
            Opcode::ZExt | Opcode::UiToFp => true,
            Opcode::Trunc => user.ty == new,
            Opcode::ICmp => {
                user.int_predicate().is_some_and(IntPredicate::is_equality)
                    && matches!(user.operands[1 - index].value, Value::Zero | Value::Integer(0 | 1))
            }
            _ => false,
        })
    }

    /// Rewrites the type annotation of `operand`, which other operands may share.
    pub fn retype_operand(&mut self, operand: &Operand, to: &Type) -> Option<()> {
        let annotation: Span = Some(operand.type_span).filter(|&span| span != operand.span)?;
        self.replace(annotation, to)
    }

    /// The type that an operand's value is defined with.
    pub fn actual_type<'t>(&'t self, body: &'t Body, operand: &'t Operand) -> &'t Type {
        match &operand.value {
            Value::Local(local) if !body[*local].ty.is_unknown() => &body[*local].ty,
            Value::Global(name) => self.view.global(name).map_or(&operand.ty, |global| &global.ty),
            _ => &operand.ty,
        }
    }
}
