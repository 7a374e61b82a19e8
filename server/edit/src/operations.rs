//! Changes the operation that an instruction performs.

use llvet_ir::{Body, Feature, Instruction, Opcode, Type};

use crate::{BooleanLogic, Editor, Inverted};

/// A longer splat is written as a `shufflevector`, whose text does not grow with its length.
const MAX_LISTED_LANES: u32 = 256;

impl Editor<'_> {
    /// Drops the flags that the new opcode does not take.
    pub fn change_opcode(&mut self, instruction: &Instruction, opcode: Opcode) -> Option<()> {
        let version = self.module.version();
        for flag in instruction.flags.iter().filter(|flag| !opcode.allows(flag.value, version)) {
            self.delete_word(flag.span)?;
        }
        self.replace(instruction.opcode_span(), opcode)
    }

    /// Rewrites an `icmp` of `i1` values, or of vectors of them, as logic. `None` for any other
    /// instruction. The result keeps its name or number.
    pub fn rewrite_boolean_comparison(
        &mut self,
        body: &Body,
        comparison: &Instruction,
    ) -> Option<()> {
        let [left, right] = &comparison.operands[..] else { return None };
        if comparison.opcode != Opcode::ICmp || left.ty.scalar() != Type::I1 {
            return None;
        }

        let BooleanLogic { opcode, inverted } = BooleanLogic::of(comparison.int_predicate()?);
        let (ty, ones) =
            (&left.ty, self.format_splat(&left.ty, b"i1 true").unwrap_or("true".into()));
        let [x, y, ones] = [self.module.text(left.span), self.module.text(right.span), &ones];
        let operation = |opcode: Opcode, first: &[u8], second: &[u8]| {
            [format!("{opcode} {ty} ").as_bytes(), first, b", ", second].concat()
        };
        let stem = if inverted == Inverted::Result { "differ" } else { "not" };
        let name = format!("%{}", self.fresh_local(body, stem)).into_bytes();
        let (first, last) = match inverted {
            Inverted::Nothing => (None, operation(opcode, x, y)),
            Inverted::Left => (Some(operation(Opcode::Xor, x, ones)), operation(opcode, &name, y)),
            Inverted::Right => (Some(operation(Opcode::Xor, y, ones)), operation(opcode, x, &name)),
            Inverted::Result => {
                (Some(operation(opcode, x, y)), operation(Opcode::Xor, &name, ones))
            }
        };
        if let Some(first) = first {
            self.insert_instruction_before(comparison, [&name[..], b" = ", &first].concat())?;
        }
        self.replace_bytes(comparison.opcode_span().to(right.span), last)
    }

    /// A constant of the vector type `ty` that repeats `lane`, which includes its type.
    pub fn format_splat(&self, ty: &Type, lane: &[u8]) -> Option<Vec<u8>> {
        let (lane_count, is_scalable) = ty.lanes()?;
        Some(if self.module.version().has(Feature::Splats) {
            [b"splat (", lane, b")"].concat()
        } else if !is_scalable && lane_count <= MAX_LISTED_LANES {
            [b"<", &*bstr::join(", ", vec![lane; lane_count as usize]), b">"].concat()
        } else {
            let mask_type = ty.with_scalar(&Type::I32);
            let start = format!("shufflevector ({ty} insertelement ({ty} poison, ");
            let end = format!(", i32 0), {ty} poison, {mask_type} zeroinitializer)");
            [start.as_bytes(), lane, end.as_bytes()].concat()
        })
    }
}
