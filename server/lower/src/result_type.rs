//! The type that an instruction yields.

use llvet_ir::{Instruction, Opcode, Operand, Type, TypeKind};

use super::{BodyContext, Lowerer};

impl Lowerer<'_> {
    /// Unknown where it depends on the rest of the module: see [`member_type`].
    pub(super) fn type_of(&self, instruction: &Instruction) -> Type {
        use Opcode::*;
        let explicit =
            instruction.explicit_type().map_or(&Type::UNKNOWN, |explicit| explicit.value);
        let operand = |index: usize| {
            instruction.operands.get(index).map_or(&Type::UNKNOWN, |operand| &operand.ty)
        };
        let vector =
            |index| Some(operand(index)).filter(|ty| ty.is_vector()).unwrap_or(&Type::UNKNOWN);
        match instruction.opcode {
            Invalid | ExtractValue => Type::UNKNOWN,
            Ret | Br | Switch | IndirectBr | Resume | Unreachable | CleanupRet | CatchRet
            | Store | Fence => Type::VOID,
            CatchSwitch | CatchPad | CleanupPad => Type::TOKEN,
            Call | Invoke | CallBr => match explicit.kind() {
                TypeKind::Function { result, .. } => result.clone(),
                _ => explicit.clone(),
            },
            Load | Phi | VaArg | LandingPad => explicit.clone(),
            ICmp | FCmp => operand(0).with_scalar(&Type::I1),
            Select if !operand(1).agrees(operand(2)) => Type::UNKNOWN,
            Select | AtomicRmw => operand(1).clone(),
            CmpXchg if !operand(1).agrees(operand(2)) => Type::UNKNOWN,
            CmpXchg => Type::structure([operand(1).clone(), Type::I1]),
            Alloca => self.pointer_to(
                explicit,
                instruction.details().address_space.map_or(0, |space| space.value),
            ),
            GetElementPtr if self.keeps_pointees => Type::UNKNOWN,
            GetElementPtr if operand(0).scalar().is_pointer() => {
                let mut types = instruction.operands.iter().map(|operand| &operand.ty);
                let vector_type = types.find(|ty| ty.is_vector() || ty.is_unknown());
                vector_type.unwrap_or(operand(0)).with_scalar(operand(0).scalar())
            }
            GetElementPtr => Type::UNKNOWN,
            ExtractElement => vector(0).scalar().clone(),
            InsertElement => vector(0).clone(),
            ShuffleVector => vector(2).with_scalar(vector(0).scalar()),
            InsertValue if !operand(0).is_aggregate() => Type::UNKNOWN,
            opcode if opcode.is_cast() => explicit.clone(),
            _ => operand(0).clone(),
        }
    }
}

/// The type of an instruction that indexes into named structs; `None` for any other.
#[inline]
pub(super) fn member_type(context: &BodyContext, instruction: &Instruction) -> Option<Type> {
    let ty = match instruction.opcode {
        Opcode::ExtractValue => instruction.operands.first().and_then(|aggregate| {
            let mut indices = instruction.details().indices.iter();
            indices
                .try_fold(aggregate.ty.clone(), |ty, index| (context.member_type)(&ty, index.value))
        }),
        Opcode::GetElementPtr if context.keeps_pointees => {
            typed_element_pointer(context, instruction)
        }
        _ => return None,
    };
    Some(ty.unwrap_or(Type::UNKNOWN))
}

fn typed_element_pointer(context: &BodyContext, instruction: &Instruction) -> Option<Type> {
    let (base, indices) = instruction.operands.split_first()?;
    let step = |ty: Type, index: &Operand| match ty.kind() {
        TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element.clone()),
        _ => (context.member_type)(&ty, index.unsigned()?.try_into().ok()?),
    };
    let pointee =
        indices.iter().skip(1).try_fold(instruction.explicit_type()?.value.clone(), step)?;
    let mut types = instruction.operands.iter().map(|operand| &operand.ty);
    let vector_type = types.find(|ty| ty.is_vector() || ty.is_unknown()).unwrap_or(&base.ty);
    Some(vector_type.with_scalar(&Type::typed_pointer(pointee, base.ty.address_space()?)))
}
