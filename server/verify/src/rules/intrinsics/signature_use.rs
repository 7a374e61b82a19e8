//! The function type of a declaration or a call, with its spans and the messages for its
//! mismatches.

use llvet_intrinsics::{Era, FunctionType, Intrinsic, SignatureMismatch, align, find_mismatches};
use llvet_ir::{Function, Global, Span, Type, Version};

use crate::{CallScope, counted};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Declaration,
    Call { is_used: bool },
}

pub struct SignatureUse {
    pub ty: Type,
    pub role: Role,
    pub name: Span,
    result: Span,
    /// The type of each parameter or argument.
    parameters: Vec<Span>,
    list: Span,
    ellipsis: Option<Span>,
}

impl SignatureUse {
    pub fn of_declaration(global: &Global, function: &Function) -> Self {
        Self {
            ty: global.value_type.value.clone(),
            role: Role::Declaration,
            name: global.name_span,
            result: global.value_type.span,
            parameters: function.parameters.iter().map(|parameter| parameter.ty.span).collect(),
            list: function.parameters_span,
            ellipsis: function.ellipsis,
        }
    }

    pub fn of_call(at: &CallScope) -> Self {
        let (call, is_used) = (at.call, at.is_result_used());
        let explicit_type = call.instruction.explicit_type();
        let result = explicit_type.map_or(call.callee.span, |ty| ty.span);
        // An explicit function type takes precedence over the types of the arguments.
        let is_spelt_out = explicit_type.is_some_and(|ty| ty.is_function());
        let arguments = call.arguments.iter().filter(|_| !is_spelt_out);
        Self {
            ty: call.details.signature.clone(),
            role: Role::Call { is_used },
            name: call.callee.span,
            result,
            parameters: arguments.map(|argument| argument.type_span).collect(),
            list: if is_spelt_out { result } else { call.details.arguments_span },
            ellipsis: None,
        }
    }

    /// Each difference between the function type `actual`, as LLVM interprets it, and `expected`.
    pub fn list_mismatches<'t>(actual: &'t Type, expected: &'t Type) -> Vec<SignatureMismatch<'t>> {
        let functions = FunctionType::of(actual).zip(FunctionType::of(expected));
        functions.map(|(actual, expected)| find_mismatches(actual, expected)).unwrap_or_default()
    }

    /// The smallest span that contains the mismatch.
    pub fn span(&self, mismatch: SignatureMismatch, expected: &Type) -> Span {
        let parameter = |index: usize| self.parameters.get(index).copied().unwrap_or(self.list);
        match mismatch {
            SignatureMismatch::Result { .. } | SignatureMismatch::ResultField { .. } => self.result,
            SignatureMismatch::Parameter { index, .. } => parameter(index),
            SignatureMismatch::Count { found, expected: count } if found > count => {
                let parameters =
                    |ty| FunctionType::of(ty).map_or(&[][..], |function| function.parameters);
                let kept = align(parameters(&self.ty), parameters(expected));
                parameter((0..found).find(|&index| !kept.contains(&Some(index))).unwrap_or(count))
            }
            SignatureMismatch::Count { .. } => self.list,
            SignatureMismatch::Variadic { .. } if self.role == Role::Declaration => {
                self.ellipsis.unwrap_or(self.list)
            }
            SignatureMismatch::Variadic { .. } => self.result,
        }
    }

    /// Describes the actual and the expected type, to be followed by "in … signature".
    pub fn describe(&self, mismatch: SignatureMismatch) -> String {
        let is_declared = self.role == Role::Declaration;
        let whose = if is_declared { "declared" } else { "the call's" };
        match mismatch {
            SignatureMismatch::Result { found, expected } => {
                format!("{whose} return type is '{found}', expected '{expected}'")
            }
            SignatureMismatch::ResultField { index, found, expected } => {
                format!("field {index} of {whose} return type is '{found}', expected '{expected}'")
            }
            SignatureMismatch::Parameter { index, found, expected } => {
                let noun = if is_declared { "declared parameter" } else { "argument" };
                format!("{noun} {} is '{found}', expected '{expected}'", index + 1)
            }
            SignatureMismatch::Count { found, expected } if is_declared => {
                format!("{} declared, expected {expected}", counted(found, "parameter"))
            }
            SignatureMismatch::Count { found, expected } => {
                format!("{} given, expected {expected}", counted(found, "argument"))
            }
            SignatureMismatch::Variadic { expected: true } if is_declared => {
                "declared without '...', expected it".into()
            }
            SignatureMismatch::Variadic { expected: true } => {
                "the call does not spell out its function type, expected the '...'".into()
            }
            SignatureMismatch::Variadic { expected: false } => {
                format!("{whose} type ends in '...', expected no more parameters")
            }
        }
    }
}

/// Such as "; this is the signature in LLVM 18–21; 22 returns void", if another version has `ty`.
pub fn format_version_note(
    intrinsic: Intrinsic,
    ty: &Type,
    mismatch: SignatureMismatch,
    version: Version,
) -> String {
    let mut eras = intrinsic.history().into_iter().rev();
    let is_right = |era: &Era| era.intrinsic.signature().matches(ty).is_some();
    let Some(era) = eras.find(is_right).filter(|era| !(era.first..=era.last).contains(&version))
    else {
        return String::new();
    };
    let difference = match mismatch {
        SignatureMismatch::Result { expected, .. } => format!("returns {expected}"),
        SignatureMismatch::ResultField { expected, .. } => format!("returns {expected} there"),
        SignatureMismatch::Parameter { expected, .. } => format!("takes {expected} there"),
        SignatureMismatch::Count { expected: 1, .. } => "takes 1 parameter".into(),
        SignatureMismatch::Count { expected, .. } => format!("takes {expected} parameters"),
        SignatureMismatch::Variadic { expected: true } => "takes any number of arguments".into(),
        SignatureMismatch::Variadic { expected: false } => {
            "takes a fixed number of arguments".into()
        }
    };
    format!("; this is the signature in LLVM {era}; {version} {difference}")
}
