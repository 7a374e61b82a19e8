//! A call, with its resolved callee and signature.

use llvet_intrinsics::{FunctionType, Intrinsic, Table};
use llvet_ir::{
    Attribute, AttributeKind, Call, Function, Global, Opcode, Span, Type, Value, find_attribute,
};

use crate::rules::intrinsics::{Resolution, resolve};
use crate::rules::pointer_casts::without_casts;
use crate::{CallScope, Checker};

pub struct CallContext<'a> {
    pub at: &'a CallScope<'a>,
    pub call: Call<'a>,
    /// `None` if the function type could not be parsed.
    pub signature: Option<FunctionType<'a>>,
    /// The callee with casts stripped, regardless of its type.
    pub callee: Option<(&'a Global, &'a Function)>,
    /// The callee is undefined or malformed, which has been reported.
    pub is_callee_erroneous: bool,
    pub is_intrinsic: bool,
    intrinsics: Table<'a>,
}

impl<'a> CallContext<'a> {
    pub fn new(checker: &Checker<'a>, at: &'a CallScope<'a>) -> Self {
        let call = at.call;
        let target = match call.callee.value {
            Value::Global(_) => Some(call.callee),
            _ => without_casts(at.scope().body, call.callee),
        };
        let name = target.and_then(|target| target.global());
        let global = at.callee.or_else(|| checker.view.global(name?));
        let is_intrinsic = name.is_some_and(|name| name.is_reserved());
        let is_undefined = name.is_some() && global.is_none() && !is_intrinsic;
        Self {
            at,
            call,
            signature: FunctionType::of(&call.details.signature),
            callee: global.and_then(|global| Some((global, global.function()?))),
            is_callee_erroneous: target.is_none()
                || is_undefined
                || global.is_some_and(Global::is_broken),
            is_intrinsic,
            intrinsics: checker.view.into(),
        }
    }

    /// The type of argument `index`; unknown after a type mismatch, which has been reported.
    pub fn argument_type(&self, index: usize) -> &Type {
        let argument = &self.call.arguments[index];
        let defined = self.at.defined_type(argument);
        let listed = self.signature.and_then(|signature| signature.parameters.get(index));
        let is_certain = [defined, listed].into_iter().flatten().all(|ty| ty.agrees(&argument.ty));
        if is_certain { &argument.ty } else { &Type::UNKNOWN }
    }

    /// LLVM only parses a `callbr` of assembly, and replaces a call of a legacy intrinsic.
    pub fn is_verified(&self, checker: &Checker) -> bool {
        let Some(name) = self.call.reserved_name() else {
            return self.call.instruction.opcode != Opcode::CallBr;
        };
        let declared = self.callee.map(|(global, _)| &global.value_type.value);
        let ty = declared.unwrap_or(&self.call.details.signature);
        !matches!(resolve(checker.view, name, ty), Resolution::Legacy(_))
    }

    /// The direct callee, if its function type is that of the call.
    pub fn direct_callee(&self) -> Option<&'a Function> {
        let (global, function) = self.callee.filter(|_| self.call.callee.global().is_some())?;
        (global.value_type.value == self.call.details.signature).then_some(function)
    }

    /// An argument's attribute, from the call or else from the function that it calls.
    pub fn attribute(&self, index: usize, kind: AttributeKind) -> Option<&'a Attribute> {
        // LLVM replaces the attributes on the declaration of an intrinsic.
        let is_replaced = || {
            let name = self.call.reserved_name();
            name.is_some_and(|name| Intrinsic::lookup(name.bytes(), self.intrinsics).is_some())
        };
        let declared = || find_attribute(self.direct_callee()?.attributes.parameter(index), kind);
        find_attribute(self.call.details.attributes.parameter(index), kind)
            .or_else(|| declared().filter(|_| !is_replaced()))
    }

    /// The result or function type that the call starts with.
    pub fn type_span(&self) -> Span {
        self.call
            .instruction
            .explicit_type()
            .map_or(self.call.callee.span, |explicit| explicit.span)
    }
}
