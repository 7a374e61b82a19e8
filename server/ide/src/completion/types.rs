//! Type completions, with the expected type first.

use itertools::Itertools;
use llvet_intrinsics::FunctionType;
use llvet_ir::{Feature, Name, Opcode, Type};

use super::availability::is_read;
use super::{Completion, CompletionContext, CompletionKind, Rank};
use crate::hover::word::find_type;

/// In the order of the completion list.
const TYPES: &str = "i32 i64 ptr i1 i8 i16 i128 void float double half bfloat fp128 x86_fp80 \
    ppc_fp128 label token metadata x86_amx x86_mmx b8 b16 b32 b64";

pub(super) fn names(context: &CompletionContext) -> impl Iterator<Item = Completion> {
    let statement = &context.statement;
    let opcode = statement.opcode.map(|(opcode, _)| opcode);
    let is_result = statement.lists.len() == 1
        && (statement.is_call()
            || statement.is(Opcode::Ret)
            || matches!(statement.word(0), b"define" | b"declare"));
    let is_parameter =
        statement.lists.len() == 2 && statement.word(statement.innermost().start - 1) == b"(";
    let fits = |name: &&str| match *name {
        "void" => is_result,
        "metadata" => is_parameter,
        "label" => opcode.is_some_and(Opcode::is_terminator),
        "b8" | "b16" | "b32" | "b64" => context.version().has(Feature::ByteTypes),
        name => is_read(context, name),
    };
    let usual: &[&str] = match statement.bare_opcode() {
        Some(Opcode::Br) => &["label", "i1"],
        Some(opcode) if opcode.is_float_binary() || opcode == Opcode::FNeg => &["float", "double"],
        _ => &[],
    };
    let others = usual.iter().copied().chain(TYPES.split(' ').filter(fits)).map(str::to_owned);
    let names =
        find_expected_type(context).map(|ty| ty.to_string()).into_iter().chain(others).unique();
    names.collect_vec().into_iter().map(|name| {
        let entry = find_type(name.as_bytes());
        Completion::new(name, CompletionKind::Type, Rank::Fitting).documented(entry)
    })
}

/// The type that the next operand must have, where the statement or its callee determines it.
pub(super) fn find_expected_type(context: &CompletionContext) -> Option<Type> {
    use Opcode::*;
    let (statement, list) = (&context.statement, context.statement.innermost());
    let (opcode, index) = statement.opcode?;
    let first = || statement.type_from(index).map(|(ty, _)| ty);
    let ty = match (opcode, statement.lists.len(), list.commas) {
        (Call | Invoke | CallBr, 2, position) if statement.word(list.start - 1) == b"(" => {
            let callee = Name::parse(statement.owner(list).strip_prefix(b"@")?);
            let function =
                FunctionType::of(&context.cursor.view.global(&callee)?.value_type.value)?;
            function.parameters.get(position)?.clone()
        }
        (Ret, 1, 0) => FunctionType::of(&context.cursor.function?.value_type.value)?.result.clone(),
        (Switch, 2, _) if statement.word_back(1) != b"," => first()?,
        (Switch | IndirectBr | CatchSwitch, 2, _) | (Br | Switch, 1, 1..) => Type::LABEL,
        _ if opcode.is_terminator() && matches!(statement.word_back(1), b"to" | b"unwind") => {
            Type::LABEL
        }
        (Load | Store | GetElementPtr, 1, 1) => Type::PTR,
        (CmpXchg | AtomicRmw | IndirectBr | VaArg, 1, 0) => Type::PTR,
        (Select, 1, 0) => Type::I1,
        (InsertElement, 1, 1) => first()?.scalar().clone(),
        (ShuffleVector, 1, 1) => first()?,
        (Select | CmpXchg, 1, 2) => {
            let comma = (index..list.element).find(|&at| statement.word(at) == b",")?;
            statement.type_from(comma)?.0
        }
        _ => return None,
    };
    (!ty.is_unknown()).then_some(ty)
}
