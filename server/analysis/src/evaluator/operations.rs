//! The results of instructions and constant expressions, other than calls.

use llvet_ir::{FloatKind, Instruction, Opcode, Type, TypeKind};

use super::Evaluator;
use crate::fold::{Folded, float, integer};
use crate::{CauseKind, Known, Origin, Violation, truncate};

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate_operation(
        &mut self,
        instruction: &'a Instruction,
        operands: &[Known],
    ) -> Known {
        self.try_evaluate_operation(instruction, operands).unwrap_or(Known::Unknown)
    }

    fn try_evaluate_operation(
        &mut self,
        instruction: &'a Instruction,
        operands: &[Known],
    ) -> Option<Known> {
        use Opcode::*;
        let indices = || &instruction.details().indices;
        Some(match (instruction.opcode, operands) {
            (Load, &[pointer]) => self.evaluate_load(instruction, pointer.pointer()?)?,
            (Store | Br | Ret, _) => return None,
            (Alloca, _) => self.evaluate_alloca(instruction, operands.first().copied())?,
            (GetElementPtr, &[base, ref indices @ ..]) => {
                self.evaluate_address(instruction, base, indices)?
            }
            (Phi, _) => self.evaluate_phi(instruction, operands)?,
            (Select, &[condition, if_true, if_false]) => match condition {
                Known::Elements { .. } => {
                    self.map_lanes([condition, if_true, if_false], |_, lanes| select(lanes))
                }
                _ => select([condition, if_true, if_false]),
            },
            (Freeze, &[operand]) => self.map_lanes([operand], |_, [lane]| match lane {
                Known::Bits(_) | Known::Pointer(_) => lane,
                _ => Known::Unknown,
            }),
            (ExtractElement, &[vector, index]) => {
                self.evaluate_lane_access(instruction, vector, None, index)?
            }
            (InsertElement, &[vector, inserted, index]) => {
                self.evaluate_lane_access(instruction, vector, Some(inserted), index)?
            }
            (ShuffleVector, &[left, right, mask]) => {
                self.evaluate_shuffle(instruction, [left, right, mask])?
            }
            (ExtractValue, &[aggregate]) => indices()
                .iter()
                .fold(aggregate, |it, index| self.get_element(it, index.value as usize)),
            (InsertValue, &[aggregate, inserted]) => {
                self.insert_value(aggregate, &instruction.ty, indices(), inserted)?
            }
            (BitCast, &[operand])
                if instruction.ty.lanes() != instruction.operands[0].ty.lanes() =>
            {
                self.evaluate_reshaping_cast(instruction, operand)?
            }
            (opcode, &[operand]) if opcode.is_cast() => self
                .map_lanes([operand], |this, [lane]| {
                    this.evaluate_cast(instruction, lane).unwrap_or(Known::Unknown)
                }),
            (FNeg, &[operand]) => self.evaluate_binary(instruction, operand, operand),
            (opcode, &[left, right])
                if opcode.is_integer_binary()
                    || opcode.is_float_binary()
                    || matches!(opcode, ICmp | FCmp) =>
            {
                self.evaluate_binary(instruction, left, right)
            }
            _ => return None,
        })
    }

    fn evaluate_phi(&mut self, phi: &Instruction, operands: &[Known]) -> Option<Known> {
        let mut merged: Option<Known> = None;
        for ((operand, block), &value) in phi.incoming().zip(operands.iter().step_by(2)) {
            let predecessor = self.body.block_of(block)?;
            if operand.local() == phi.result || !self.schedule.is_executable_from(predecessor) {
                continue;
            }
            if let Some(local) =
                operand.local().filter(|_| self.schedule.is_retreating(predecessor))
            {
                self.is_loop_carried[local.index()] = true;
            }
            merged = Some(merged.map_or(value, |merged| merged.merge(value)));
        }
        merged
    }

    fn evaluate_binary(&mut self, instruction: &Instruction, left: Known, right: Known) -> Known {
        if left == Known::Unknown && right == Known::Unknown {
            return Known::Unknown;
        }
        let (opcode, ty) = (instruction.opcode, &instruction.operands[0].ty);
        let Some(width) = self.get_scalar_width(ty) else { return Known::Unknown };
        self.map_lanes([left, right], |this, [left, right]| {
            let folded = match (opcode, left, right) {
                // A poison divisor is undefined behavior.
                (
                    Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem,
                    _,
                    Known::Poison(_),
                ) => Ok(None),
                (_, poison @ Known::Poison(_), _) | (_, _, poison @ Known::Poison(_)) => {
                    return poison;
                }
                (Opcode::ICmp, Known::Pointer(pointer), other)
                | (Opcode::ICmp, other, Known::Pointer(pointer)) => {
                    Ok(this.compare_pointers(instruction, pointer, other).map(u128::from))
                }
                (Opcode::ICmp, ..) => {
                    integer::fold_comparison(instruction, width, left.bits(), right.bits())
                }
                _ if opcode.is_integer_binary() => {
                    integer::fold_binary(instruction, width, left.bits(), right.bits())
                }
                _ => float::fold_operation(instruction, left.bits(), right.bits()),
            };
            this.convert_folded(instruction, folded)
        })
    }

    fn evaluate_cast(&mut self, cast: &Instruction, operand: Known) -> Option<Known> {
        use Opcode::*;
        let bits = match (cast.opcode, operand) {
            (_, Known::Poison(_)) | (BitCast | Trunc | IntToPtr | PtrToInt, Known::Undef(_)) => {
                return Some(operand);
            }
            (opcode, Known::Pointer(pointer)) => {
                match (opcode, self.get_object(pointer.object).origin) {
                    (PtrToInt | PtrToAddr, Origin::Null) => {
                        i128::from(pointer.offset?).cast_unsigned()
                    }
                    (AddrSpaceCast, Origin::Null) => return None,
                    _ => return cast.ty.scalar().is_pointer().then_some(operand),
                }
            }
            // The null pointers of two address spaces need not correspond.
            (AddrSpaceCast, _) => return None,
            _ => operand.bits()?,
        };
        let source_width = self.get_scalar_width(&cast.operands[0].ty)?;
        let width = self.get_scalar_width(&cast.ty)?;
        if source_width.max(width) > u128::BITS {
            return None;
        }
        let fold = match cast.opcode {
            FpTrunc | FpExt | UiToFp | SiToFp | FpToUi | FpToSi => float::fold_cast,
            _ => integer::fold_cast,
        };
        let folded = fold(cast, source_width, width, truncate(bits, source_width));
        Some(self.convert_folded(cast, folded))
    }

    /// Evaluates a `bitcast` that changes the number of lanes.
    fn evaluate_reshaping_cast(&mut self, cast: &Instruction, operand: Known) -> Option<Known> {
        if let Known::Unknown | Known::Bits(0) | Known::Undef(_) | Known::Poison(_) = operand {
            return Some(operand);
        }
        let get_shape = |ty: &Type| {
            let lane_count = if ty.is_vector() { self.count_elements(ty)? as u32 } else { 1 };
            let width = self.get_scalar_width(ty)?;
            (lane_count.checked_mul(width)? <= u128::BITS).then_some((lane_count, width))
        };
        let (source, result) = (get_shape(&cast.operands[0].ty)?, get_shape(&cast.ty)?);
        let is_big_endian = self.view.target_data_layout().is_big_endian;
        let get_shift = |(lane_count, width): (u32, u32), lane: u32| {
            width * if is_big_endian { lane_count - 1 - lane } else { lane }
        };
        let bits = (0..source.0).try_fold(0, |bits, lane| {
            Some(bits | self.get_element(operand, lane as usize).bits()? << get_shift(source, lane))
        })?;
        Some(self.map_elements(result.0 as usize, |_, lane| {
            Known::Bits(truncate(bits >> get_shift(result, lane as u32), result.1))
        }))
    }

    pub(super) fn convert_folded(&mut self, instruction: &Instruction, folded: Folded) -> Known {
        match folded {
            Ok(bits) => bits.map_or(Known::Unknown, Known::Bits),
            Err((violation, description)) => {
                let span = match violation {
                    Violation::Flag(flag) => instruction.flag(flag),
                    Violation::ShiftAmount => instruction.operands.last().map(|it| it.span),
                    _ => None,
                };
                let kind = CauseKind::Violation(violation, description.into());
                Known::Poison(self.create_cause(span.unwrap_or(instruction.opcode_span()), kind))
            }
        }
    }

    /// The bits of a scalar or of a vector's lane. `None` if [`Known::Bits`] cannot describe it.
    pub(super) fn get_scalar_width(&self, ty: &Type) -> Option<u32> {
        match *ty.scalar().kind() {
            TypeKind::Pointer(space) => Some(self.view.target_data_layout().pointer(space).bits),
            TypeKind::Float(FloatKind::PpcFp128) => None,
            _ => ty.scalar_bits(),
        }
        .filter(|&width| width > 0)
    }
}

fn select([condition, if_true, if_false]: [Known; 3]) -> Known {
    match condition {
        Known::Bits(0) => if_false,
        Known::Bits(_) => if_true,
        Known::Poison(_) => condition,
        _ => if_true.merge(if_false),
    }
}
